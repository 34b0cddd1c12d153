// The exporter's HTTP side.
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { gzipSync } from "node:zlib";
import { RdmamonError } from "../../src/base/errors.ts";
import { CONTENT_TYPE } from "../../src/ui/prometheus/exposition.ts";
import { usageError } from "../command.ts";
import { type Io, remark } from "../io.ts";
import { errorCode } from "../runtime/files.ts";

/** Takes the seconds that the client will wait. */
type Collect = (seconds: number) => Promise<string>;

const LOOPBACK: string = "127.0.0.1";
const DEFAULT_PORT: string = "14791";
/** The part of the client's timeout that collecting may use; the rest is for the answer. */
const SHARE_FOR_COLLECTING: number = 0.8;

const LISTEN_ADVICE: Readonly<Record<string, string>> = {
  EADDRINUSE: "the port is in use. Stop what listens there, or choose another with --listen",
  EACCES: "that needs privileges. Choose a port above 1023 with --listen",
  EADDRNOTAVAIL: "this host has no such address. Check --listen",
};

/** Without a host, every interface. */
export function parseListen(text: string = DEFAULT_PORT): { host?: string; port: number } {
  const [, bracketed, plain, port] = /^(?:\[([^\]]+)\]:|([^:]*):)?(\d{1,5})$/.exec(text.trim()) ?? [];
  if (Number(port) <= 65535) return { host: (bracketed ?? plain ?? LOOPBACK) || undefined, port: Number(port) };
  throw usageError(
    `--listen: "${text}" is not an address. Write it like 14791, 10.0.0.1:14791, [::1]:14791 or :14791.`,
  );
}

async function answer(request: IncomingMessage, response: ServerResponse, collect: Collect): Promise<void> {
  const plain = (status: number, text: string, headers: object = {}): void =>
    void response.writeHead(status, { "content-type": "text/plain; charset=utf-8", ...headers }).end(`${text}\n`);
  const path = request.url?.split("?")[0];
  if (request.method !== "GET" && request.method !== "HEAD") return plain(405, "Use GET.", { allow: "GET, HEAD" });
  if (path !== "/metrics") return plain(path === "/" ? 200 : 404, "rdmamon's metrics are at /metrics.");
  const timeout = Number(request.headers["x-prometheus-scrape-timeout-seconds"]);
  let text: string;
  try {
    text = await collect(timeout > 0 ? timeout * SHARE_FOR_COLLECTING : Infinity);
  } catch (error) {
    return plain(500, `The scrape failed: ${error}`);
  }
  const compress = /\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))/i.test(String(request.headers["accept-encoding"]));
  response.writeHead(200, { "content-type": CONTENT_TYPE, ...compress && { "content-encoding": "gzip" } });
  response.end(compress ? gzipSync(text, { level: 1 }) : text);
}

/** Serves until Ctrl-C or SIGTERM. */
export async function serveMetrics(io: Io, listen: string | undefined, collect: Collect): Promise<void> {
  const wanted = parseListen(listen);
  const stop = io.interruption();
  const server = createServer((request, response) => void answer(request, response, collect));
  try {
    await once(server.listen(wanted), "listening");
  } catch (cause) {
    const why = LISTEN_ADVICE[errorCode(cause) ?? ""] ?? `${(cause as Error).message}. Check --listen`;
    throw new RdmamonError("io", `Cannot listen on ${wanted.host ?? ""}:${wanted.port}: ${why}.`, { cause });
  }
  const { address, port } = server.address() as AddressInfo;
  remark(io, `Serving http://${address.includes(":") ? `[${address}]` : address}:${port}/metrics`);
  if (!stop.aborted) await once(stop, "abort");
  const closed = new Promise((resolve) => server.close(resolve));
  server.closeAllConnections();
  await closed;
}
