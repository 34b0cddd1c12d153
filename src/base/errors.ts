/** What went wrong, for programs. Later releases may add codes. */
export type ErrorCode =
  /** The input is not a pcap, a pcapng or a strace log. */
  | "not_a_capture"
  /** The capture ends in the middle of a record. */
  | "truncated"
  /** The capture's framing, or its compression, is broken. */
  | "damaged"
  /** A packet or block is over 16 MiB. */
  | "too_large"
  /** An argument, or a value given to an encoder, is wrong. */
  | "invalid"
  /** The capture does not show what was asked for. */
  | "not_recorded"
  /** There is no such device, port or resource. */
  | "not_found"
  /** This host or runtime lacks what is needed. */
  | "unavailable"
  /** The kernel refused a request; `errno` says why. */
  | "kernel"
  /** Nothing answered in time. */
  | "timeout"
  /** A file could not be read or written. */
  | "io";

export interface ErrorDetails {
  offset?: number;
  frame?: number;
  errno?: number;
  cause?: unknown;
}

/** Every failure that rdmamon expects. Its message is a sentence for the user. */
export class RdmamonError extends Error {
  override readonly name: string = "RdmamonError";
  readonly code: ErrorCode;
  /** Where the fault is in the input, in bytes after decompression. */
  readonly offset: number | undefined;
  /** The packet at fault, counted from 1. */
  readonly frame: number | undefined;
  readonly errno: number | undefined;

  constructor(code: ErrorCode, message: string, details: ErrorDetails = {}) {
    super(message, "cause" in details ? { cause: details.cause } : undefined);
    this.code = code;
    this.offset = details.offset;
    this.frame = details.frame;
    this.errno = details.errno;
  }
}

export function hasCode<Code extends ErrorCode>(
  error: unknown,
  ...codes: Code[]
): error is RdmamonError & { code: Code } {
  return error instanceof RdmamonError && codes.includes(error.code as Code);
}
