// A sweep beside an earlier one: which port was which, and how its counters grew.
import { RdmamonError } from "../../base/errors.ts";
import { formatToSecond } from "../../base/time.ts";
import type { Growth } from "../sampling/growth.ts";
import { GrowthTracker } from "../sampling/growth-tracker.ts";
import { type PerfCounter, perfCounter } from "../sampling/perf-counter.ts";
import { counterBits, counterValue, counterValues, type PortCounters } from "./counters.ts";
import { rateOf } from "./link-rate.ts";
import { type FabricPort, portKey } from "./model.ts";
import type { Topology } from "./topology.ts";

/** By perfquery's names, for the counters that moved. */
export type PortGrowth = ReadonlyMap<string, Growth>;

/** A port whose GUID and number another has too is left out, since it cannot be told from that one. */
function portsByKey({ ports }: Topology): Map<string, FabricPort | undefined> {
  const byKey = new Map<string, FabricPort | undefined>();
  for (const port of ports) {
    const key = portKey(port);
    byKey.set(key, byKey.has(key) ? undefined : port);
  }
  return byKey;
}

function readingsOf(counters: PortCounters, names: readonly string[]): PerfCounter[] {
  return names.map((name) => {
    const bits = counterBits(counters, name);
    const attribute = bits === 64 ? "PortCountersExtended" : "PortCounters";
    return perfCounter(attribute, name, counterValue(counters, name)!, bits, counters.time);
  });
}

function growthOf(before: PortCounters, now: PortCounters, bytesPerSecond: number | undefined): PortGrowth {
  const values = counterValues(now);
  const moved = Object.keys(values).filter((name) => (counterValue(before, name) ?? values[name]) !== values[name]);
  const tracker = new GrowthTracker();
  tracker.update(readingsOf(before, moved), { speed: bytesPerSecond });
  const changes = tracker.update(readingsOf(now, moved), { speed: bytesPerSecond });
  const growth = moved.map((name, i) => {
    const { last } = changes[i];
    // Sweeps lie far apart, so all that a cleared counter holds is growth that must not be missed.
    const wasCleared = last.status === "reset" && values[name] < counterValue(before, name)!;
    return [name, wasCleared ? { ...last, amount: values[name] } : last] as const;
  });
  return new Map(growth.filter(([, { status }]) => status !== "unknown"));
}

export class Comparison {
  readonly kind: "window" | "baseline";
  readonly before: Topology;
  /** For each of the later sweep's ports whose counters both sweeps read. */
  readonly growth: Map<FabricPort, PortGrowth> = new Map();
  readonly #earlier: Map<FabricPort, FabricPort> = new Map();
  readonly #later: Map<FabricPort, FabricPort> = new Map();
  readonly #ambiguous: Set<string> = new Set();

  constructor(kind: "window" | "baseline", before: Topology, now: Topology) {
    this.kind = kind;
    this.before = before;
    const oldPorts = portsByKey(before);
    for (const [key, old] of oldPorts) {
      if (!old) this.#ambiguous.add(key);
    }
    for (const [key, port] of portsByKey(now)) {
      const old = oldPorts.get(key);
      if (!port) this.#ambiguous.add(key);
      else if (old) this.#pair(old, port);
    }
    if (kind === "baseline") this.#checkBaseline(now);
  }

  #pair(old: FabricPort, port: FabricPort): void {
    this.#earlier.set(port, old);
    this.#later.set(old, port);
    if (!old.counters?.basic && !old.counters?.extended) return;
    if (!port.counters?.basic && !port.counters?.extended) return;
    const gbps = Math.max(rateOf(old)?.gbps ?? 0, rateOf(port)?.gbps ?? 0);
    this.growth.set(port, growthOf(old.counters, port.counters, gbps > 0 ? gbps * 1e9 / 8 : undefined));
  }

  #checkBaseline(now: Topology): void {
    if (this.#later.size === 0 && this.#ambiguous.size === 0) {
      throw new RdmamonError("invalid", "The baseline has no node in common with this fabric. Check its path.");
    }
    if (this.before.sweep.start > now.sweep.start) {
      const times = [this.before, now].map(({ sweep }) => formatToSecond(sweep.start));
      throw new RdmamonError("invalid", `The baseline (${times[0]}) is later than the sweep (${times[1]}). Swap them.`);
    }
  }

  /** `since the baseline` or `in the window`, to end a sentence with. */
  get when(): string {
    return this.kind === "window" ? "in the window" : "since the baseline";
  }

  earlier(port: FabricPort): FabricPort | undefined {
    return this.#earlier.get(port);
  }

  later(old: FabricPort): FabricPort | undefined {
    return this.#later.get(old);
  }

  /** Whether a duplicate GUID keeps a port of either sweep from being followed. */
  isAmbiguous(port: FabricPort): boolean {
    return this.#ambiguous.size > 0 && this.#ambiguous.has(portKey(port));
  }
}
