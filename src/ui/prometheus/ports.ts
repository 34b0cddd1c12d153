// The series of a device and its ports.
import { type Counter, type DeviceSample, DIRECTIONS, type PortSample } from "../../analysis/counters/types.ts";
import { identityOf } from "../../analysis/info/read.ts";
import { memoize } from "../../base/memoize.ts";
import { type Exposition, labels } from "./exposition.ts";
import { METRICS } from "./metrics.ts";

/**
 * A stopped counter would read as a rate of zero, so it has no series. Prometheus takes any fall for a restart from
 * zero, so a sum of narrow counters is brought back to their width, where it falls only to near zero.
 */
function valueForRates({ value, saturated, bits }: Counter): bigint | undefined {
  return value === undefined || saturated ? undefined : BigInt.asUintN(bits, value);
}

const counterLabel = memoize((counter: string): string => labels({ counter }));

function addCounters(out: Exposition, where: string, counters: readonly Counter[]): void {
  const judged = new Set<string>();
  for (const counter of counters) {
    const named = `${where},${counterLabel(counter.name)}`, grouped = `${named},group="${counter.group}"`;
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

function addPort(out: Exposition, sample: PortSample): void {
  const { device, port, state, physicalState, linkLayer, netdev } = sample, where = labels({ device, port });
  if (port !== null) {
    const about = { device, port, link_layer: linkLayer, netdev, state, physical_state: physicalState };
    out.add(METRICS.port_info, labels(about), 1);
    out.add(METRICS.port_up, where, state === undefined ? undefined : state === "ACTIVE");
    out.add(METRICS.port_rate_bytes_per_second, where, sample.speed);
  }
  for (const direction of DIRECTIONS) {
    out.add(METRICS[`port_${direction}_total`], where, sample.traffic[direction]?.value);
  }
  addCounters(out, where, sample.counters);
}

export function addDevice(out: Exposition, sample: DeviceSample): void {
  const { device, driver, firmware, node_guid, board_id, pci_address, numa_node } = identityOf(sample);
  out.add(METRICS.device_info, labels({ device, driver, firmware, node_guid, board_id, pci_address, numa_node }), 1);
  for (const port of sample.ports) addPort(out, port);
}
