// What the growth of a counter means, and what to do about it.
import * as rows from "../../protocol/schema/counters/common.ts";
import type { Category, Counter } from "../counters/types.ts";

export type Trouble = Exclude<Category, "traffic" | "other"> | "fatal";

export interface Explanation {
  /** A sentence without its full stop. */
  summary: string;
  advice: string;
}

/** Netlink has no peer for a QP that a program connected by itself, so `ps` cannot be promised to show one. */
const FINDING_PEERS = "The job's log names its peers. `rdmamon ps --connections` shows those connected through the " +
  "RDMA CM, but others, such as NCCL's, only as root on hns or mlx5.";

/** For the counters that no special case below matches. One counter has several causes, so the advice names them. */
export const TROUBLES: Readonly<Record<Trouble, Explanation>> = {
  fatal: {
    summary: "The adapter itself has failed",
    advice: "Read what its driver says in `dmesg`. Reset the adapter or reboot before the node takes more jobs, and " +
      "replace the adapter if it fails again.",
  },
  flap: {
    summary: "The link went down",
    advice: "Unless someone took it down, reseat or replace the cable and its transceivers. `dmesg` and the switch's " +
      "log for that moment tell which end dropped it. Jobs that were using it may have lost their connections.",
  },
  link_error: {
    summary: "The link is corrupting data",
    advice: "Clean, reseat or replace the cable and its transceivers, and read the counters of the switch port at " +
      "its other end.",
  },
  gave_up: {
    summary: "A connection ran out of retries and failed",
    advice: "The peer died or became unreachable. `rdmamon ps` shows who has QPs in ERR: run `rdmamon check` on " +
      `their peers. ${FINDING_PEERS} On RoCE, also compare the MTU and the GID index at both ends.`,
  },
  failed_connect: {
    summary: "Connects were rejected",
    advice: "Most often nothing listens on that port: run `rdmamon ps --connections` on the server.",
  },
  loss: {
    summary: "Packets were lost or arrived out of order",
    advice: "Each loss makes this port go back and retransmit, which costs much throughput. Look for drops on the " +
      "switches between it and its peers. On RoCE, check that PFC and ECN are on for this traffic class at every hop.",
  },
  timeout: {
    summary: "Packets were retransmitted after an ACK timeout",
    advice: "Each timeout stalls its QP. Packets or their ACKs are being dropped, or the peer is down or overloaded: " +
      "run `rdmamon check` on the peers, and look for drops on the switches. " + FINDING_PEERS,
  },
  receiver_not_ready: {
    summary: "Messages arrived before a receive was posted",
    advice: "A program on this host is falling behind: give it a deeper receive queue or SRQ, or more CPU.",
  },
  error: {
    summary: "Requests failed or were refused",
    advice: "Look for the first failed completion in the program's log, and for the driver's messages in `dmesg`. " +
      "`rdmamon counters` says what each counter counts.",
  },
  congestion: {
    summary: "The fabric is slowing this port's traffic",
    advice: "This is normal under load. If jobs are slow, look for many senders to one receiver, a slow link or " +
      "receiver on the path, or uneven routing. `rdmamon top` shows whether the port still reaches its speed.",
  },
};

type NamedCounter = Pick<Counter, "name" | "meaning" | "side" | "fault" | "netdev">;

interface SpecialCase extends Partial<Explanation> {
  kind: Trouble;
  matches(counter: NamedCounter): boolean;
}

/** Drivers have different names for one thing, and share its row in the tables. */
function means([, , text]: typeof rows.RNR_SENT): (counter: NamedCounter) => boolean {
  return ({ meaning }) => meaning === text;
}

function isNamed(pattern: RegExp): (counter: NamedCounter) => boolean {
  return ({ name }) => pattern.test(name);
}

/** The first that matches applies. */
const SPECIAL_CASES: readonly SpecialCase[] = [
  {
    kind: "link_error",
    matches: isNamed(/^port_rcv_remote_physical_errors$/),
    summary: "Packets arrived that an earlier link had corrupted",
    advice: "The bad link is further along the path, not this port's cable. `rdmamon fabric` finds it.",
  },
  {
    kind: "link_error",
    matches: ({ netdev }) => netdev?.name === "fec_uncorrectable_blocks",
    summary: "The link has more bit errors than FEC can correct",
    advice: "The frames in those blocks are lost. Clean, reseat or replace the cable and its transceivers. " +
      "`ethtool -m` shows their light levels, and `ethtool --show-fec` must agree with the switch port.",
  },
  {
    kind: "loss",
    matches: ({ netdev, side }) => netdev !== undefined && side === "receiver",
    summary: "The adapter dropped incoming packets, of RoCE or other traffic",
    advice: "Its receive buffer was full. In a priority with PFC that should never happen: check that the switch " +
      "obeys PFC for it, and the buffer's size with `dcb buffer show`. In any other, it is normal under overload.",
  },
  {
    kind: "gave_up",
    matches: means(rows.RNR_RETRIES_EXCEEDED),
    advice: "The peer answered, but never posted a receive. Look at the program there, or raise the QP's rnr_retry.",
  },
  {
    kind: "failed_connect",
    matches: isNamed(/^cm_tx_retries\//),
    summary: "Connects went unanswered",
    advice: "Nothing answered: check the peer's address, the route to it and any firewall on UDP port 4791.",
  },
  {
    kind: "failed_connect",
    matches: isNamed(/^cm_tx_msgs\//),
    summary: "This host rejected connects, or gave up on its own",
    advice: "If this host is the server, `rdmamon ps --connections` shows whether it listens on the port asked for.",
  },
  {
    kind: "loss",
    matches: isNamed(/^port_xmit_discards$|(^|\/)tx_discards$/),
    summary: "The port dropped outgoing packets",
    advice: "It does so while its link is down, or when the switch takes nothing for too long. Look for a flap at " +
      "that moment, and for congestion or pauses at the switch port.",
  },
  {
    kind: "loss",
    matches: ({ side }) => side === "receiver",
    advice: "Packets for this port are being dropped, so its peers must retransmit. Look for drops at its switch " +
      "port. On RoCE, check that PFC and ECN are on for this traffic class at every hop. Adaptive routing reorders " +
      "packets without losing any.",
  },
  {
    kind: "receiver_not_ready",
    matches: ({ side }) => side !== "receiver",
    summary: "A peer had no receive posted for this port's messages",
    advice: "The fault is on the peer, whose program is falling behind. `rdmamon ps --connections` names the peers: " +
      "run `rdmamon check` there.",
  },
  {
    kind: "receiver_not_ready",
    matches: isNamed(/^send_rnr_err$/),
    advice: `${TROUBLES.receiver_not_ready.advice} On Soft-RoCE, unequal MTUs look the same: compare ` +
      "`rdmamon info` at both ends.",
  },
  {
    kind: "error",
    matches: ({ fault }) => fault === "send_refused",
    summary: "The network stack would not send packets",
    advice: "Check that the netdev is up and has a route to the peer, that its MTU fits the QP's, and that no " +
      "firewall or full queue on this host drops them.",
  },
  {
    kind: "error",
    matches: (counter) => counter.fault === "length" || means(rows.PEER_SAW_INVALID)(counter),
    summary: "Requests were refused as invalid or of the wrong length",
    advice: "Each one fails its QP. Compare the MTU at both ends with `rdmamon info`. If it is the same, a message " +
      "was longer than the receive buffer, or the QP does not allow that operation.",
  },
  {
    kind: "error",
    matches: ({ fault }) => fault === "access",
    summary: "Requests were refused access to memory",
    advice: "Each one fails its QP. The sender used a wrong key, address or length, or the region was deregistered " +
      "or lacks the access flag.",
  },
  {
    kind: "error",
    matches: ({ fault }) => fault === "completion",
    summary: "Work requests completed with an error",
    advice: "A program that closes its connections causes a few. Otherwise the first failed completion in its log " +
      "names the cause.",
  },
];

export function explain(kind: Trouble, counter: NamedCounter): Explanation {
  const special = SPECIAL_CASES.find((each) => each.kind === kind && each.matches(counter));
  return { summary: special?.summary ?? TROUBLES[kind].summary, advice: special?.advice ?? TROUBLES[kind].advice };
}
