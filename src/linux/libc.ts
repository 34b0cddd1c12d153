// The C library's socket calls, through Deno's FFI.
import { RdmamonError } from "../errors.ts";

const TRANSFER = { parameters: ["i32", "buffer", "usize", "i32"], result: "isize" } as const;

const SYMBOLS = {
  socket: { parameters: ["i32", "i32", "i32"], result: "i32" },
  bind: { parameters: ["i32", "buffer", "u32"], result: "i32" },
  setsockopt: { parameters: ["i32", "i32", "i32", "buffer", "u32"], result: "i32" },
  send: TRANSFER,
  recv: TRANSFER,
  // The kernel runs a request, driver and all, inside these two calls.
  sendOnThread: { ...TRANSFER, name: "send", nonblocking: true },
  recvOnThread: { ...TRANSFER, name: "recv", nonblocking: true },
  pollOnThread: { name: "poll", parameters: ["buffer", "usize", "i32"], result: "i32", nonblocking: true },
  eventfd: { parameters: ["u32", "i32"], result: "i32" },
  eventfd_write: { parameters: ["i32", "u64"], result: "i32" },
  close: { parameters: ["i32"], result: "i32" },
  __errno_location: { parameters: [], result: "pointer" },
} as const;

export type Libc = Deno.DynamicLibrary<typeof SYMBOLS>["symbols"] & {
  /** Right only straight after a call that was not on a thread. */
  errno(): number;
};

function unavailable(message: string, cause?: unknown): RdmamonError {
  return new RdmamonError("unavailable", message, { cause });
}

function load(): Libc {
  const deno = (globalThis as { Deno?: typeof Deno }).Deno;
  if (!deno) {
    throw unavailable(
      "Only Deno can open a socket into the kernel. Run the same command as `npx deno run -A npm:rdmamon …`, " +
        "or read a capture with --from FILE.",
    );
  }
  if (deno.build.os !== "linux") throw unavailable("Only Linux has RDMA netlink. Read a capture with --from FILE.");
  try {
    const { symbols } = deno.dlopen("libc.so.6", SYMBOLS);
    const errno = new Int32Array(deno.UnsafePointerView.getArrayBuffer(symbols.__errno_location()!, 4));
    return { ...symbols, errno: () => errno[0] };
  } catch (error) {
    if ((error as Error).name === "NotCapable") throw unavailable("Deno may not call libc. Run it with -A.", error);
    throw unavailable(`Cannot load libc.so.6: ${(error as Error).message}. Live commands need glibc.`, error);
  }
}

let loaded: Libc | undefined;

export function libc(): Libc {
  return loaded ??= load();
}
