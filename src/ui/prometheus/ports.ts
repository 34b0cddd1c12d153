// The series of a device and its ports.
import type { TrackedCounter, TrackedPort } from "../../analysis/counters/tracker.ts";
import type { Change } from "../../analysis/sampling/growth-tracker.ts";
import { type DeviceSample, DIRECTIONS } from "../../analysis/counters/types.ts";
import { identityOf } from "../../analysis/info/read.ts";
import { memoize } from "../../base/memoize.ts";
import { type Exposition, labels } from "./exposition.ts";
import { METRICS } from "./metrics.ts";

/**
 * Prometheus takes a fall for a restart from zero, and the next value for growth. If the fall was a wrong reading,
 * that is a spike of the counter's whole value, so a fall is shown only once the next scrape has confirmed it.
 */
function isInDoubt({ rejected, last }: Change): boolean {
  return rejected !== undefined || (last.status === "reset" && last.amount === 0n && last.seconds > 0);
}

/**
 * A stopped counter would read as a rate of zero, so it has no series. A sum of narrow counters is brought back to
 * their width, where it falls only to near zero.
 */
function valueForRates(counter: TrackedCounter): bigint | undefined {
  const { value, saturated, bits } = counter;
  return value === undefined || saturated || isInDoubt(counter) ? undefined : BigInt.asUintN(bits, value);
}

const counterLabel = memoize((counter: string): string => labels({ counter }));

function addAdapterCounter(out: Exposition, where: string, counter: TrackedCounter): void {
  const { adapter, name, priority } = counter.netdev!;
  const value = valueForRates(counter);
  if (counter.unit === "microseconds") {
    const direction = counter.side === "receiver" ? "received" : "sent";
    const seconds = value === undefined ? undefined : Number(value) / 1e6;
    out.add(METRICS.netdev_paused_seconds_total, `${where},${labels({ adapter, direction, priority })}`, seconds);
  } else {
    const about = labels({ adapter, counter: name, priority, category: counter.category });
    out.add(METRICS.netdev_stat_total, `${where},${about}`, value);
  }
}

function addCounters(out: Exposition, where: string, counters: readonly TrackedCounter[]): void {
  const judged = new Set<string>();
  for (const counter of counters) {
    if (counter.netdev) {
      if (!counter.supersededBy) addAdapterCounter(out, where, counter);
      continue;
    }
    const named = `${where},${counterLabel(counter.name)}`;
    const grouped = `${named},group="${counter.group}"`;
    // A category of its own keeps a sum by category from counting one thing twice.
    const category = counter.supersededBy === undefined ? counter.category : "superseded";
    if (counter.kind === "gauge") out.add(METRICS.stat_level, grouped, counter.value);
    else out.add(METRICS.stat_total, `${grouped},category="${category}"`, valueForRates(counter));
    if (counter.kind === "saturating" && counter.value !== undefined && !judged.has(counter.name)) {
      out.add(METRICS.counter_saturated, named, counter.saturated);
      judged.add(counter.name);
    }
  }
}

function addPort(out: Exposition, sample: TrackedPort): void {
  const { device, port, state, physicalState, linkLayer, netdev } = sample;
  const where = labels({ device, port });
  if (port !== null) {
    const about = { device, port, link_layer: linkLayer, netdev, state, physical_state: physicalState };
    out.add(METRICS.port_info, labels(about), 1);
    out.add(METRICS.port_up, where, state === undefined ? undefined : state === "ACTIVE");
    out.add(METRICS.port_rate_bytes_per_second, where, sample.speed);
  }
  for (const direction of DIRECTIONS) {
    const total = sample.traffic[direction];
    out.add(METRICS[`port_${direction}_total`], where, isInDoubt(total) ? undefined : total.value);
  }
  addCounters(out, where, sample.counters);
}

export function addDevice(out: Exposition, sample: DeviceSample, ports: readonly TrackedPort[]): void {
  const { device, driver, firmware, node_guid, board_id, pci_address, numa_node } = identityOf(sample);
  out.add(METRICS.device_info, labels({ device, driver, firmware, node_guid, board_id, pci_address, numa_node }), 1);
  for (const port of ports) addPort(out, port);
}
