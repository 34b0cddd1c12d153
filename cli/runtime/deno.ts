// Deno has node:fs and node:process too, but loading them takes longer than decoding a small capture.
import type { Reader, Runtime } from "./runtime.ts";

type Writer = { writeSync(bytes: Uint8Array): number };

const O_NONBLOCK = 0o4000;

function stream(descriptor: 1 | 2): typeof Deno.stdout {
  return descriptor === 1 ? Deno.stdout : Deno.stderr;
}

/**
 * When a non-blocking descriptor fills up, Deno throws without saying how much it wrote, so the write cannot be
 * resumed. Opening the pipe or terminal anew gives a descriptor that blocks.
 */
function blockingWriter(descriptor: 1 | 2): Writer {
  try {
    const flags = /^flags:\s*(\d+)/m.exec(Deno.readTextFileSync(`/proc/self/fdinfo/${descriptor}`))![1];
    if (parseInt(flags, 8) & O_NONBLOCK) return Deno.openSync(`/proc/self/fd/${descriptor}`, { append: true });
  } catch {
    // Not Linux, or a socket. A write that would block then fails with its cause.
  }
  return stream(descriptor);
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
    write: (descriptor, bytes) => (writers[descriptor] ??= blockingWriter(descriptor)).writeSync(bytes),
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
