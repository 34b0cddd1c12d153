import { ownerKey } from "./owners.ts";
import type { DeviceUsage } from "./read.ts";
import { compareUsage, COUNT_OF, type Usage } from "./usage.ts";

export type Count = (typeof COUNT_OF)[keyof typeof COUNT_OF];
const COUNTS: readonly Count[] = Object.values(COUNT_OF);

/** How an owner's holdings have changed since it was first seen. */
export interface UsageGrowth extends Partial<Record<Count, number>> {
  seconds: number;
  mr_bytes?: bigint;
  /** The counts that look like a leak: see `keepsRising`. */
  rising: Count[];
}

export interface GrownUsage extends Usage {
  growth?: UsageGrowth;
}

interface Trend {
  first: number;
  last: number;
  /** Rises since the count last fell, and when the first and the latest of them were seen. */
  rises: number;
  firstRise: number;
  lastRise: number;
}

interface History {
  name: string | undefined;
  since: number;
  firstBytes: bigint | undefined;
  trends: Partial<Record<Count, Trend>>;
}

const RISES_OF_A_LEAK = 3;

/**
 * A leak rises again and again and never falls. A job that has finished setting up did so too, but has now been level
 * for longer than it took to rise.
 */
function keepsRising({ first, last, rises, firstRise, lastRise }: Trend, clock: number): boolean {
  return last > first && rises >= RISES_OF_A_LEAK && clock - lastRise <= lastRise - firstRise;
}

function follow(trend: Trend, value: number, clock: number): void {
  if (value < trend.last) trend.rises = 0;
  if (value > trend.last) {
    if (trend.rises++ === 0) trend.firstRise = clock;
    trend.lastRise = clock;
  }
  trend.last = value;
}

function grow(history: History, usage: Usage, clock: number): UsageGrowth | undefined {
  const growth: UsageGrowth = { seconds: Math.round(clock - history.since) / 1000, rising: [] };
  for (const count of COUNTS) {
    const value = usage[count];
    if (value === undefined) continue;
    const trend = history.trends[count] ??= { first: value, last: value, rises: 0, firstRise: 0, lastRise: 0 };
    follow(trend, value, clock);
    growth[count] = value - trend.first;
    if (keepsRising(trend, clock)) growth.rising.push(count);
  }
  if (usage.mr_bytes !== undefined) growth.mr_bytes = usage.mr_bytes - (history.firstBytes ??= usage.mr_bytes);
  return clock > history.since ? growth : undefined;
}

/** How many resources it has more than at first, of whatever kind. */
export function gained({ growth }: GrownUsage): number {
  return COUNTS.reduce((sum, count) => sum + Math.max(0, growth?.[count] ?? 0), 0);
}

/** Likely leaks first, then those that gained the most. */
export function compareGrowth(a: GrownUsage, b: GrownUsage): number {
  const leaks = ({ growth }: GrownUsage): number => Number(Boolean(growth?.rising.length));
  return leaks(b) - leaks(a) || gained(b) - gained(a) || compareUsage(a, b);
}

/** Follows owners from sample to sample. It keeps only those of each device's latest sample. */
export class UsageTracker {
  readonly #devices = new Map<number, Map<string, History>>();

  /** The sample's owners, each with its growth if it was seen before. */
  add({ device, owners, clock, rows }: DeviceUsage): GrownUsage[] {
    if (Object.keys(rows).length === 0) return [];
    const before = this.#devices.get(device.index), now = new Map<string, History>();
    this.#devices.set(device.index, now);
    return owners.map((usage) => {
      const key = ownerKey(usage), known = before?.get(key);
      // Under another name, a pid is taken for a new process.
      const isSame = known && (known.name === usage.name || known.name === undefined || usage.name === undefined);
      const history = isSame ? known : { name: usage.name, since: clock, firstBytes: undefined, trends: {} };
      now.set(key, history);
      return { ...usage, growth: grow(history, usage, clock) };
    });
  }

  /** Forgets the devices that have gone. */
  keepOnly(indexes: readonly number[]): void {
    for (const index of this.#devices.keys()) if (!indexes.includes(index)) this.#devices.delete(index);
  }
}
