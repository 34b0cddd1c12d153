import { RdmamonError } from "../../base/errors.ts";

export interface Line {
  /** Counted from 1. */
  number: number;
  /** Without blanks at either end. */
  text: string;
}

/** The lines that are neither blank nor only a comment. */
export function splitLines(text: string): Line[] {
  return text.split(/\r\n?|\n/).map((line, i) => ({ number: i + 1, text: line.trim() }))
    .filter(({ text }) => text !== "" && !/^(#|;|\/\/)/.test(text));
}

export function lineError({ number }: Line, cause: string): RdmamonError {
  return new RdmamonError("invalid", `Line ${number} of the hex dump: ${cause}.`);
}

/** `digits` is an even number of hexadecimal digits. */
export function hexBytes(digits: string): number[] {
  return Array.from({ length: digits.length / 2 }, (_, i) => parseInt(digits.slice(2 * i, 2 * i + 2), 16));
}
