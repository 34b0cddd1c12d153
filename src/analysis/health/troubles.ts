import type { Category } from "../counters/types.ts";

export type Trouble = Exclude<Category, "traffic" | "other">;

/** What the growth of each kind of counter means. One counter has several causes, so the advice names them all. */
export const TROUBLES: Readonly<Record<Trouble, { summary: string; advice: string }>> = {
  flap: {
    summary: "The link went down",
    advice: "Unless someone took it down, reseat or replace the cable and its transceivers. `dmesg` and the switch's " +
      "log for that moment tell which end dropped it. Jobs that were using it may have lost their connections.",
  },
  link_error: {
    summary: "The link is corrupting data",
    advice: "Clean, reseat or replace the cable and its transceivers, and read the counters of the switch port at " +
      "its other end. If only port_rcv_remote_physical_errors grows, the bad link is further along the path.",
  },
  gave_up: {
    summary: "A connection ran out of retries and failed",
    advice: "The peer died, became unreachable or never posted a receive. `rdmamon ps` shows who has QPs in ERR and " +
      "their peers: run `rdmamon check` there. On RoCE, also compare the MTU and the GID index at both ends.",
  },
  failed_connect: {
    summary: "Connects were rejected or went unanswered",
    advice: "A rejection most often means that nothing listens on that port: run `rdmamon ps --connections` on the " +
      "server. Requests sent again mean that nothing answered: check the address, the route and any firewall on UDP " +
      "port 4791.",
  },
  loss: {
    summary: "Packets were lost or arrived out of order",
    advice: "Each loss makes the sender go back and send again, which costs much throughput. Look for drops on the " +
      "switches along the path. On RoCE, check that PFC and ECN are on for this traffic class at every hop. Adaptive " +
      "routing reorders packets without losing any.",
  },
  timeout: {
    summary: "Packets were sent again for want of an acknowledgement",
    advice: "Each time-out stalls its QP. Packets or their acknowledgements are being dropped, or the peer is down " +
      "or overloaded: run `rdmamon check` on the peers that `rdmamon ps` shows, and look for drops on the switches.",
  },
  receiver_not_ready: {
    summary: "Messages arrived before a receive was posted",
    advice: "The receiving program is falling behind: give it a deeper receive queue or SRQ, or more CPU. On " +
      "Soft-RoCE, unequal MTUs look the same: compare `rdmamon info` at both ends.",
  },
  error: {
    summary: "Requests failed or were refused",
    advice: "A few are normal when a program closes its connections. Otherwise look in its log for failed " +
      "completions: a wrong key, length or access flag is the usual cause.",
  },
  congestion: {
    summary: "The fabric is slowing this port's traffic",
    advice: "Some is normal under load. If jobs are slow, look for many senders to one receiver, a slow link or " +
      "receiver on the path, or uneven routing. `rdmamon top` shows whether the port still reaches its speed.",
  },
};
