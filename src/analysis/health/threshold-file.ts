// Thresholds as text, one a line: `symbol_error critical 60/h`, `congestion off`.
import { RdmamonError } from "../../base/errors.ts";
import { DRIVER_TABLES } from "../../protocol/schema/counters/drivers.ts";
import { CM_ROWS, PMA_ROWS } from "../../protocol/schema/counters/standard.ts";
import { NETDEV_COUNTERS } from "../../protocol/schema/netdev-counters.ts";
import { didYouMean } from "../../base/text/suggest.ts";
import { formatTable } from "../../base/text/table.ts";
import { wrap } from "../../base/text/wrap.ts";
import { nameWithPriority } from "../counters/netdev.ts";
import { DEFAULT_THRESHOLDS, FINDING_KINDS } from "./rules.ts";
import { ANY_RISE, formatLimit, LEVELS, SOURCES, type Threshold, type ThresholdLimit } from "./thresholds.ts";

/** Before the name of a counter that no table has, to tell it from a slip. */
const UNLISTED = "hw_counters/";

const UNITS: Readonly<Record<string, ThresholdLimit["per"]>> = {
  ...{ s: "s", sec: "s", second: "s" },
  ...{ m: "min", min: "min", minute: "min" },
  ...{ h: "h", hr: "h", hour: "h" },
} as const;
const RULE = /^(.+?)(?:[\s=:,;]+(warn(?:ing)?|crit(?:ical)?)(?:[\s=:,;]+(.+))?|[\s=:,;]+(off|note))$/i;
const LIMIT = /^(?:>|over)?\s*(\d+(?:\.\d+)?(?:e\+?\d+)?|\.\d+)\s*(?:(%)|(?:\/|per\s)\s*([a-z]+))?$/;
const HEADINGS = /^name\W+level\W+limit$/i;
/** No rule is as long as this, and the patterns above are slow on lines that are much longer. */
const MAX_LINE_LENGTH = 200;

const PRIORITIES = [0, 1, 2, 3, 4, 5, 6, 7];

/** A counter that goes by priority can be named for all of them, or for one. */
function netdevNames(): string[] {
  const names = Object.entries(NETDEV_COUNTERS).flatMap(([name, { byPriority }]) => [
    name,
    ...byPriority ? PRIORITIES.map((priority) => nameWithPriority({ name, priority })) : [],
  ]);
  return ["carrier_down_count", ...names];
}

/** By name in lower case. A few counters differ only in case between drivers. */
function knownNames(): Map<string, string[]> {
  const tables = [PMA_ROWS, CM_ROWS, ...DRIVER_TABLES.map(({ rows }) => rows)];
  const names = new Set([...FINDING_KINDS.keys(), ...tables.flatMap(Object.keys), ...netdevNames()]);
  const known = new Map<string, string[]>();
  for (const name of names) known.set(name.toLowerCase(), [...known.get(name.toLowerCase()) ?? [], name]);
  return known;
}

/** A share alone still needs a rate, for ports whose packets are not known. */
const RATE_BESIDE_A_SHARE: ThresholdLimit = { over: 1, per: "s" };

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

function parseAmount(text: string): ThresholdLimit | undefined {
  const [, number, percent, unit] = LIMIT.exec(text === "any" ? "0" : text) ?? [];
  const over = Number(number);
  if (!Number.isFinite(over) || (percent && over > 100) || (unit && !Object.hasOwn(UNITS, unit))) return undefined;
  const per = percent ? "%" : UNITS[unit];
  return per ? { over, per } : { over };
}

/** `10/s`, `0.5%` of the packets, or `10/s and 0.5%`. */
function parseCounterLimit(text: string): ThresholdLimit | undefined {
  const [first, second, ...more] = text.split(" and ").map(parseAmount);
  if (!first || more.length > 0) return undefined;
  if (!text.includes(" and ")) {
    return first.per === "%" ? { ...RATE_BESIDE_A_SHARE, percentOfPackets: first.over } : first;
  }
  return first.per !== "%" && second?.per === "%" ? { ...first, percentOfPackets: second.over } : undefined;
}

/** The limit, if `text` is one for this counter or kind; or else what one looks like. */
function limitOrExample(text: string, name: string): ThresholdLimit | string {
  const spec = FINDING_KINDS.get(name);
  if (!spec || spec.isCounterCategory) {
    return parseCounterLimit(text) ?? "a count such as 0, a rate such as 10/s, 5/min or 120/h, or a share such as 0.1%";
  }
  const limit = parseAmount(text);
  switch (spec.limit) {
    case "share":
      return limit?.per === "%" ? limit : "a percentage such as 80%";
    case "count":
      return limit && !limit.per ? limit : "a count such as 0";
    case "rate":
      return limit && limit.per !== "%" ? limit : "a count such as 0, or a rate such as 10/s, 5/min or 120/h";
    default:
      return text === "" || limit?.over === 0 ? ANY_RISE : "the level alone, since this kind has no limit";
  }
}

function parseLimit(written: string, name: string): ThresholdLimit | "off" {
  const text = written.toLowerCase();
  if (text === "off") return text;
  if (/\d,\d/.test(text)) throw new LineFault(`the comma in "${written}" is ambiguous. Write 1500 or 1.5.`);
  const limit = limitOrExample(text, name);
  if (typeof limit !== "string") return limit;
  const fault = text === "" ? `${name} needs a limit after the level` : `"${written}" is no limit for ${name}`;
  throw new LineFault(`${fault}. Write ${limit}.`);
}

function parseLine(text: string, source: string, known: ReadonlyMap<string, string[]>): Threshold[] {
  if (text.length > MAX_LINE_LENGTH) {
    throw new LineFault("it is too long for a threshold. Check that this is the right file.");
  }
  // A spreadsheet leaves empty cells.
  const line = text.replace(/[ ,;]+$/, "");
  if (line === "" || HEADINGS.test(line)) return [];
  const [, written, writtenLevel, limit = "", word] = RULE.exec(line) ?? [];
  if (!written) {
    throw new LineFault(
      `"${line.slice(0, 60)}" is not NAME warning LIMIT, NAME critical LIMIT, NAME note or NAME off.`,
    );
  }
  return parseNames(written, known).flatMap((name): Threshold[] => {
    if (writtenLevel) {
      const level = writtenLevel.toLowerCase().startsWith("warn") ? "warning" : "critical";
      return [{ name, level, limit: parseLimit(limit, name), source }];
    }
    if (word.toLowerCase() === "off") return LEVELS.map((level) => ({ name, level, limit: "off", source }));
    if (FINDING_KINDS.has(name)) return [{ name, level: "note", limit: ANY_RISE, source }];
    throw new LineFault(`only a kind of finding can be made a note. Give the counter ${name} a high limit, or "off".`);
  });
}

/** The defaults, overridden by the lines of `text`. `path` names the file in errors and findings. */
export function parseThresholds(text: string, path: string): Threshold[] {
  const known = knownNames();
  const rules = new Map<string, Threshold>();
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

function hasNoLimit(name: string): boolean {
  return FINDING_KINDS.has(name) && !FINDING_KINDS.get(name)!.limit;
}

/** A file that `parseThresholds` reads back, with where each row comes from. */
export function formatThresholds(thresholds: readonly Threshold[]): string {
  const known = knownNames();
  const rows = thresholds.map(({ name, level, limit, source }) => [
    known.has(name.toLowerCase()) ? name : UNLISTED + name,
    level,
    limit === "off" ? limit : level === "note" || hasNoLimit(name) ? "" : formatLimit(limit),
    `# ${source}`,
  ]);
  const sources = Object.entries(SOURCES).map(([name, text]) => `# ${name}: ${text}\n`).join("");
  const kinds = [...FINDING_KINDS.keys()].filter(hasNoLimit).sort().join(", ");
  const otherKinds = wrap(`These kinds take no limit, only off, note, warning or critical: ${kinds}`, 100, "# ");
  return `# NAME LEVEL LIMIT: more than LIMIT raises a finding. A counter's row wins over its kind's.\n${sources}\n` +
    formatTable(rows, "llr") + `\n${otherKinds}`;
}
