// Thresholds as text, one a line: `symbol_error critical 60/h`, `congestion off`.
import { RdmamonError } from "../../base/errors.ts";
import { DRIVER_TABLES } from "../../protocol/schema/counters/drivers.ts";
import { CM_ROWS, PMA_ROWS } from "../../protocol/schema/counters/standard.ts";
import { didYouMean } from "../../base/text/suggest.ts";
import { formatTable } from "../../base/text/table.ts";
import { DEFAULT_THRESHOLDS, FINDING_KINDS } from "./rules.ts";
import { formatLimit, type Level, LEVELS, SOURCES, type Threshold, type ThresholdLimit } from "./thresholds.ts";

/** Before the name of a counter that no table has, to tell it from a slip. */
const UNLISTED = "hw_counters/";

const UNITS: Readonly<Record<string, ThresholdLimit["per"]>> = {
  ...{ s: "s", sec: "s", second: "s" },
  ...{ m: "min", min: "min", minute: "min" },
  ...{ h: "h", hr: "h", hour: "h" },
} as const;
const RULE = /^(.+?)(?:[\s=:,;]+(warn(?:ing)?|crit(?:ical)?)[\s=:,;]+(.+)|[\s=:,;]+(off))$/i;
const LIMIT = /^(?:>|over)?\s*(\d+(?:\.\d+)?(?:e\+?\d+)?|\.\d+)\s*(?:(%)|(?:\/|per\s)\s*([a-z]+))?$/;
const HEADINGS = /^name\W+level\W+limit$/i;
/** No rule is as long as this, and the patterns above are slow on lines that are much longer. */
const LONGEST_LINE = 200;

/** By name in lower case. A few counters differ only in case between drivers. */
function knownNames(): Map<string, string[]> {
  const tables = [PMA_ROWS, CM_ROWS, ...DRIVER_TABLES.map(({ rows }) => rows)];
  const names = new Set([...FINDING_KINDS.keys(), ...tables.flatMap(Object.keys)]);
  const known = new Map<string, string[]>();
  for (const name of names) known.set(name.toLowerCase(), [...known.get(name.toLowerCase()) ?? [], name]);
  return known;
}

class LineFault extends Error {}

function parseNames(written: string, known: ReadonlyMap<string, string[]>): string[] {
  const isUnlisted = written.toLowerCase().startsWith(UNLISTED);
  const name = written.replace(/^(hw_)?counters\//i, ""), lower = name.toLowerCase();
  const found = known.get(lower) ?? known.get(lower.replace(/[\s-]+/g, "_")) ?? (isUnlisted && name && [name]);
  if (found) return found;
  const hint = didYouMean(name, [...known.values()].flat()) ||
    ` For a counter that rdmamon does not know, write ${UNLISTED}${name}.`;
  throw new LineFault(`"${name}" is neither a kind of finding nor a counter.${hint}`);
}

function parseLimit(written: string, name: string): ThresholdLimit | "off" {
  const text = written.toLowerCase();
  if (text === "off") return text;
  if (/\d,\d/.test(text)) throw new LineFault(`the comma in "${written}" is ambiguous. Write 1500 or 1.5.`);
  const [, number, percent, unit] = LIMIT.exec(text === "any" ? "0" : text) ?? [];
  const over = Number(number), per = percent ? "%" : Object.hasOwn(UNITS, unit) ? UNITS[unit] : undefined;
  const [fits, example] = FINDING_KINDS.get(name)?.limit === "share"
    ? [per === "%" && over <= 100, "a percentage such as 80%"]
    : FINDING_KINDS.get(name)?.limit === "count"
    ? [!percent && !unit, "a count such as 0"]
    : [!percent && (!unit || per), "a count such as 0, or a rate such as 10/s, 5/min or 120/h"];
  if (!Number.isFinite(over) || !fits) throw new LineFault(`"${written}" is no limit for ${name}. Write ${example}.`);
  return per ? { over, per } : { over };
}

function parseLine(text: string, source: string, known: ReadonlyMap<string, string[]>): Threshold[] {
  if (text.length > LONGEST_LINE) {
    throw new LineFault("it is too long for a threshold. Check that this is the right file.");
  }
  // A spreadsheet leaves empty cells.
  const line = text.replace(/[ ,;]+$/, "");
  if (line === "" || HEADINGS.test(line)) return [];
  const [, written, level, limit = "off"] = RULE.exec(line) ?? [];
  if (!written) {
    throw new LineFault(`"${line.slice(0, 60)}" is not NAME warning LIMIT, NAME critical LIMIT or NAME off.`);
  }
  const levels = LEVELS.filter((each: Level) => !level || each.startsWith(level.toLowerCase()));
  return parseNames(written, known).flatMap((name) =>
    levels.map((level) => ({ name, level, limit: parseLimit(limit, name), source }))
  );
}

/** The defaults, overridden by the lines of `text`. `path` names the file in errors and findings. */
export function parseThresholds(text: string, path: string): Threshold[] {
  const known = knownNames(), rules = new Map<string, Threshold>();
  const keyOf = ({ name, level }: Threshold): string => `${level} ${name}`;
  text.split(/\r\n?|\n/).forEach((raw, i) => {
    const line = raw.split("#")[0].replace(/["\u201c\u201d]/g, "").replace(/\s+/g, " ").trim();
    try {
      for (const rule of parseLine(line, `${path}:${i + 1}`, known)) {
        const earlier = rules.get(keyOf(rule));
        if (earlier && JSON.stringify(earlier.limit) !== JSON.stringify(rule.limit)) {
          throw new LineFault(`${rule.name} already has another ${rule.level} limit at ${earlier.source}. Keep one.`);
        }
        rules.set(keyOf(rule), rule);
      }
    } catch (error) {
      throw error instanceof LineFault
        ? new RdmamonError("invalid", `${path}, line ${i + 1}: ${error.message}`)
        : error;
    }
  });
  // Turning a kind off also turns off the defaults of its counters.
  const isOff = ({ kind, level }: Threshold): boolean => rules.get(`${level} ${kind}`)?.limit === "off";
  return [...DEFAULT_THRESHOLDS.filter((row) => !rules.has(keyOf(row)) && !isOff(row)), ...rules.values()];
}

/** A file that `parseThresholds` reads back, with where each row comes from. */
export function formatThresholds(thresholds: readonly Threshold[]): string {
  const known = knownNames();
  const rows = thresholds.map(({ name, level, limit, source }) => [
    known.has(name.toLowerCase()) ? name : UNLISTED + name,
    level,
    limit === "off" ? limit : formatLimit(limit),
    `# ${source}`,
  ]);
  const sources = Object.entries(SOURCES).map(([name, text]) => `# ${name}: ${text}\n`).join("");
  return `# NAME LEVEL LIMIT: more than LIMIT raises a finding. A counter's row wins over its kind's.\n${sources}\n` +
    formatTable(rows, "llr");
}
