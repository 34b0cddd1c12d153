// Reading the small files of /sys and /proc, under Deno or Node.js.
import { closeSync, constants, openSync, readdirSync, readFile, readlinkSync, readSync } from "node:fs";
import { decodeText } from "../core/text.ts";
import { errnoName } from "../source/failures.ts";

const deno = (globalThis as { Deno?: typeof Deno }).Deno;
const strictUtf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const NEWLINE = 10;
const WITHOUT_WAITING = constants.O_RDONLY | constants.O_NONBLOCK;

function toText(bytes: Uint8Array): string {
  const line = bytes[bytes.length - 1] === NEWLINE ? bytes.subarray(0, -1) : bytes;
  try {
    return strictUtf8.decode(line);
  } catch {
    return decodeText(line);
  }
}

/** Such as `EINVAL`. */
export function codeOf(error: unknown): string {
  const { code, message = "", name = "EIO" } = error as { code?: string; message?: string; name?: string };
  const errno = /os error (\d+)/.exec(message)?.[1];
  return code ?? (errno ? errnoName(Number(errno)) : name);
}

/** Reads on another thread, since a driver can take long to answer, or never do so. */
export function readText(path: string): Promise<string> {
  // One trip to the thread pool, where node:fs makes four.
  if (deno) return deno.readFile(path).then(toText);
  return new Promise((resolve, reject) =>
    readFile(path, { flag: WITHOUT_WAITING as never }, (error, bytes) => error ? reject(error) : resolve(toText(bytes)))
  );
}

const buffer = new Uint8Array(16 * 1024);

/** For files that the kernel answers from memory. Returns undefined for one that cannot be read. */
export function readTextNow(path: string): string | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, WITHOUT_WAITING);
    return toText(buffer.subarray(0, readSync(descriptor, buffer)));
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Sorted; none for a folder that cannot be read. */
export function namesIn(folder: string): string[] {
  try {
    return (deno ? Array.from(deno.readDirSync(folder), ({ name }) => name) : readdirSync(folder)).sort();
  } catch {
    return [];
  }
}

/** The last part of where a symbolic link points. */
export function linkName(path: string): string | undefined {
  try {
    return readlinkSync(path).split("/").at(-1);
  } catch {
    return undefined;
  }
}
