// The series of node_exporter's infiniband collector, for dashboards that were made for it.
import { lookUp } from "../../base/look-up.ts";
import { inBaseUnit } from "../../analysis/counters/join.ts";
import { textOf } from "../../analysis/counters/sysfs-values.ts";
import type { DeviceSample } from "../../analysis/counters/types.ts";
import { NODE_EXPORTER_NAMES } from "../../protocol/schema/counters/node-exporter.ts";
import { ENUMS } from "../../protocol/schema/nldev.ts";
import { type Exposition, labels, type Metric } from "./exposition.ts";

function metric(name: string, help: string): Metric {
  return { name: `node_infiniband_${name}`, help: `${help}, as node_exporter names it.` };
}

const INFO = metric("info", "What the device is");
const STATE = metric("state_id", "The port's state");
const PHYSICAL_STATE = metric("physical_state_id", "The port's physical state");
const RATE = metric("rate_bytes_per_second", "The link's speed");
const LIFESPAN = metric("lifespan_seconds", "How long the kernel caches the driver's counters");
const COUNTERS: ReadonlyMap<string, Metric> = new Map(
  Object.entries(NODE_EXPORTER_NAMES).map(([id, name]) => [id, metric(`${name}_total`, `The counter ${id}`)]),
);

export function addNodeExporterNames(out: Exposition, { name: device, files, lifespans, ports }: DeviceSample): void {
  if (ports.length === 0) return;
  const text = (path: string): string => textOf(files, path) ?? "";
  out.add(
    INFO,
    labels({ board_id: text("board_id"), device, firmware_version: text("fw_ver"), hca_type: text("hca_type") }),
    1,
  );
  for (const { port, state = "", physicalState = "", speed, counters } of ports) {
    if (port === null) continue;
    const where = labels({ device, port }), lifespan = lifespans.get(port);
    out.add(STATE, where, lookUp<number>(ENUMS.PortState, state));
    out.add(PHYSICAL_STATE, where, lookUp<number>(ENUMS.PhysicalState, physicalState));
    out.add(RATE, where, speed);
    out.add(LIFESPAN, where, lifespan === undefined ? undefined : lifespan / 1000);
    for (const counter of counters) {
      const known = COUNTERS.get(counter.id);
      if (known && counter.value !== undefined) out.add(known, where, inBaseUnit(counter, counter.value));
    }
  }
}
