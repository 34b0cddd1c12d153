// When something is a warning, and when it is critical. Each rule brings its defaults, and a file can override them.

export type Level = "warning" | "critical";
export const LEVELS: readonly Level[] = ["critical", "warning"];

export const SECONDS_PER = { s: 1, min: 60, h: 3600 } as const;

/** More than `over` within a second, minute or hour, or in the whole window; or more than that percentage. */
export interface ThresholdLimit {
  over: number;
  per?: keyof typeof SECONDS_PER | "%";
  /** For a counter: it must also be more than this percentage of the port's packets, where those are known. */
  percentOfPackets?: number;
}

/** What the limits of a kind of finding are written as: `10/s` or a plain count, a plain count alone, or `80%`. */
export type LimitForm = "rate" | "count" | "share";

export interface Threshold {
  /** A kind of finding, or a counter, whose own row wins over that of its kind. */
  name: string;
  /** A row with `note` makes notes of all the findings of a kind. */
  level: Level | "note";
  limit: ThresholdLimit | "off";
  source: string;
  /** For a counter: its kind. */
  kind?: string;
}

export interface ActiveThreshold extends Threshold {
  level: Level;
  limit: ThresholdLimit;
}

export const NVSENTINEL = "NVSentinel";
export const OWN = "rdmamon";

export const SOURCES: Readonly<Record<string, string>> = {
  [NVSENTINEL]: "the defaults of NVIDIA's NIC health monitor: docs/configuration/nic-health-monitor.md in " +
    "https://github.com/NVIDIA/NVSentinel",
  [OWN]: "a starting point of our own, not measured on a fabric: tune it to yours",
};

export const ANY_RISE: ThresholdLimit = { over: 0 };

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

/** `120/h`, `80%`, `0`, `1/s and 0.05%`. */
export function formatLimit({ over, per, percentOfPackets }: ThresholdLimit): string {
  const unit = per === undefined ? "" : per === "%" ? per : `/${per}`;
  return `${over}${unit}${percentOfPackets === undefined ? "" : ` and ${percentOfPackets}%`}`;
}

/** `critical over 120/h, by NVSentinel`. `limitText` is for a caller that applied only a part of the limit. */
export function describeThreshold({ level, limit, source }: ActiveThreshold, limitText = formatLimit(limit)): string {
  const origin = source === OWN ? "" : `, by ${source}`;
  const isAnyRise = limit.over === 0 && limit.per !== "%" && limit.percentOfPackets === undefined;
  return (isAnyRise ? `${level} at any rise` : `${level} over ${limitText}`) + origin;
}
