import { closeSync, fstatSync, openSync, read, readSync, statSync, writeSync } from "node:fs";
import process from "node:process";
import { isatty } from "node:tty";
import type { Reader, Runtime } from "./runtime.ts";

function reader(descriptor: number, close: () => void): Reader {
  if (fstatSync(descriptor).isFile()) return { read: (buffer) => readSync(descriptor, buffer), close };
  const readPipe = (buffer: Uint8Array): Promise<number> =>
    new Promise((resolve, reject) =>
      read(descriptor, buffer, 0, buffer.length, null, (error, size) => error ? reject(error) : resolve(size))
    );
  return { read: readPipe, close };
}

export const nodeRuntime: Runtime = {
  args: process.argv.slice(2),
  env: (name) => process.env[name],
  exit: (code) => process.exit(code),
  onSignal: (signal, handler) => void process.on(signal, handler),
  isTerminal: isatty,
  write(descriptor, bytes): number {
    try {
      return writeSync(descriptor, bytes);
    } catch (error) {
      if ((error as { code?: string }).code === "EAGAIN") return 0;
      throw error;
    }
  },
  kindOf(path): ReturnType<Runtime["kindOf"]> {
    const stats = statSync(path);
    return stats.isFile() ? "file" : stats.isDirectory() ? "folder" : "stream";
  },
  open(path): Reader {
    const descriptor = openSync(path, "r");
    return reader(descriptor, () => closeSync(descriptor));
  },
  stdin: () => reader(0, () => {}),
};
