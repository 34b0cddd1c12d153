// Dumps whose lines start with an offset: xxd, hexdump -C, od -t x1, tcpdump -x, strace and Wireshark.
import { hexBytes, type Line, lineError } from "./lines.ts";

/** An offset ends in a colon, or is wider than the byte after it. `perfquery`'s equal groups are neither. */
const ROW = /^(?:\|\s*)?(?:0x)?([\da-f]{3,16})(?::\s+(?=[\da-f]{2})|\s+(?=[\da-f]{2}(?:\s|$)))/i;
const LAST_OFFSET = /^[\da-f]{4,16}$/i;
const WORD_ROW = /^0{7}\s+[\da-f]{4}/i;
/** The widest row that xxd can print. */
const MAX_GROUPS = 256;
const MAX_DUMP_SIZE = 16 * 1024 * 1024;

export function isRow({ text }: Line): boolean {
  return ROW.test(text) || WORD_ROW.test(text);
}

/** Whether `column` shows these bytes as text. Pasting loses spaces, and tools differ in their dots and frames. */
function isTextOf(column: string, bytes: number[]): boolean {
  const shown = bytes.map((byte) => byte < 0x20 || byte > 0x7e ? "." : String.fromCharCode(byte)).join("");
  const squeeze = (text: string): string => text.replace(/\s/g, "").replaceAll("·", ".").toLowerCase();
  const text = squeeze(shown);
  return [text, `|${text}|`, `${text}|`, `>${text}<`].includes(squeeze(column));
}

/** The text column can itself look like hexadecimal, so the bytes end where the rest of the line spells them. */
function rowBytes(line: Line, body: string): number[] {
  const groups: number[][] = [];
  let rest = "", beforeGap = 0, afterGap = body;
  for (const { 0: whole, 1: digits, index } of body.matchAll(/\s*((?:[\da-f]{2})+)(?=\s|$)/giy)) {
    const startsColumn = groups.length > 0 && (/^\s{3}/.test(whole) || digits.length > 2 * groups[0].length);
    if (startsColumn || groups.length === MAX_GROUPS) break;
    groups.push(hexBytes(digits));
    rest = body.slice(index + whole.length);
    if (!/^(\s\s|\t|\s[|#]|\s\/\/)/.test(rest)) continue;
    if (isTextOf(rest, groups.flat())) return groups.flat();
    if (isTextOf(rest, groups.flatMap((group) => group.toReversed()))) {
      throw lineError(line, "the text column shows that these are little-endian words. Use xxd without -e");
    }
    [beforeGap, afterGap] = [groups.length, rest.trim()];
  }
  if (groups.length > 0 && rest === "") return groups.flat();
  // A comment, or a text column that no longer matches bytes that were edited.
  const bytes = groups.slice(0, beforeGap).flat();
  const isColumn = afterGap.length <= bytes.length + 3 && !/^[\da-f]{2}\s/i.test(afterGap);
  if (bytes.length > 0 && (isColumn || /^(#|\/\/)/.test(afterGap))) return bytes;
  throw lineError(line, `"${(rest.trim() || body).split(/\s/)[0].slice(0, 20)}" is not whole bytes in hexadecimal`);
}

function checkOffset(line: Line, offset: number, expected: number): void {
  if (offset === expected) return;
  throw lineError(
    line,
    `the offset is 0x${offset.toString(16)}, but the lines before end at 0x${expected.toString(16)}. ` +
      "Paste every line, with hexadecimal offsets",
  );
}

/** Each return to offset 0 starts another dump. */
export function parseRows(lines: Line[]): Uint8Array[] {
  const dumps: number[][] = [];
  let bytes: number[] = [], start = 0, lastRow: number[] = [], repeatMark: Line | undefined;
  for (const line of lines) {
    if (line.text === "*" && lastRow.length > 0) {
      repeatMark = line;
      continue;
    }
    if (WORD_ROW.test(line.text)) {
      throw lineError(line, "these are 16-bit words in an unknown byte order. Use hexdump -C or xxd");
    }
    const [prefix, digits] = ROW.exec(line.text) ?? (LAST_OFFSET.test(line.text) ? [line.text, line.text] : []);
    if (!prefix) throw lineError(line, "it has no offset, unlike the first line. Remove it, or start it with #");
    const offset = parseInt(digits!, 16);
    if (dumps.length === 0 || offset === 0) {
      if (offset > 0 && lines.length === 1 && !/:|\s\s/.test(prefix)) {
        throw lineError(line, `"${digits}" can be an offset or data. Remove it, or write it as bytes like the rest`);
      }
      dumps.push(bytes = []);
      start = offset;
    }
    if (offset - start > MAX_DUMP_SIZE) throw lineError(line, "the offset is past 16 MiB");
    while (repeatMark && start + bytes.length < offset) bytes.push(...lastRow);
    repeatMark = undefined;
    checkOffset(line, offset, start + bytes.length);
    lastRow = prefix === line.text ? [] : rowBytes(line, line.text.slice(prefix.length));
    for (const byte of lastRow) bytes.push(byte);
  }
  if (repeatMark) throw lineError(repeatMark, "no offset follows to say how often * repeats. Paste the last line too");
  return dumps.map((dump) => Uint8Array.from(dump));
}
