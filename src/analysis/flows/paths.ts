// Finds trouble that is confined to one pair of hosts or to one UDP source port, by which switches choose a path.
import { plural } from "../../base/text/plural.ts";
import type { Diagnosis } from "./diagnosis.ts";
import type { SuspectPath } from "./types.ts";

/** The share of all trouble that a path must have. */
const CONFINED_SHARE = 0.95;
/** The other flows must be so long that, at the suspect's rate, they would have had this much trouble. */
const MIN_EXPECTED_ELSEWHERE = 3;

const HOST_BITS = 2 ** 22;

interface Confinement {
  /** One of the troubled flows. */
  example: number;
  key: number;
  flows: number;
  others: number;
}

/** How often the network failed the flow. Faults of the hosts, such as a refused key, do not count. */
function troubleOf(diagnosis: Diagnosis, flow: number): number {
  let trouble = diagnosis.has(flow, "loss") ? diagnosis.lossesOf(flow) : 0;
  if (diagnosis.has(flow, "reordering")) trouble += diagnosis.flows.countOf(flow, "reordered");
  if (diagnosis.has(flow, "no_answer") || diagnosis.has(flow, "path_mtu")) {
    trouble += Math.max(1, diagnosis.tracker.reliable.recovery.retriesOf(flow).count);
  }
  return trouble;
}

function findConfinement(
  diagnosis: Diagnosis,
  flows: Uint32Array,
  keyOf: (flow: number) => number,
): Confinement | undefined {
  // A weighted majority vote finds the only key that can have most of the trouble, without a table of all keys.
  let example = 0;
  let lead = 0;
  for (const flow of flows) {
    const trouble = troubleOf(diagnosis, flow);
    if (trouble === 0) continue;
    lead += example !== 0 && keyOf(flow) === keyOf(example) ? trouble : -trouble;
    if (lead < 0) [example, lead] = [flow, -lead];
  }
  if (example === 0) return undefined;
  const key = keyOf(example);
  const inside = { trouble: 0, packets: 0, flows: 0 };
  const outside = { trouble: 0, packets: 0, flows: 0 };
  for (const flow of flows) {
    const side = keyOf(flow) === key ? inside : outside;
    const trouble = troubleOf(diagnosis, flow);
    side.trouble += trouble;
    side.packets += diagnosis.flows.counts.packets[flow];
    if (side === outside || trouble > 0) side.flows++;
  }
  const expectedElsewhere = outside.packets * inside.trouble / Math.max(1, inside.packets);
  const isConfined = inside.trouble >= (inside.trouble + outside.trouble) * CONFINED_SHARE &&
    expectedElsewhere >= Math.max(MIN_EXPECTED_ELSEWHERE, outside.trouble / (1 - CONFINED_SHARE));
  return isConfined ? { example, key, flows: inside.flows, others: outside.flows } : undefined;
}

/** `flows` are those that are reported. */
export function findSuspectPaths(diagnosis: Diagnosis, flows: Uint32Array): SuspectPath[] {
  const { ends, hosts } = diagnosis.flows;
  const pairOf = (flow: number): number =>
    Math.min(ends.source[flow], ends.destination[flow]) * HOST_BITS +
    Math.max(ends.source[flow], ends.destination[flow]);
  const namesOf = (
    flow: number,
  ): [string, string] => [hosts.name(ends.source[flow]), hosts.name(ends.destination[flow])];

  const pair = findConfinement(diagnosis, flows, pairOf);
  const compared = flows.filter((flow) => ends.udpPort[flow] > 0 && (!pair || pairOf(flow) === pair.key));
  const port = findConfinement(diagnosis, compared, (flow) => ends.udpPort[flow]);
  if (port) {
    const isOnePair = compared.every((flow) =>
      ends.udpPort[flow] !== port.key || troubleOf(diagnosis, flow) === 0 || pairOf(flow) === pairOf(port.example)
    );
    const between = isOnePair ? ` between ${namesOf(port.example).join(" and ")}` : "";
    const suspect = port.flows === 1 ? "one path, or at that one QP" : "one path";
    return [{
      hosts: isOnePair ? namesOf(port.example) : null,
      udp_source_port: port.key - 1,
      flows: port.flows,
      other_flows: port.others,
      summary: `The trouble is confined to UDP source port ${port.key - 1}${between}, and spares ` +
        `${plural(port.others, "flow")} on other ports. That points at ${suspect}.`,
      advice: "Switches choose among equal paths by this port. Trace the path with it, and look at the errors on " +
        "those links. A new QP gets another port.",
    }];
  }
  if (!pair) return [];
  return [{
    hosts: namesOf(pair.example),
    udp_source_port: null,
    flows: pair.flows,
    other_flows: pair.others,
    summary: `The trouble is confined to the pair ${namesOf(pair.example).join(" and ")}, and spares ` +
      `${plural(pair.others, "flow")} between other hosts. That points at their path or their adapters.`,
    advice: "Look at the links of the two hosts, and at the switches that only their traffic crosses.",
  }];
}
