// Deno has node:fs and node:process too, but loading them takes longer than decoding a small capture.
import { reopenIfNonBlocking } from "../../src/sources/linux/own-descriptors.ts";
import type { Reader, Runtime } from "./runtime.ts";

type Writer = { writeSync(bytes: Uint8Array): number };

function stream(descriptor: 1 | 2): typeof Deno.stdout {
  return descriptor === 1 ? Deno.stdout : Deno.stderr;
}

export function denoRuntime(): Runtime {
  const writers: Writer[] = [];
  return {
    args: Deno.args,
    env: (name) => Deno.env.get(name),
    exit: (code) => Deno.exit(code),
    onSignal(signal, handler): void {
      if (Deno.build.os !== "windows" || signal === "SIGINT") Deno.addSignalListener(signal, handler);
    },
    isTerminal: (descriptor) => stream(descriptor).isTerminal(),
    write: (descriptor, bytes) =>
      (writers[descriptor] ??= reopenIfNonBlocking(descriptor) ?? stream(descriptor)).writeSync(bytes),
    kindOf(path): ReturnType<Runtime["kindOf"]> {
      const { isFile, isDirectory } = Deno.statSync(path);
      return isFile ? "file" : isDirectory ? "folder" : "stream";
    },
    open(path): Reader {
      const file = Deno.openSync(path), { isFile } = file.statSync();
      return {
        read: isFile ? (buffer) => file.readSync(buffer) ?? 0 : async (buffer) => await file.read(buffer) ?? 0,
        close: () => file.close(),
      };
    },
    stdin: () => ({ read: async (buffer) => await Deno.stdin.read(buffer) ?? 0, close: () => {} }),
  };
}
