import { type FileHandle, open, stat } from "node:fs/promises";
import { basename } from "node:path";
import { type Chunks, concat } from "../../src/capture/chunks.ts";
import { CompressionError } from "../../src/capture/compression-error.ts";
import { unwrap } from "../../src/capture/unwrap.ts";
import { VIEWER_PAGE } from "../../src/ui/generated/viewer-page.ts";
import { type Invocation, usageError } from "../command.ts";
import { type Io, remark } from "../io.ts";
import { fileError, readFileChunks } from "../runtime/files.ts";
import { type ServedCapture, serveViewer } from "../runtime/viewer-server.ts";

const CHUNK_SIZE = 1024 * 1024;

async function* readStart(file: FileHandle, size: number): AsyncGenerator<Uint8Array> {
  for (let at = 0; at < size;) {
    const buffer = new Uint8Array(Math.min(CHUNK_SIZE, size - at));
    const { bytesRead } = await file.read(buffer, 0, buffer.length, at);
    if (bytesRead === 0) return;
    at += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}

/** A pipe can be read only once, and the page can be loaded many times. */
async function keepInMemory(name: string, chunks: Chunks): Promise<ServedCapture> {
  const parts: Uint8Array[] = [];
  for await (const chunk of chunks) parts.push(chunk.slice());
  const whole = concat(parts);
  async function* replay(): AsyncGenerator<Uint8Array> {
    yield whole;
  }
  return { name, read: () => Promise.resolve({ size: whole.length, chunks: replay() }) };
}

/** The file stays open, so whatever later takes its name is never served. A reload shows what has been appended. */
async function openCapture(io: Io, path: string): Promise<ServedCapture & { close?: () => Promise<void> }> {
  if (path === "-") return keepInMemory("standard input", io.stdin());
  const refuse = (error: unknown): Promise<never> => Promise.reject(fileError(`read ${path}`, error));
  if (!(await stat(path).catch(refuse)).isFile()) return keepInMemory(basename(path), readFileChunks(path));
  const file = await open(path, "r").catch(refuse);
  const read: ServedCapture["read"] = async () => {
    const { size } = await file.stat();
    return { size, chunks: readStart(file, size) };
  };
  return { name: basename(path), read, close: () => file.close() };
}

/** Throws if it is no capture at all. Damage is for the page to explain, after what came before it. */
async function checkFormat(capture: ServedCapture): Promise<void> {
  try {
    for await (const _ of unwrap((await capture.read()).chunks)) break;
  } catch (error) {
    if (!(error instanceof CompressionError)) throw error;
  }
}

export async function run({ io, options, args, rest = [] }: Invocation): Promise<void> {
  const [path, ...others] = [...args, ...rest], port = options.integer("port", 0, 65535) ?? 0;
  if (others.length > 0) throw usageError("`view` takes at most one FILE. See `rdmamon view --help`.");
  const capture = path === undefined ? undefined : await openCapture(io, path);
  try {
    if (capture) await checkFormat(capture);
    const interruption = io.interruption();
    const server = await serveViewer(VIEWER_PAGE, capture, port);
    try {
      // No browser is started: its command line would show the key to every user of the host.
      io.stdout.write(`${server.url}\n`);
      remark(io, "Open that address in a browser. Ctrl-C stops the viewer.");
      if (!interruption.aborted) await new Promise((resolve) => interruption.addEventListener("abort", resolve));
    } finally {
      await server.close();
    }
  } finally {
    await capture?.close?.();
  }
}
