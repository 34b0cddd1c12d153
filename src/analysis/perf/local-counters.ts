// A local port's own counters, from sysfs and netlink, under PerfMgt's names.
import { samplePorts } from "../counters/sample.ts";
import type { PortSample, Total } from "../counters/types.ts";
import { hasCode, RdmamonError } from "../../base/errors.ts";
import type { PortTotals } from "../../protocol/mad/agent.ts";
import { PERFQUERY_FIELDS } from "../../protocol/schema/counters/standard.ts";
import type { Source } from "../../sources/source.ts";
import { type PerfCounter, perfCounter } from "../sampling/perf-counter.ts";
import type { PerfReading } from "./reading.ts";
import type { LocalPort } from "./target.ts";

export async function hasDevice(source: Source, device: string): Promise<boolean> {
  try {
    await samplePort(source, { device }, true);
    return true;
  } catch (error) {
    // A host without RDMA has no such device, and neither has a capture of MADs alone.
    if (hasCode(error, "not_found", "unavailable", "not_recorded")) return false;
    throw error;
  }
}

/** The port that fits what was named: an active one first, and InfiniBand before Ethernet. */
export async function samplePort(source: Source, wanted: LocalPort, withoutCounters = false): Promise<PortSample> {
  const { device, number } = wanted;
  const { ports } = await samplePorts(source, { wants: (name) => (device ?? name) === name, withoutCounters });
  const merit = ({ state, linkLayer }: PortSample): number =>
    2 * Number(state === "ACTIVE") + Number(linkLayer === "InfiniBand");
  const [best] = ports.filter(({ port }) => port !== null && (number ?? port) === port)
    .sort((a, b) => merit(b) - merit(a));
  if (best) return best;
  const what = device === undefined ? "RDMA port" : `port ${device}${number === undefined ? "" : `/${number}`}`;
  throw new RdmamonError("not_found", `This host has no ${what}. \`rdmamon info\` lists the ports.`);
}

export function hasOwnAgent({ counters }: PortSample): boolean {
  return counters.some(({ group }) => group === "pma");
}

export function totalsOf({ traffic, counters }: PortSample): PortTotals {
  const wrap = (total?: Total): bigint | undefined => total?.value && BigInt.asUintN(64, total.value);
  return {
    transmitBytes: wrap(traffic.transmit_bytes),
    receiveBytes: wrap(traffic.receive_bytes),
    transmitPackets: wrap(traffic.transmit_packets),
    receivePackets: wrap(traffic.receive_packets),
    linkDowned: counters.find(({ group, name }) => group === "driver" && name === "link_downed")?.value,
  };
}

function pmaCounters({ counters }: PortSample): [string, PerfCounter][] {
  return Object.entries(PERFQUERY_FIELDS).flatMap(([field, name]): [string, PerfCounter][] => {
    const narrow = counters.find(({ id }) => id === `pma/${name}`);
    const wide = counters.find(({ id, group }) => id === narrow?.supersededBy && group === "pma_ext");
    const counter = wide ?? narrow;
    return counter?.value === undefined ? [] : [[field, { ...counter, value: counter.value }]];
  });
}

function driverCounters(sample: PortSample): [string, PerfCounter][] {
  const { transmitBytes, receiveBytes, transmitPackets, receivePackets, linkDowned } = totalsOf(sample);
  const clock = sample.counters.find(({ group }) => group === "driver")?.clock ?? 0;
  return Object.entries({
    LinkDownedCounter: linkDowned,
    PortXmitData: transmitBytes && transmitBytes >> 2n,
    PortRcvData: receiveBytes && receiveBytes >> 2n,
    PortXmitPkts: transmitPackets,
    PortRcvPkts: receivePackets,
  }).flatMap(([name, value]): [string, PerfCounter][] =>
    value === undefined ? [] : [[name, perfCounter("driver", name, value, 64, clock)]]
  );
}

/** A port without `counters/` gives what its driver's counters say of the same things. */
export async function readSysfs(source: Source, wanted: LocalPort): Promise<PerfReading> {
  const sample = await samplePort(source, wanted);
  const counters = new Map(hasOwnAgent(sample) ? pmaCounters(sample) : driverCounters(sample));
  if (counters.size === 0) {
    throw new RdmamonError("unavailable", `${sample.device} shows none of these counters. Try \`rdmamon counters\`.`);
  }
  return { origin: "sysfs", address: sample.device, port: sample.port!, time: source.now().time, counters };
}
