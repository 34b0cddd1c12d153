// One judged sweep of a fabric as series.
import { groupBy } from "../../base/group-by.ts";
import { counterValues, saturatedCounters } from "../../analysis/fabric/counters.ts";
import type { Judgement } from "../../analysis/fabric/judge.ts";
import { isActive, isUp } from "../../analysis/fabric/link-rate.ts";
import { type FabricPort, portKey } from "../../analysis/fabric/model.ts";
import { type RuleFinding } from "../../analysis/fabric/rule.ts";
import type { Topology } from "../../analysis/fabric/topology.ts";
import { EXIT_CODES } from "../../analysis/verdict/verdict.ts";
import { RdmamonError } from "../../base/errors.ts";
import { formatCount } from "../../base/units.ts";
import { PERFQUERY_FIELDS, PMA_ROWS } from "../../protocol/schema/counters/standard.ts";
import { Exposition, labels, type Metric } from "./exposition.ts";
import { METRICS } from "./metrics.ts";

/** Beyond this a scrape nears the longest string that the runtime can hold. */
export const MAX_EXPORTED_LINKS: number = 32_768;

/** By perfquery's name: the metric, and how many of its units one count is. */
const TRAFFIC: Readonly<Record<string, readonly [Metric, bigint]>> = {
  PortXmitData: [METRICS.fabric_transmit_bytes_total, 4n],
  PortRcvData: [METRICS.fabric_receive_bytes_total, 4n],
  PortXmitPkts: [METRICS.fabric_transmit_packets_total, 1n],
  PortRcvPkts: [METRICS.fabric_receive_packets_total, 1n],
  PortXmitWait: [METRICS.fabric_transmit_wait_ticks_total, 1n],
};

/** The labels of each error counter, by perfquery's name. */
const ERRORS: ReadonlyMap<string, string> = new Map(
  Object.entries(PERFQUERY_FIELDS)
    .filter(([name, sysfsName]) => !(name in TRAFFIC) && PMA_ROWS[sysfsName][0] !== "traffic")
    .map(([name]) => [name, labels({ counter: name })]),
);

function endLabels(topology: Topology, port: FabricPort, peer: FabricPort | undefined): string {
  return labels({
    name: topology.name(port.node),
    guid: port.node.guid,
    port: port.number,
    peer_name: peer && topology.name(peer.node),
    peer_guid: peer?.node.guid,
    peer_port: peer?.number,
  });
}

function addCounters(out: Exposition, { counters }: FabricPort, end: string): void {
  if (!counters) return;
  const full = saturatedCounters(counters);
  for (const name of full) out.add(METRICS.fabric_saturated, `${end},${labels({ counter: name })}`, 1);
  for (const [name, value] of Object.entries(counterValues(counters))) {
    if (full.includes(name)) continue;
    if (name in TRAFFIC) out.add(TRAFFIC[name][0], end, value * TRAFFIC[name][1]);
    else if (ERRORS.has(name)) out.add(METRICS.fabric_errors_total, `${end},${ERRORS.get(name)}`, value);
  }
}

/** A finding about one link or one port is labelled with it. */
function findingLabels({ severity, kind, ports = [] }: RuleFinding, topology: Topology): string {
  const [first, second] = ports;
  const isAboutOne = ports.length === 1 || (ports.length === 2 && first.peer === second);
  const what = labels({ severity, kind });
  return isAboutOne ? `${what},${endLabels(topology, first, first.peer)}` : what;
}

/** Turns sweeps into text. It remembers the links that it has seen, so that one that goes down keeps its series. */
export class FabricSeries {
  /** The labels of each link, by the keys of both of its ports. */
  #known: Map<string, string> = new Map();

  text({ topology, findings, status }: Judgement): string {
    if (topology.links.length > MAX_EXPORTED_LINKS) {
      throw new RdmamonError(
        "too_large",
        `The fabric has ${formatCount(topology.links.length)} links, and a scrape holds at most ` +
          `${formatCount(MAX_EXPORTED_LINKS)}. Use \`rdmamon fabric --links --csv\` instead.`,
      );
    }
    const out = new Exposition();
    this.#addLinks(out, topology);
    for (const [place, same] of groupBy(findings, (finding) => findingLabels(finding, topology))) {
      out.add(METRICS.fabric_findings, place, same.length);
    }
    for (const [type, nodes] of groupBy(topology.nodes, ({ type }) => type)) {
      out.add(METRICS.fabric_nodes, labels({ type }), nodes.length);
    }
    const { start, end } = topology.sweep;
    out.add(METRICS.fabric_status, "", EXIT_CODES[status]);
    out.add(METRICS.fabric_sweep_duration_seconds, "", Math.round(end - start) / 1000);
    out.add(METRICS.fabric_sweep_timestamp_seconds, "", Math.round(end) / 1000);
    return out.text();
  }

  #addLinks(out: Exposition, topology: Topology): void {
    const links = groupBy(topology.links, ({ ends }) => endLabels(topology, ...ends));
    const known = new Map<string, string>();
    for (const [link, [{ ends, rate }, twin]] of links) {
      // Duplicate GUIDs can give two links the same labels, and Prometheus would refuse such a scrape.
      if (twin) continue;
      const read = ends.filter(({ info }) => info);
      out.add(METRICS.fabric_link_up, link, read.length > 0 ? read.every(isActive) : undefined);
      out.add(METRICS.fabric_link_rate_bytes_per_second, link, rate && rate.gbps * 1e9 / 8);
      addCounters(out, ends[0], link);
      addCounters(out, ends[1], endLabels(topology, ends[1], ends[0]));
      for (const port of ends) known.set(portKey(port), link);
    }
    this.#rememberOthers(known);
    const down = topology.ports.filter((port) => port.info && !isUp(port)).map((port) => known.get(portKey(port)));
    for (const link of new Set(down)) {
      if (link !== undefined && !links.has(link)) out.add(METRICS.fabric_link_up, link, 0);
    }
    this.#known = known;
  }

  /** Keeps each earlier link of which neither port has been cabled anew. */
  #rememberOthers(current: Map<string, string>): void {
    const replaced = new Set<string>();
    for (const [key, link] of this.#known) {
      if (current.has(key)) replaced.add(link);
    }
    for (const [key, link] of this.#known) {
      if (!replaced.has(link)) current.set(key, link);
    }
  }
}
