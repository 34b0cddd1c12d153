// RoCE traffic in a priority without PFC, on an adapter that has PFC for another. TCP and congestion notifications
// belong in such priorities, so their bytes alone prove nothing: RoCE's must be too many for the lossless ones.
import { formatBytes, formatPercent } from "../../../base/units.ts";
import type { Adapter } from "../../../sources/network.ts";
import type { TrackedCounter, TrackedPort } from "../../counters/tracker.ts";
import { type Finding, placeOf } from "../../verdict/finding.ts";
import { AdapterSettings, notCheckedOn } from "../facts/adapters.ts";
import { firstFew } from "../phrases.ts";
import { defineRule } from "../rule.ts";
import { type ActiveThreshold, describeThreshold, OWN, passed, thresholdsFor } from "../thresholds.ts";

/** Less than this can be the connection manager's packets, which have no traffic class. */
const MIN_BYTES = 10e6;
/** The two sets of counters are updated at different moments, which can account for a share below this. */
const MIN_SHARE = 0.25;
/** The lossy priorities can hold so much less than the RoCE bytes that are missing from the lossless ones. */
const MIN_MATCH = 0.8;
/** If they hold more than this many times as much, other traffic could hide that those bytes never left the adapter. */
const MAX_MATCH = 2;

const DIRECTIONS = [
  { verb: "sent", total: "transmit_bytes", counter: "tx_priority_bytes" },
  { verb: "received", total: "receive_bytes", counter: "rx_priority_bytes" },
] as const;
type Direction = typeof DIRECTIONS[number];

const SENT_ADVICE = "Give jobs the traffic class whose DSCP maps to a priority with PFC: NCCL_IB_TC or " +
  "UCX_IB_TRAFFIC_CLASS is four times the DSCP, and `cma_roce_tos` sets it for the RDMA CM. `rdmamon info` shows the " +
  "DSCP table. Without one the adapter goes by the VLAN tag: set the service level, as with NCCL_IB_SL.";
const RECEIVED_ADVICE = "The peers send it with another DSCP or VLAN priority than this adapter has PFC for, or a " +
  "switch rewrites that. Run `rdmamon check` on the peers, and compare the DSCP tables with `rdmamon compare`.";

/** The RoCE bytes of one direction that cannot have been in a priority with PFC. */
interface Misplaced {
  direction: Direction;
  roceBytes: number;
  share: number;
  /** The counter of the lossy priority that grew most. */
  busiest: TrackedCounter;
  /** The lossy priorities grew by about that much, so nothing else explains it. */
  isCertain: boolean;
}

function growthOf(counters: readonly TrackedCounter[]): number {
  return counters.reduce((sum, { total }) => sum + Number(total.amount), 0);
}

function bytesByPriority({ counters }: TrackedPort, { counter }: Direction): TrackedCounter[] {
  return counters.filter(({ netdev, total }) => netdev?.name === counter && total.seconds > 0);
}

function findMisplaced(port: TrackedPort, adapters: readonly Adapter[], direction: Direction): Misplaced[] {
  const hasPfc = ({ netdev }: TrackedCounter): boolean =>
    adapters.some(({ name, pfcPriorities }) => name === netdev!.adapter && pfcPriorities?.includes(netdev!.priority!));
  const counters = bytesByPriority(port, direction);
  const lossy = counters.filter((counter) => !hasPfc(counter));
  const roceBytes = Number(port.traffic[direction.total].total.amount);
  const missing = roceBytes - growthOf(counters.filter(hasPfc));
  // Traffic between two QPs of one adapter counts as RoCE's, and is in no priority.
  if (missing < MIN_BYTES || missing < MIN_SHARE * roceBytes || growthOf(lossy) < MIN_MATCH * missing) return [];
  const busiest = lossy.reduce((most, each) => each.total.amount > most.total.amount ? each : most);
  const isCertain = growthOf(lossy) <= MAX_MATCH * missing;
  return [{ direction, roceBytes, share: missing / roceBytes, busiest, isCertain }];
}

function describeAdapter({ name, pfcPriorities = [], dscpPriorities = [] }: Adapter): string {
  if (pfcPriorities.length === 0) return `${name} has no PFC`;
  const dscps = dscpPriorities.filter(({ priority }) => pfcPriorities.includes(priority)).map(({ dscp }) => dscp);
  const mapping = dscps.length > 0 ? `, which takes DSCP ${firstFew(dscps, 8)}` : "";
  return `${name} has PFC for priority ${pfcPriorities.join(", ")}${mapping}`;
}

function judgePort(port: TrackedPort, adapters: readonly Adapter[], thresholds: readonly ActiveThreshold[]): Finding[] {
  const all = DIRECTIONS.flatMap((direction) => findMisplaced(port, adapters, direction));
  if (all.length === 0) return [];
  const certainShare = Math.max(0, ...all.filter(({ isCertain }) => isCertain).map(({ share }) => share));
  const broken = passed(thresholds, certainShare * 100);
  const [{ direction, busiest }] = all;
  const lines = all.map(({ direction, roceBytes, share, busiest }) =>
    `At least ${formatPercent(share)} of the ${formatBytes(roceBytes)} of RoCE ${direction.verb} had no PFC, and ` +
    `${busiest.name} rose by ${formatBytes(busiest.total.amount)}`
  );
  if (broken) lines[0] += ` (${describeThreshold(broken)})`;
  return [{
    severity: broken?.level ?? "note",
    kind: "lossy_priority",
    ...placeOf(port),
    summary: `RoCE traffic ${certainShare > 0 ? "is" : "may be"} in priority ${
      busiest.netdev!.priority
    }, which has no PFC.`,
    evidence: [...lines, ...adapters.map(describeAdapter)],
    advice: direction.verb === "sent" ? SENT_ADVICE : RECEIVED_ADVICE,
  }];
}

function isMeasured(port: TrackedPort): boolean {
  return DIRECTIONS.every((each) =>
    port.traffic[each.total].total.seconds > 0 && bytesByPriority(port, each).length > 0
  );
}

export const lossyPriority = defineRule({
  kinds: { lossy_priority: { limit: "share", explains: ["loss", "timeout", "gave_up"] } },
  thresholds: [{ name: "lossy_priority", level: "warning", limit: { over: 50, per: "%" }, source: OWN }],
  facts: { settings: AdapterSettings },
  judge({ settings: { ports } }, { thresholds }) {
    const unknown = ports.filter(({ adapters }) => !adapters.some(({ pfcPriorities }) => pfcPriorities));
    // A fabric without any PFC is lossy by design.
    const withPfc = ports.filter(({ adapters }) => adapters.some(({ pfcPriorities }) => pfcPriorities?.length));
    const unmeasured = withPfc.filter(({ detailed }) => !isMeasured(detailed.port));
    const limits = thresholdsFor(thresholds, "lossy_priority") ?? [];
    return {
      findings: withPfc.flatMap(({ detailed, adapters }) => judgePort(detailed.port, adapters, limits)),
      notChecked: [
        ...notCheckedOn(
          unknown.map(({ detailed }) => detailed),
          "PFC",
          "the driver does not tell it, as for a virtual function, or it was not recorded",
        ),
        ...notCheckedOn(
          unmeasured.map(({ detailed }) => detailed),
          "the priority that RoCE is in",
          "there are no two readings of its bytes and of each priority's",
        ),
      ],
    };
  },
});
