// What the sweep could not see. Unseen is not OK.
import { groupBy } from "../../../base/group-by.ts";
import { plural } from "../../../base/text/plural.ts";
import { counterValue } from "../counters.ts";
import { isActive, isUp, stateName } from "../link-rate.ts";
import { type FabricPort, lidOf } from "../model.ts";
import { type FabricFacts, type FabricRule, firstFew, type RuleFinding } from "../rule.ts";
import type { Topology } from "../topology.ts";

/** A port whose link is up, and which did not tell who is at its other end. */
export function leadsToUnknown(port: FabricPort): boolean {
  return port.number > 0 && !port.peer && !port.neighbor && isUp(port);
}

function silentNeighbor(port: FabricPort, { topology, comparisons }: FabricFacts): RuleFinding {
  const evidence = [`${topology.portLabel(port)} is ${stateName(port)}, but NodeInfo got no answer through it`];
  for (const comparison of comparisons) {
    const former = comparison.earlier(port)?.peer;
    if (former) evidence.push(`It led to ${comparison.before.portLabel(former)} before`);
  }
  return {
    severity: "warning",
    kind: "no_answer",
    summary: `The node behind ${topology.portLabel(port)} does not answer.`,
    evidence,
    advice: "A hung switch or adapter, a link that loses most packets, or an M_Key causes this. What lies only " +
      "behind that node was not seen. If it is merely slow, raise --timeout.",
    ports: [port],
  };
}

function unmeasured(summary: string, ports: readonly FabricPort[], advice: string, topology: Topology): RuleFinding[] {
  if (ports.length === 0) return [];
  const byNode = [...groupBy(ports, ({ node }) => node).values()].sort((a, b) => b.length - a.length);
  const evidence = firstFew(
    byNode,
    (own) =>
      own.length === 1
        ? topology.label(topology.endsAt(own[0]))
        : `${topology.nodeLabel(own[0].node)}: ${own.length} ports, such as ${topology.label(topology.endsAt(own[0]))}`,
  );
  return [{ severity: "unknown", kind: "unmeasured", summary, evidence, advice, ports }];
}

function unreadStates(topology: Topology): RuleFinding[] {
  const unread = topology.ports.filter(({ info }) => !info);
  const unasked = topology.ports.filter((port) => leadsToUnknown(port) && !port.wasProbed);
  const unrated = topology.links.filter(({ rate, ends }) => !rate && ends.some(isUp)).map(({ ends }) => ends[0]);
  return [
    ...unmeasured(
      `The state of ${plural(unread.length, "port")} could not be read.`,
      unread,
      "Their nodes did not answer PortInfo. An M_Key, a busy node or a lossy link on the way causes this. Sweep " +
        "again, with a longer --timeout or more --retries.",
      topology,
    ),
    ...unmeasured(
      `The sweep did not look behind ${plural(unasked.length, "port")}.`,
      unasked,
      "It was interrupted, its capture is incomplete, or they are over 63 hops away. Sweep again.",
      topology,
    ),
    ...unmeasured(
      `The width or speed of ${plural(unrated.length, "link")} is one that rdmamon does not know.`,
      unrated,
      "`rdmamon decode --tree --command PortInfo` shows the numbers in a saved sweep.",
      topology,
    ),
  ];
}

function hasErrorCounters(port: FabricPort): boolean {
  return counterValue(port.counters, "SymbolErrorCounter") !== undefined;
}

/** A port that is not active has a finding of its own, which explains why it cannot be asked. */
function unreadCounters({ topology, comparisons }: FabricFacts): RuleFinding[] {
  if (!isActive(topology.sweep.local)) return [];
  const active = topology.ports.filter((port) => port.number > 0 && isActive(port));
  const unread = active.filter((port) => !hasErrorCounters(port));
  const noLid = unread.length > 0 && unread.every((port) => lidOf(port) === undefined);
  const findings = unmeasured(
    `The error counters of ${plural(unread.length, "port")} could not be read.`,
    unread,
    noLid
      ? "Counters are asked for by LID, and these have none. Check the subnet manager."
      : "Counters are asked for by LID, so the routes to these nodes may cross a fault, or their agents did not " +
        "answer. Mend the other findings first, then try `rdmamon perf NAME`.",
    topology,
  );
  for (const comparison of comparisons) {
    const lacking = active.filter((port) => {
      const old = comparison.earlier(port);
      return old && isActive(old) && !hasErrorCounters(old) && hasErrorCounters(port);
    });
    const summary = `The errors of ${plural(lacking.length, "port")} ${comparison.when} are not known.`;
    findings.push(...unmeasured(summary, lacking, "The earlier sweep lacks their counters.", topology));
  }
  return findings;
}

export const unseen: FabricRule = (facts) => {
  const silent = facts.topology.ports.filter((port) => leadsToUnknown(port) && port.wasProbed);
  return [
    ...silent.map((port) => silentNeighbor(port, facts)),
    ...unreadStates(facts.topology),
    ...unreadCounters(facts),
  ];
};
