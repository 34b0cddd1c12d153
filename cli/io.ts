export interface Output {
  /** Returns once the data is written. Throws `ClosedPipe` when nobody reads any more. */
  write(data: string | Uint8Array): void;
  isTerminal(): boolean;
  /** Only the real process has one. */
  descriptor?: number;
}

/** The process around a command. Tests pass their own. */
export interface Io {
  stdout: Output;
  stderr: Output;
  /** Each chunk is valid until the next is asked for. */
  stdin(): AsyncIterable<Uint8Array>;
  env(name: string): string | undefined;
  /**
   * Aborts on Ctrl-C, SIGTERM or a hang-up. Once this has been called, they no longer end the process themselves.
   * A hang-up that was ignored at the start, as under nohup, stays ignored.
   */
  interruption(): AbortSignal;
}

export class ClosedPipe extends Error {}

/** Writes a remark to standard error. Text from outside must have passed through `printable`. */
export function remark(io: Io, text: string): void {
  io.stderr.write(`rdmamon: ${text}\n`);
}
