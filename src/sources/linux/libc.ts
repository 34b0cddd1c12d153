// The C library's socket calls, through Deno's FFI.
import { loadLibrary } from "./native.ts";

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
  ioctlOnThread: { name: "ioctl", parameters: ["i32", "usize", "buffer"], result: "i32", nonblocking: true },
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

function load(): Libc {
  const symbols = loadLibrary("libc.so.6", SYMBOLS, {
    purpose: "open an RDMA netlink socket",
    ifMissing: "Live commands need glibc.",
  });
  const errno = new Int32Array(Deno.UnsafePointerView.getArrayBuffer(symbols.__errno_location()!, 4));
  return { ...symbols, errno: () => errno[0] };
}

let loaded: Libc | undefined;

export function libc(): Libc {
  return loaded ??= load();
}
