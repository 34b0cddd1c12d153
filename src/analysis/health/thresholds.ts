// When something is a warning, and when it is critical. Each rule brings its defaults, and a file can override them.

export type Level = "warning" | "critical";
export const LEVELS: readonly Level[] = ["critical", "warning"];

export const SECONDS_PER = { s: 1, min: 60, h: 3600 } as const;

/** More than `over` within a second, minute or hour, or in the whole window; or more than that percentage. */
export interface ThresholdLimit {
  over: number;
  per?: keyof typeof SECONDS_PER | "%";
}

/** What the limits of a kind of finding are written as: `10/s` or a plain count, a plain count alone, or `80%`. */
export type LimitForm = "rate" | "count" | "share";

export interface Threshold {
  /** A kind of finding, or a counter, whose own row wins over that of its kind. */
  name: string;
  level: Level;
  limit: ThresholdLimit | "off";
  source: string;
  /** For a counter: its kind. */
  kind?: string;
}

export const NVSENTINEL = "NVSentinel";
export const OWN = "rdmamon";

export const SOURCES: Readonly<Record<string, string>> = {
  [NVSENTINEL]: "the defaults of NVIDIA's NIC health monitor: docs/configuration/nic-health-monitor.md in " +
    "https://github.com/NVIDIA/NVSentinel",
  [OWN]: "a starting point of our own, not measured on a fabric: tune it to yours",
};

export const ANY_RISE: ThresholdLimit = { over: 0 };

export interface ActiveThreshold extends Threshold {
  limit: ThresholdLimit;
}

/**
 * The thresholds that apply, the critical one first; `names` has the most specific first. Undefined if all are off,
 * so that nothing is to be said; empty if there are none, so that growth is only noted.
 */
export function thresholdsFor(all: readonly Threshold[], ...names: string[]): ActiveThreshold[] | undefined {
  const found = LEVELS.flatMap((level) =>
    names.flatMap((name) => all.filter((row) => row.level === level && row.name === name))[0] ?? []
  );
  const active = found.filter((row): row is ActiveThreshold => row.limit !== "off");
  return active.length === 0 && found.length === LEVELS.length ? undefined : active;
}

/** The first of `thresholds` that a plain count or percentage passes. */
export function passed(thresholds: readonly ActiveThreshold[], value: number): ActiveThreshold | undefined {
  return thresholds.find(({ limit }) => value > limit.over);
}

/** `120/h`, `80%`, `0`. */
export function formatLimit({ over, per }: ThresholdLimit): string {
  return `${over}${per === undefined ? "" : per === "%" ? per : `/${per}`}`;
}

/** `critical over 120/h, by NVSentinel`. */
export function describeThreshold({ level, limit, source }: ActiveThreshold): string {
  const origin = source === OWN ? "" : `, by ${source}`;
  return (limit.over === 0 && limit.per !== "%" ? `${level} at any rise` : `${level} over ${formatLimit(limit)}`) +
    origin;
}

/** Whether a thresholds file has turned a kind of finding off at every level. */
export function isTurnedOff(all: readonly Threshold[], kind: string): boolean {
  return thresholdsFor(all, kind) === undefined;
}
