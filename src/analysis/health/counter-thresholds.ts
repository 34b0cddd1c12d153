// When the growth of a counter is a warning, and when it is critical.
import { ANY_RISE, NVSENTINEL, OWN, type Threshold } from "./thresholds.ts";

export const COUNTER_THRESHOLDS: readonly Threshold[] = [
  { name: "flap", level: "critical", limit: ANY_RISE, source: NVSENTINEL },
  { name: "link_error", level: "warning", limit: { over: 10, per: "s" }, source: OWN },
  {
    name: "excessive_buffer_overrun_errors",
    kind: "link_error",
    level: "critical",
    limit: ANY_RISE,
    source: NVSENTINEL,
  },
  { name: "local_link_integrity_errors", kind: "link_error", level: "critical", limit: ANY_RISE, source: NVSENTINEL },
  { name: "symbol_error", kind: "link_error", level: "critical", limit: { over: 120, per: "h" }, source: NVSENTINEL },
  {
    name: "link_error_recovery",
    kind: "link_error",
    level: "warning",
    limit: { over: 5, per: "min" },
    source: NVSENTINEL,
  },
  { name: "port_rcv_errors", kind: "link_error", level: "warning", limit: { over: 10, per: "s" }, source: NVSENTINEL },
  { name: "gave_up", level: "critical", limit: ANY_RISE, source: OWN },
  { name: "failed_connect", level: "warning", limit: ANY_RISE, source: OWN },
  { name: "loss", level: "warning", limit: { over: 1, per: "s" }, source: OWN },
  { name: "port_xmit_discards", kind: "loss", level: "warning", limit: { over: 100, per: "s" }, source: NVSENTINEL },
  { name: "timeout", level: "warning", limit: { over: 1, per: "s" }, source: OWN },
  {
    name: "local_ack_timeout_err",
    kind: "timeout",
    level: "warning",
    limit: { over: 1, per: "s" },
    source: NVSENTINEL,
  },
  // These two count every packet that is sent again, not each time-out.
  { name: "retrans_pkts", kind: "timeout", level: "warning", limit: { over: 100, per: "s" }, source: OWN },
  { name: "RetransSegs", kind: "timeout", level: "warning", limit: { over: 100, per: "s" }, source: OWN },
  { name: "receiver_not_ready", level: "warning", limit: { over: 1, per: "s" }, source: OWN },
  // Congestion control at work is normal under load.
  { name: "congestion", level: "warning", limit: { over: 1000, per: "s" }, source: OWN },
  { name: "port_xmit_wait", kind: "congestion", level: "warning", limit: { over: 1e6, per: "s" }, source: OWN },
];
