// Finds raw contexts in text as people paste it: the JSON of `rdma -r -j` or our own hex dump, with whatever
// prompts, quoting and prose stand around them.
import { RdmamonError } from "../base/errors.ts";
import { type Line, splitLines } from "./hex/lines.ts";
import { parseHex } from "./hex/parse.ts";
import { isRow, parseRows } from "./hex/rows.ts";

export interface PastedContext {
  /** Where it starts in the text, counted from 1. */
  line: number;
  /** Which command's output it is part of, counted from 0. */
  dump: number;
  /** The kind that the command line before it asked for, if one was pasted too. */
  askedKind?: string;
  ifindex?: number;
  ifname?: string;
  port?: number;
  bytes: Uint8Array;
}

const COMMAND_LINE =
  /\brdma(?:mon)?[ \t].{0,200}?\br(?:es?|es[a-z]{1,5})?[ \t]+(?:[a-z-]+[ \t]+){0,4}?(qp|cq|mr|srq)\b/g;
/** The first line of a row of text, such as `link hns_0/1` or `dev hns_0`. */
const HEADING = /^(?:link ([^\s/]+)\/(\d+|-)|dev (\S+))(?=\s|$)/;
/** `rdma` prints objects without nesting. The second form is what `jq '.[].data'` leaves of one. */
const JSON_ROW = /\{[^{}]*\}|\[[\s\d]*,[\s\d,]+\]/g;
/** A shorter list is part of the prose around a dump. */
const MIN_LIST_CHARACTERS = 64;
/** What one netlink attribute can hold. */
const MAX_CONTEXT_BYTES = 65531;
const HOW_TO_DUMP = "Paste what `rdma -r -j resource show KIND` or `rdmamon -r resource show KIND` printed.";
const HOW_TO_READ_CAPTURES = "For a capture, run `rdmamon -r resource show KIND --fields --from FILE`.";

function invalid(line: number, cause: string): RdmamonError {
  return new RdmamonError("invalid", `Line ${line}: ${cause}`);
}

function countLineEnds(text: string): number {
  return text.split("\n").length - 1;
}

function askedKindIn(text: string): string | undefined {
  return [...text.matchAll(COMMAND_LINE)].at(-1)?.[1];
}

/** Undoes what mail and web pages do to text, and keeps every line in its place. */
function cleanUp(text: string): string {
  return text.replace(/\r\n?/g, "\n").replaceAll("\u00a0", " ").replace(/[\u201c\u201d]/g, '"')
    .replace(/^[ \t]*>[ \t>]*/gm, "");
}

/** Undefined for braces that hold no context, such as those of a prompt. */
function parseJsonRow(json: string, line: number): Omit<PastedContext, "line" | "dump"> | undefined {
  const isBare = json.startsWith("[");
  if (isBare ? json.length < MIN_LIST_CHARACTERS : !json.includes('"data"')) return undefined;
  let row: Record<string, unknown>;
  try {
    row = isBare ? { data: JSON.parse(json) } : JSON.parse(json);
  } catch {
    throw invalid(line, "the row that starts here is not valid JSON. Paste it again, whole and with no number split.");
  }
  const { ifindex, ifname, port, data } = row;
  const isByte = (value: unknown): boolean => typeof value === "number" && (value & 0xff) === value;
  if (!Array.isArray(data) || !data.every(isByte)) {
    throw invalid(
      line,
      `the "data" of the row that starts here is not a list of numbers from 0 to 255. ${HOW_TO_DUMP}`,
    );
  }
  if (data.length > MAX_CONTEXT_BYTES) throw invalid(line, `${data.length} bytes are more than the kernel can dump.`);
  return {
    ifindex: typeof ifindex === "number" ? ifindex : undefined,
    ifname: typeof ifname === "string" ? ifname : undefined,
    port: typeof port === "number" ? port : undefined,
    bytes: Uint8Array.from(data),
  };
}

/** A row that lost its start or its end must not vanish silently. */
function refuseBrokenRow(gap: string, firstLine: number): void {
  const at = gap.search(/"data"\s*:|(?:\d\s*,\s*){16}/);
  if (at < 0) return;
  throw invalid(firstLine + countLineEnds(gap.slice(0, at)), "this row of JSON is cut short. Paste all of it.");
}

function parseJson(text: string): PastedContext[] {
  const contexts: PastedContext[] = [];
  let position = 0;
  let line = 1;
  let dump = 0;
  let askedKind: string | undefined;
  for (const { 0: json, index } of text.matchAll(JSON_ROW)) {
    const gap = text.slice(position, index);
    refuseBrokenRow(gap, line);
    line += countLineEnds(gap);
    askedKind = askedKindIn(gap) ?? askedKind;
    // Each command prints one array.
    if (contexts.at(-1)?.dump === dump && gap.includes("]")) dump++;
    const row = parseJsonRow(json, line);
    if (row) contexts.push({ line, dump, askedKind, ...row });
    line += countLineEnds(json);
    position = index + json.length;
  }
  refuseBrokenRow(text.slice(position), line);
  return contexts;
}

/** With `-o`, a backslash stands for each line break within a row. */
function unfoldedLines(text: string): Line[] {
  const lines = text.split("\n").map((line, i) => ({ number: i + 1, text: line.trim() }));
  return lines.flatMap(({ number, text }) =>
    text.split(/\\\s+(?=[\da-f]{4}: )/).map((part) => ({ number, text: part.trim() }))
  );
}

function parseHexDump(text: string): PastedContext[] {
  const blocks: { start: Omit<PastedContext, "bytes">; rows: Line[] }[] = [];
  let dump = 0;
  let askedKind: string | undefined;
  for (const line of unfoldedLines(text)) {
    const heading = HEADING.exec(line.text);
    if (heading && /^ \d{40}/.test(line.text.slice(heading[0].length))) {
      throw invalid(line.number, "without -j, rdma runs the bytes' digits together and they cannot be read. Add -j.");
    } else if (heading) {
      const port = /^\d/.test(heading[2] ?? "") ? Number(heading[2]) : undefined;
      blocks.push({ start: { line: line.number, dump, askedKind, ifname: heading[1] ?? heading[3], port }, rows: [] });
    } else if (isRow(line) || (blocks.at(-1)?.rows.length && /^(\*|[\da-f]{7,8})$/.test(line.text))) {
      if (blocks.at(-1)?.start.dump !== dump) blocks.push({ start: { line: line.number, dump, askedKind }, rows: [] });
      blocks.at(-1)!.rows.push(line);
    } else if (askedKindIn(line.text)) {
      askedKind = askedKindIn(line.text);
      if (blocks.at(-1)?.start.dump === dump) dump++;
    }
  }
  return blocks.flatMap(({ start, rows }) => {
    if (rows.length > 0 && !/^(0x)?0+\b/.test(rows[0].text)) {
      throw invalid(rows[0].number, "the dump does not start at offset 0. Paste all of its lines.");
    }
    return parseRows(rows).map((bytes) => ({ ...start, bytes }));
  });
}

function isPlainHex(text: string): boolean {
  const lines = splitLines(text);
  return lines.length > 0 && lines.every((line) => /^[\da-f\s]+$/i.test(line.text));
}

/** The contexts in a text, in their order. Throws `invalid`, with the line, for text that is damaged or has none. */
export function parsePastedContexts(pasted: string): PastedContext[] {
  const text = cleanUp(pasted);
  const contexts = [...parseJson(text), ...parseHexDump(text)].sort((a, b) => a.line - b.line);
  if (contexts.length > 0 || /^[ \t]*\[\s*\][ \t]*$/m.test(text)) return contexts;
  if (isPlainHex(text)) return parseHex(text).map((bytes) => ({ line: 1, dump: 0, bytes }));
  const hasRows = /"ifname"|^(link|dev) /m.test(text);
  const cause = hasRows
    ? "These rows have no raw data, as they were printed without -r."
    : "There is no raw context here.";
  throw new RdmamonError("invalid", `${cause} ${HOW_TO_DUMP} ${HOW_TO_READ_CAPTURES}`);
}
