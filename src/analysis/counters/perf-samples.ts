// PerfMgt replies in a capture, as devices named by the address that answered.
import { PERFQUERY_FIELDS } from "../../protocol/schema/counters/standard.ts";
import type { Source } from "../../sources/source.ts";
import { counterKey, joinCounters, type RawCounter } from "./join.ts";
import { lookUp } from "./meanings.ts";
import type { DeviceSample, Group } from "./types.ts";

const GROUP_OF_ATTRIBUTE: ReadonlyMap<number, Group> = new Map([[0x12, "pma"], [0x1d, "pma_ext"]]);

export function perfDevices(samples: Awaited<ReturnType<Source["perfSamples"]>>): DeviceSample[] {
  const byAddress = new Map<string, Map<number, RawCounter[]>>();
  for (const { value: { address, port, attribute, fields }, clock } of samples) {
    const group = GROUP_OF_ATTRIBUTE.get(attribute);
    if (!group) continue;
    const ports = byAddress.get(address) ?? new Map<number, RawCounter[]>();
    const raw = ports.get(port) ?? [];
    byAddress.set(address, ports.set(port, raw));
    for (const [field, value] of Object.entries(fields)) {
      const name = lookUp(PERFQUERY_FIELDS, field);
      if (name) raw.push({ key: counterKey(group, name), value, clock });
    }
  }
  return Array.from(byAddress, ([name, ports]) => ({
    name,
    files: {},
    lifespans: new Map(),
    errors: [],
    ports: Array.from(ports, ([port, raw]) => ({ key: "", device: name, port, ...joinCounters(raw) })),
  }));
}
