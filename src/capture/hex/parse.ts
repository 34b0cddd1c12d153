// Reads bytes from hexadecimal text, in the layouts that tools print and people paste.
import { RdmamonError } from "../../base/errors.ts";
import { hexBytes, type Line, lineError, splitLines } from "./lines.ts";
import { isRow, parseRows } from "./rows.ts";

/** What `perfquery -dd` and similar tools print around their dumps: log lines and the counters. */
const LOG_LINE = /^(ibwarn:|\w+:\.{2,})/i;
const DUMP_TITLE = /^(send buf|rcv buf|mad data)$/i;

function wordBytes(line: Line, word: string): number[] {
  const digits = /^0x[\da-f]$/i.test(word) ? `0${word[2]}` : word.replace(/^0x/i, "");
  if (!/^[\da-f]+$/i.test(digits)) {
    throw lineError(line, `"${word.slice(0, 20)}" is not hexadecimal. Remove it, or start a comment with #`);
  }
  if (digits.length % 2 === 0) return hexBytes(digits);
  throw lineError(line, `"${word.slice(0, 20)}" has an odd number of digits, so a byte is incomplete`);
}

function parsePlain(lines: Line[]): number[] {
  return lines.flatMap((line) => {
    if (line.text === "*") {
      throw lineError(line, "without offsets, * does not say how many lines it hides. Dump with -v");
    }
    const words = line.text.replace(/(#|\/\/).*/, "").split(/\\x|[\s,:;"'\\-]/i).filter(Boolean);
    if (words.length > 1 && words.some((word) => /^0x[\da-f]{3}/i.test(word))) {
      throw lineError(line, "these numbers are wider than a byte, so their byte order is unknown. Dump single bytes");
    }
    return words.flatMap((word) => wordBytes(line, word));
  });
}

function arrayItem(line: Line, item: string): number {
  if (/^(0x[\da-f]{1,2}|\d)$/i.test(item)) return Number(item);
  const cause = /^\d+$/.test(item) ? "can be decimal or hexadecimal" : "is not one byte";
  throw lineError(line, `"${item.slice(0, 20)}" ${cause}. Write each byte like 0x1f`);
}

/** Each pair of braces is a dump, and the declarations around them are skipped. */
function parseArrays(lines: Line[]): number[][] {
  const dumps: number[][] = [];
  let open: number[] | undefined;
  for (const line of lines) {
    for (const item of line.text.replace(/(#|\/\/).*/, "").match(/[{}]|[^\s,{}]+/g) ?? []) {
      if (item === "{") dumps.push(open = []);
      else if (item === "}") open = undefined;
      else open?.push(arrayItem(line, item));
    }
  }
  return dumps;
}

/** "mad data" repeats part of a MAD, so it is dropped. */
function parseLog(lines: Line[]): number[][] {
  const dumps: { title: string; lines: Line[] }[] = [{ title: "", lines: [] }];
  for (const line of lines) {
    if (DUMP_TITLE.test(line.text)) dumps.push({ title: line.text.toLowerCase(), lines: [] });
    else if (!LOG_LINE.test(line.text)) dumps.at(-1)!.lines.push(line);
  }
  // Before the first title there can be a shell's prompt, or the end of an earlier dump.
  return dumps.slice(dumps.length > 1 ? 1 : 0).filter(({ title }) => title !== "mad data")
    .map((dump) => parsePlain(dump.lines));
}

/** Keeps the line ends, so that errors name the right line. */
function withoutBlockComments(text: string): string {
  return text.replace(/(?:#|\/\/).*|\/\*[^]*?(?:\*\/|$)/g, (comment) => comment.replace(/[^\r\n]+/g, " "));
}

function parseDumps(text: string): (Uint8Array | number[])[] {
  const lines = splitLines(withoutBlockComments(text));
  // A row's text column can hold anything, even the marks of a comment.
  if (lines.length > 0 && isRow(lines[0])) {
    return parseRows(splitLines(text).filter(({ number }) => number >= lines[0].number));
  }
  return lines.some((line) => line.text.includes("{")) && !lines.some(isRow) ? parseArrays(lines) : parseLog(lines);
}

/**
 * The dumps in a text: plain digits with or without separators, xxd, hexdump -C, Wireshark, `perfquery -dd`, C arrays
 * or escaped strings. Throws an `RdmamonError` that names the line where the text is wrong or ambiguous.
 */
export function parseHex(text: string): Uint8Array[] {
  const dumps = parseDumps(text).filter((dump) => dump.length > 0).map((dump) => Uint8Array.from(dump));
  if (dumps.length > 0) return dumps;
  throw new RdmamonError("invalid", "There are no hexadecimal bytes in the input. Paste a netlink message or a MAD.");
}
