// This process's standard streams, as /proc shows them. Every command loads this, so it imports nothing.

const O_NONBLOCK = 0o4000;

/** Opening this gives a descriptor for the same pipe or terminal, but with flags of its own. */
export function pathOfDescriptor(descriptor: number): string {
  return `/proc/self/fd/${descriptor}`;
}

/**
 * For Deno, which throws when a non-blocking descriptor fills up without saying how much it wrote, so that the write
 * cannot be resumed. Returns a file that blocks, or undefined if the descriptor already does.
 */
export function reopenIfNonBlocking(descriptor: number): Deno.FsFile | undefined {
  try {
    const flags = /^flags:\s*(\d+)/m.exec(Deno.readTextFileSync(`/proc/self/fdinfo/${descriptor}`))![1];
    if (parseInt(flags, 8) & O_NONBLOCK) return Deno.openSync(pathOfDescriptor(descriptor), { append: true });
  } catch {
    // Not Linux, or a socket. A write that would block then fails with its cause.
  }
}
