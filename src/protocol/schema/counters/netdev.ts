// How the counters of a port's netdev fit among its others. netdev-counters.ts has their names and meanings.
import type { NetdevCounterName, NetdevCounterSpec } from "../netdev-counters.ts";
import type { Category, CounterDefinition, Unit } from "./types.ts";

export const CARRIER_DOWN_COUNT: CounterDefinition = ["flap", "events", "Times the netdev lost its carrier", 32];

export const NETDEV_CATEGORIES: Readonly<Record<NetdevCounterName, Category>> = {
  rx_pause_frames: "congestion",
  tx_pause_frames: "congestion",
  rx_pause_duration: "congestion",
  tx_pause_duration: "congestion",
  rx_pfc_frames: "congestion",
  tx_pfc_frames: "congestion",
  rx_pfc_duration: "congestion",
  tx_pfc_duration: "congestion",
  pause_storm_warnings: "error",
  pause_storm_errors: "error",
  rx_priority_bytes: "traffic",
  tx_priority_bytes: "traffic",
  rx_priority_discards: "loss",
  rx_discards: "loss",
  tx_discards: "loss",
  rx_crc_errors: "link_error",
  rx_symbol_errors: "link_error",
  fec_corrected_blocks: "other",
  fec_corrected_bits: "other",
  fec_uncorrectable_blocks: "link_error",
};

export const NETDEV_UNITS: Readonly<Record<NetdevCounterSpec["unit"], Unit>> = {
  frames: "packets",
  packets: "packets",
  microseconds: "microseconds",
  bytes: "bytes",
  blocks: "blocks",
  bits: "bits",
  errors: "events",
  events: "events",
};
