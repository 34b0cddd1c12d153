// Which counters a PerfMgt agent has. Fields that it does not announce are reserved, and can hold junk.
import { MAD_LAYOUTS, PERF_CAPABILITIES, PERF_CAPABILITIES_2 } from "../schema/mad.ts";

/** CapabilityMask and CapabilityMask2 of the agent's ClassPortInfo. */
export interface PerfCapabilities {
  mask: number;
  mask2: number;
}

/** In the order in which wider counters replace narrower ones. */
export const COUNTER_ATTRIBUTES: readonly string[] = [
  "PortCounters",
  "PortCountersExtended",
  "PortRcvErrorDetails",
  "PortXmitDiscardDetails",
];

export function counterNames(attribute: string): string[] {
  const { fields } = MAD_LAYOUTS[attribute];
  return Object.keys(fields).filter((name) => fields[name].type === "counter");
}

function hasBasicCounter(name: string, { mask }: PerfCapabilities): boolean {
  if (name === "PortXmitWait") return (mask & PERF_CAPABILITIES.XmitWait) !== 0;
  if (name === "QP1Dropped") return (mask & PERF_CAPABILITIES.Qp1Dropped) !== 0;
  return true;
}

function hasExtendedCounter(name: string, { mask, mask2 }: PerfCapabilities): boolean {
  if (MAD_LAYOUTS.PortCountersExtended.fields[name].when === "additional") {
    return (mask2 & PERF_CAPABILITIES_2.AdditionalCounters) !== 0;
  }
  if (mask & PERF_CAPABILITIES.ExtendedWidth) return true;
  const isIetfCounter = /Unicast|Multicast/.test(name);
  return (mask & PERF_CAPABILITIES.ExtendedWidthNoIetf) !== 0 && !isIetfCounter;
}

/** The counters of an attribute that an agent with these capabilities fills in. */
export function announcedCounters(attribute: string, capabilities: PerfCapabilities): string[] {
  const names = counterNames(attribute);
  if (attribute === "PortCounters") return names.filter((name) => hasBasicCounter(name, capabilities));
  if (attribute === "PortCountersExtended") return names.filter((name) => hasExtendedCounter(name, capabilities));
  return names;
}
