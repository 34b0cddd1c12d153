import { RdmamonError } from "../../base/errors.ts";

export interface Line {
  /** Counted from 1. */
  number: number;
  /** Without blanks at either end. */
  text: string;
}

/** The line that tcpdump prints above each packet's bytes begins with its time. */
const TCPDUMP_SUMMARY = /^\d\d:\d\d:\d\d\.\d{6,9} /;

/** The lines that are neither blank, nor only a comment, nor tcpdump's summary of a packet. */
export function splitLines(text: string): Line[] {
  return text.split(/\r\n?|\n/).map((line, i) => ({ number: i + 1, text: line.trim() }))
    .filter(({ text }) => text !== "" && !/^(#|;|\/\/)/.test(text) && !TCPDUMP_SUMMARY.test(text));
}

export function lineError({ number }: Line, cause: string): RdmamonError {
  return new RdmamonError("invalid", `Line ${number} of the hex dump: ${cause}.`);
}

/** `digits` is an even number of hexadecimal digits. */
export function hexBytes(digits: string): number[] {
  return Array.from({ length: digits.length / 2 }, (_, i) => parseInt(digits.slice(2 * i, 2 * i + 2), 16));
}
