// When the growth of a counter is a warning, and when it is critical.
import { ANY_RISE, NVSENTINEL, OWN, type Threshold, type ThresholdLimit } from "./thresholds.ts";

/** A busy port loses a packet now and then. At twice this share, go-back-N costs much of its throughput. */
const LOST_PERCENT = 0.05;
const LOSS: ThresholdLimit = { over: 1, per: "s", percentOfPackets: LOST_PERCENT };
/** For the counters that count every packet of a burst. */
const BURSTY_LOSS: ThresholdLimit = { ...LOSS, over: 100 };

/**
 * The counters with that limit. Their rate only keeps a burst from counting, so once they have risen in `steadySteps`
 * steps they are held to the share alone. One burst can fall into two steps.
 */
export const BURSTY_COUNTERS: ReadonlyMap<string, { kind: string; steadySteps: number }> = new Map([
  ["port_xmit_discards", { kind: "loss", steadySteps: 3 }],
  ["retrans_pkts", { kind: "timeout", steadySteps: 3 }],
  ["RetransSegs", { kind: "timeout", steadySteps: 3 }],
  // It counts no bursts, but it rises on a healthy port, and a pod has no packet counter to hold it against.
  ["roce_adp_retrans", { kind: "timeout", steadySteps: 1 }],
]);

/** Congestion has no row: congestion control at work is a note. */
export const COUNTER_THRESHOLDS: readonly Threshold[] = [
  { name: "fatal", level: "critical", limit: ANY_RISE, source: OWN },
  { name: "flap", level: "critical", limit: ANY_RISE, source: NVSENTINEL },
  { name: "link_error", level: "warning", limit: { over: 10, per: "s" }, source: OWN },
  ...([
    ["excessive_buffer_overrun_errors", "critical", ANY_RISE],
    ["local_link_integrity_errors", "critical", ANY_RISE],
    ["symbol_error", "critical", { over: 120, per: "h" }],
    ["link_error_recovery", "warning", { over: 5, per: "min" }],
    ["port_rcv_errors", "warning", { over: 10, per: "s" }],
  ] as const).map(([name, level, limit]) => ({ name, kind: "link_error", level, limit, source: NVSENTINEL })),
  // A 400 Gb/s link that only just meets IEEE 802.3 has a few an hour.
  {
    name: "fec_uncorrectable_blocks",
    kind: "link_error",
    level: "warning",
    limit: { over: 60, per: "h" },
    source: OWN,
  },
  { name: "gave_up", level: "critical", limit: ANY_RISE, source: OWN },
  { name: "failed_connect", level: "warning", limit: ANY_RISE, source: OWN },
  { name: "loss", level: "warning", limit: LOSS, source: OWN },
  { name: "timeout", level: "warning", limit: LOSS, source: OWN },
  ...[...BURSTY_COUNTERS].map(([name, { kind }]): Threshold => ({
    name,
    kind,
    level: "warning",
    limit: BURSTY_LOSS,
    source: OWN,
  })),
  { name: "receiver_not_ready", level: "warning", limit: { over: 1, per: "s" }, source: OWN },
];
