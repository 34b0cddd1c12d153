// What runs inside a `ReadWorker`. The build bundles it into a string, so that it needs no file of its own at run time.
import { BATCH_SEPARATOR, UNREAD, type WorkerReply, type WorkerRequest } from "./read-worker-protocol.ts";

interface Platform {
  onRequest(handle: (request: WorkerRequest) => void): void;
  reply(reply: WorkerReply): void;
  readFile(path: string): Promise<Uint8Array>;
  /** `read` fills `buffer` from a file in the folder, and returns the size, or a negative number if it fails. */
  openFolder(folder: string): { read(path: string): number; close(): void };
}

const NEWLINE = 10;
const FIRST_PLAIN_BYTE = 2;
const LAST_PLAIN_BYTE = 127;
/** A file in sysfs holds at most a page. */
const buffer = new Uint8Array(4096);

/** libc's calls cost a third of Deno's own. */
function denoPlatform(): Platform {
  const AT_FDCWD = -100;
  const O_CLOEXEC = 0x80000;
  const libc = Deno.dlopen("libc.so.6", {
    openat: { parameters: ["i32", "buffer", "i32"], result: "i32" },
    read: { parameters: ["i32", "buffer", "u32"], result: "i32" },
    close: { parameters: ["i32"], result: "i32" },
  }).symbols;
  const utf8 = new TextEncoder();
  const name = new Uint8Array(4096);

  function open(folder: number, path: string): number {
    const { written } = utf8.encodeInto(path, name);
    if (written === name.length) return -1;
    name[written] = 0;
    return libc.openat(folder, name, O_CLOEXEC);
  }

  function read(folder: number, path: string): number {
    const file = open(folder, path);
    if (file < 0) return -1;
    const size = libc.read(file, buffer, buffer.length);
    libc.close(file);
    return size;
  }

  return {
    onRequest: (handle) => addEventListener("message", ({ data }) => handle(data)),
    reply: (reply) => postMessage(reply),
    readFile: (path) => Deno.readFile(path),
    openFolder(path) {
      const folder = open(AT_FDCWD, path);
      return { read: (file) => read(folder, file), close: () => void libc.close(folder) };
    },
  };
}

async function nodePlatform(): Promise<Platform> {
  const fs = await import("node:fs");
  const { parentPort } = await import("node:worker_threads");
  // Node.js cannot exit while a thread waits, as one would for a named pipe in a saved tree.
  const flags = fs.constants.O_RDONLY | fs.constants.O_NONBLOCK;

  function read(path: string): number {
    let file: number | undefined;
    try {
      file = fs.openSync(path, flags);
      return fs.readSync(file, buffer);
    } catch {
      return -1;
    } finally {
      if (file !== undefined) fs.closeSync(file);
    }
  }

  return {
    onRequest: (handle) => void parentPort!.on("message", handle),
    reply: (reply) => parentPort!.postMessage(reply),
    // The asynchronous calls would use the main thread's pool, which this worker is here to relieve.
    readFile: (path) => new Promise((resolve) => resolve(fs.readFileSync(path, { flag: flags as never }))),
    openFolder: (folder) => ({ read: (path) => read(`${folder}/${path}`), close: () => {} }),
  };
}

/** The first `size` bytes of `buffer` without their last newline, if they are plain ASCII and the whole file. */
function plainText(size: number): string {
  if (size === buffer.length) return UNREAD;
  const end = buffer[size - 1] === NEWLINE ? size - 1 : size;
  let text = "";
  for (let i = 0; i < end; i++) {
    if (buffer[i] < FIRST_PLAIN_BYTE || buffer[i] > LAST_PLAIN_BYTE) return UNREAD;
    text += String.fromCharCode(buffer[i]);
  }
  return text;
}

/** Stops at the first failure, since each refused query of the firmware writes to the kernel's log. */
function readBatch(platform: Platform, folderPath: string, paths: string): string {
  const folder = platform.openFolder(folderPath);
  const texts: string[] = [];
  let size = 0;
  for (const path of paths.split(BATCH_SEPARATOR)) {
    if (size >= 0) size = folder.read(path);
    texts.push(size < 0 ? UNREAD : plainText(size));
  }
  folder.close();
  return texts.join(BATCH_SEPARATOR);
}

async function answer(platform: Platform, request: WorkerRequest): Promise<void> {
  const { id } = request;
  if ("folder" in request) return platform.reply({ id, value: readBatch(platform, request.folder, request.paths) });
  try {
    platform.reply({ id, value: await platform.readFile(request.path) });
  } catch (error) {
    const { name, message, code } = error as Error & { code?: string };
    platform.reply({ id, error: { name, message, code } });
  }
}

const platform = "Deno" in globalThis ? denoPlatform() : await nodePlatform();
platform.onRequest((request) => answer(platform, request));
platform.reply("ready");
