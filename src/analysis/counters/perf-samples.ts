// PerfMgt replies in a capture, as devices named by the address that answered.
import { lookUp } from "../../base/look-up.ts";
import { PERFQUERY_FIELDS } from "../../protocol/schema/counters/standard.ts";
import type { Source } from "../../sources/source.ts";
import { type Batch, batchOf, counterKey } from "./batch.ts";
import { joinCounters } from "./join.ts";
import type { DeviceSample, Group } from "./types.ts";

const GROUP_OF_ATTRIBUTE: ReadonlyMap<number, Group> = new Map([[0x12, "pma"], [0x1d, "pma_ext"]]);

export function perfDevices(samples: Awaited<ReturnType<Source["perfSamples"]>>): DeviceSample[] {
  const byAddress = new Map<string, Map<number, Batch[]>>();
  for (const { value: { address, port, attribute, fields }, clock } of samples) {
    const group = GROUP_OF_ATTRIBUTE.get(attribute);
    if (!group) continue;
    const ports = byAddress.get(address) ?? new Map<number, Batch[]>();
    const known = Object.keys(fields).filter((field) => lookUp(PERFQUERY_FIELDS, field));
    const keys = known.map((field) => counterKey(group, PERFQUERY_FIELDS[field]));
    const batch = batchOf(keys, known.map((field) => fields[field]), clock);
    byAddress.set(address, ports.set(port, [...ports.get(port) ?? [], batch]));
  }
  return Array.from(byAddress, ([name, ports]) => ({
    name,
    files: {},
    lifespans: new Map(),
    errors: [],
    ports: Array.from(ports, ([port, batches]) => joinCounters({ key: "", device: name, port, traffic: {} }, batches)),
  }));
}
