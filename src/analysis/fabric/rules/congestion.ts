// The links on which packets waited longest. A busy fabric always has some, so this is a note.
import { formatBitRate, formatCount, formatPerSecond } from "../../../base/units.ts";
import type { Comparison } from "../comparison.ts";
import type { FabricRule, RuleFinding } from "../rule.ts";
import type { Topology } from "../topology.ts";

const LISTED = 5;
const BYTES_PER_WORD = 4;

function mostCongested({ growth, when }: Comparison, topology: Topology): RuleFinding[] {
  const waiting = topology.ports.flatMap((port) => {
    const wait = growth.get(port)?.get("PortXmitWait");
    return port.peer && wait && wait.amount > 0n ? [{ port, wait }] : [];
  });
  if (waiting.length === 0) return [];
  const worst = waiting.sort((a, b) => Number(b.wait.amount - a.wait.amount)).slice(0, LISTED);
  const evidence = worst.map(({ port, wait }) => {
    const ticks = wait.rate === undefined ? `at least ${formatCount(wait.amount)}` : formatPerSecond(wait.rate);
    const words = growth.get(port)!.get("PortXmitData")?.rate;
    const traffic = words === undefined ? "" : `, while sending ${formatBitRate(words * BYTES_PER_WORD)}`;
    return `${topology.label(topology.endsAt(port))}: PortXmitWait at ${
      topology.portLabel(port)
    } rose by ${ticks}${traffic}`;
  });
  return [{
    severity: "note",
    kind: "congestion",
    summary: `${topology.label(topology.endsAt(worst[0].port))} was the most congested link ${when}.`,
    evidence,
    advice: "A port waits when the other end has no room. That is normal under load. If a job is slow, follow the " +
      "waiting ports to the last one: the cause is a slow link or a slow host there.",
  }];
}

/** The window tells of now, so it is preferred to the baseline. */
export const congestion: FabricRule = ({ topology, comparisons }) =>
  comparisons.slice(0, 1).flatMap((comparison) => mostCongested(comparison, topology));
