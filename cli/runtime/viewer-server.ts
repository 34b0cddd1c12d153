// Serves the viewer's page and one capture, to whoever on this host knows the key in the address.
import { Buffer } from "node:buffer";
import { randomBytes, timingSafeEqual } from "node:crypto";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { pipeline } from "node:stream/promises";
import { RdmamonError } from "../../src/base/errors.ts";
import { errorCode } from "./files.ts";

export interface ServedCapture {
  name: string;
  /** The chunks share no buffer. */
  read(): Promise<{ size: number; chunks: AsyncIterable<Uint8Array> }>;
}

/** Any other name in the Host header means DNS rebinding. The port can be an ssh tunnel's. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

const HEADERS = {
  "Cache-Control": "no-store",
  "Content-Security-Policy": "frame-ancestors 'none'",
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
};

/** Tells the page to fetch the capture, and allows that in its content security policy. */
function withCapture(page: string, { name }: ServedCapture): string {
  return page.replace("connect-src 'none'", "connect-src 'self'")
    .replace("<title>", `<meta name="capture" content="${encodeURIComponent(name)}">\n<title>`);
}

function isSame(given: string, secret: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(secret)];
  return a.length === b.length && timingSafeEqual(a, b);
}

function refuse(response: ServerResponse, status: number, reason: string): void {
  response.writeHead(status, { ...HEADERS, "Content-Type": "text/plain; charset=utf-8", Allow: "GET" }).end(
    `${reason}\n`,
  );
}

function listenError(port: number, error: Error): RdmamonError {
  const causes: Record<string, string> = { EADDRINUSE: "it is in use", EACCES: "permission is denied" };
  const cause = causes[errorCode(error) ?? ""] ?? error.message;
  return new RdmamonError("io", `Cannot listen on port ${port}: ${cause}. Choose another --port, or leave it out.`);
}

export async function serveViewer(
  page: string,
  capture: ServedCapture | undefined,
  port: number,
): Promise<{ url: string; close(): Promise<void> }> {
  const key = randomBytes(16).toString("hex"), html = capture ? withCapture(page, capture) : page;

  async function answer({ method, headers, url = "" }: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!LOOPBACK_HOST.test(headers.host ?? "")) {
      return refuse(response, 403, "The host must be 127.0.0.1 or localhost.");
    }
    if (method !== "GET") return refuse(response, 405, "Only GET is served.");
    const [, givenKey = "", resource] = /^\/([^/]*)\/(capture)?$/.exec(url.split("?")[0]) ?? [];
    if (!isSame(givenKey, key) || (resource && !capture)) {
      return refuse(response, 404, "Not found. Use the whole address that `rdmamon view` printed.");
    }
    if (!resource) {
      return void response.writeHead(200, { ...HEADERS, "Content-Type": "text/html; charset=utf-8" }).end(html);
    }
    const { size, chunks } = await capture!.read();
    response.writeHead(200, { ...HEADERS, "Content-Type": "application/octet-stream", "Content-Length": size });
    await pipeline(chunks, response);
  }

  const server = createServer((request, response) => answer(request, response).catch(() => response.destroy()));
  await new Promise<void>((resolve, reject) =>
    server.once("error", (error) => reject(listenError(port, error))).listen(port, "127.0.0.1", resolve)
  );
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/${key}/`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
