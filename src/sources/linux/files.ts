// Reading the small files of /sys and /proc, under Deno or Node.js.
import { decodeText } from "../../protocol/core/text.ts";
import { errnoName } from "../failures.ts";

interface FileSystem {
  read(path: string): Promise<Uint8Array>;
  readNow(path: string): Uint8Array;
  list(folder: string): string[];
  stat(path: string): unknown;
  readLink(path: string): string;
  openAndClose(path: string): void;
}

function denoFileSystem(): FileSystem {
  return {
    read: (path) => Deno.readFile(path),
    readNow: (path) => Deno.readFileSync(path),
    list: (folder) => Array.from(Deno.readDirSync(folder), ({ name }) => name),
    stat: (path) => Deno.statSync(path),
    readLink: (path) => Deno.readLinkSync(path),
    openAndClose: (path) => Deno.openSync(path, { read: true, write: true }).close(),
  };
}

async function nodeFileSystem(): Promise<FileSystem> {
  const fs = await import("node:fs");
  // Node.js has four threads for files, and cannot exit while one waits.
  const options = { flag: (fs.constants.O_RDONLY | fs.constants.O_NONBLOCK) as never };
  return {
    read: (path) => fs.promises.readFile(path, options),
    readNow: (path) => fs.readFileSync(path, options),
    list: (folder) => fs.readdirSync(folder),
    stat: (path) => fs.statSync(path),
    readLink: (path) => fs.readlinkSync(path),
    openAndClose: (path) => fs.closeSync(fs.openSync(path, "r+")),
  };
}

// Deno has node:fs too, but loading it takes longer than most commands do.
const system = "Deno" in globalThis ? denoFileSystem() : await nodeFileSystem();
const strictUtf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const NEWLINE = 10;
const SYSFS_MAGIC = 0x62656572;

/** A file's text without its last newline. */
export function toText(bytes: Uint8Array): string {
  const line = bytes[bytes.length - 1] === NEWLINE ? bytes.subarray(0, -1) : bytes;
  try {
    return strictUtf8.decode(line);
  } catch {
    return decodeText(line);
  }
}

function unlessItFails<Value>(get: () => Value): Value | undefined {
  try {
    return get();
  } catch {
    return undefined;
  }
}

/** Such as `EINVAL`. */
export function codeOf(error: unknown): string {
  const { code, message = "", name = "EIO" } = error as { code?: string; message?: string; name?: string };
  const errno = /os error (\d+)/.exec(message)?.[1];
  return code ?? (errno ? errnoName(Number(errno)) : name);
}

/** Reads on another thread, since a driver can take long to answer, or never do so. */
export function readBytes(path: string): Promise<Uint8Array> {
  return system.read(path);
}

/** For files that the kernel answers from memory. Returns undefined for one that cannot be read. */
export function readTextNow(path: string): string | undefined {
  return unlessItFails(() => toText(system.readNow(path)));
}

export function list(folder: string): string[] {
  return system.list(folder).sort();
}

/** Like `list`, with none for a folder that cannot be read. */
export function namesIn(folder: string): string[] {
  return unlessItFails(() => list(folder)) ?? [];
}

export function exists(path: string): boolean {
  return unlessItFails(() => system.stat(path)) !== undefined;
}

/** Why a device node cannot be opened for reading and writing, or undefined if it can. */
export function whyNotOpenable(path: string): string | undefined {
  try {
    system.openAndClose(path);
    return undefined;
  } catch (error) {
    return codeOf(error);
  }
}

/** The last part of where a symbolic link points. */
export function linkName(path: string): string | undefined {
  return unlessItFails(() => system.readLink(path).split("/").at(-1));
}

export async function isOnSysfs(path: string): Promise<boolean> {
  return (await import("node:fs")).statfsSync(path).type === SYSFS_MAGIC;
}
