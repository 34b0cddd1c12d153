import { toHex } from "../../base/text/escape.ts";

const BYTES_PER_LINE = 16;

/** Lines such as `0010: 00000001 ffff0000`, which `rdmamon context` reads back. */
export function hexDumpLines(bytes: Uint8Array): string[] {
  const lines: string[] = [];
  for (let at = 0; at < bytes.length; at += BYTES_PER_LINE) {
    const words = toHex(bytes.subarray(at, at + BYTES_PER_LINE)).replace(/(.{8})(?=.)/g, "$1 ");
    lines.push(`${at.toString(16).padStart(4, "0")}: ${words}`);
  }
  return lines;
}
