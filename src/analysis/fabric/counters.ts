// The PerfMgt counters of a fabric's ports, each at the widest that its agent announces.
import type { MadReader } from "../../protocol/core/mad-fields.ts";
import { attributeReader } from "../../protocol/mad/gets.ts";
import { announcedCounters, type PerfCapabilities } from "../../protocol/mad/perf-counters.ts";
import { MAD_LAYOUTS } from "../../protocol/schema/mad.ts";

/** Counters by perfquery's names. Data counts words of four bytes. */
export type CounterValues = Record<string, bigint>;

/** How to read the agents that have one set of capabilities. */
export interface PortAgent {
  basic: MadReader<string>;
  /** Absent if it announces no counter of PortCountersExtended. */
  extended?: MadReader<string>;
  /** The counters that PortCountersExtended has for it. */
  wideNames: ReadonlySet<string>;
  /** PortCountersExtended has all of its counters, so one request a port is enough. */
  isAllWide: boolean;
}

export interface PortCounters {
  agent: PortAgent;
  /** When the last of them came, in milliseconds since 1970. */
  time: number;
  basic: CounterValues | undefined;
  extended: CounterValues | undefined;
  /** The agent announces PortCountersExtended, but refused it. */
  lacksExtended: boolean;
}

/** A fabric has few kinds of agent. A damaged capture can have any number. */
const MAX_KNOWN_AGENTS = 256;
const knownAgents: Map<string, PortAgent> = new Map();

export function agentWith(capabilities: PerfCapabilities): PortAgent {
  const key = `${capabilities.mask} ${capabilities.mask2}`;
  const known = knownAgents.get(key);
  if (known) return known;
  const basicNames = announcedCounters("PortCounters", capabilities);
  const wideNames = announcedCounters("PortCountersExtended", capabilities);
  const agent = {
    basic: attributeReader("PortCounters", basicNames),
    extended: wideNames.length > 0 ? attributeReader("PortCountersExtended", wideNames) : undefined,
    wideNames: new Set(wideNames),
    isAllWide: basicNames.every((name) => wideNames.includes(name)),
  };
  if (knownAgents.size >= MAX_KNOWN_AGENTS) knownAgents.clear();
  knownAgents.set(key, agent);
  return agent;
}

function isWide({ agent, lacksExtended }: PortCounters, name: string): boolean {
  return !lacksExtended && agent.wideNames.has(name);
}

/** A narrow counter never stands in for a wide one that timed out, since the next sweep would take that for growth. */
export function counterValue(counters: PortCounters | undefined, name: string): bigint | undefined {
  if (!counters) return undefined;
  return isWide(counters, name) ? counters.extended?.[name] : counters.basic?.[name];
}

export function counterBits(counters: PortCounters, name: string): number {
  return MAD_LAYOUTS[isWide(counters, name) ? "PortCountersExtended" : "PortCounters"].fields[name].width;
}

/** Every counter that was read. */
export function counterValues(counters: PortCounters): CounterValues {
  const { basic, extended, lacksExtended } = counters;
  if (extended && !lacksExtended) return { ...basic, ...extended };
  return Object.fromEntries(Object.entries(basic ?? {}).filter(([name]) => !isWide(counters, name)));
}

/** By width, the value at which a counter stops. */
const ALL_ONES: readonly bigint[] = Array.from({ length: 65 }, (_, bits) => (1n << BigInt(bits)) - 1n);

function saturatedIn(values: CounterValues | undefined, attribute: string, names: string[]): void {
  const { fields } = MAD_LAYOUTS[attribute];
  for (const name in values) {
    const value = values[name];
    if (value !== 0n && value === ALL_ONES[fields[name].width]) names.push(name);
  }
}

/** The counters that have stopped at all ones. */
export function saturatedCounters(counters: PortCounters): string[] {
  const narrow: string[] = [];
  saturatedIn(counters.basic, "PortCounters", narrow);
  const names = narrow.filter((name) => !isWide(counters, name));
  saturatedIn(counters.extended, "PortCountersExtended", names);
  return names;
}
