/** The counters of an Ethernet adapter that matter to RoCE, under names that do not depend on its driver. */

export interface NetdevCounterSpec {
  unit: "frames" | "microseconds" | "bytes" | "packets" | "blocks" | "bits" | "errors" | "events";
  meaning: string;
  /** There is one such counter for each priority. */
  byPriority?: true;
  /** It does not grow on a sound link. */
  isError?: true;
  /** What `ethtool -S` calls it on mlx5, bnxt and ice. `#` stands for the priority. */
  strings?: readonly string[];
}

const COUNTERS = {
  rx_pause_frames: {
    unit: "frames",
    meaning: "Pause frames received: the switch asked this port to stop sending",
    strings: ["rx_pause_ctrl_phy", "rx_pause_frames"],
  },
  tx_pause_frames: {
    unit: "frames",
    meaning: "Pause frames sent: this port asked the switch to stop sending",
    strings: ["tx_pause_ctrl_phy", "tx_pause_frames"],
  },
  rx_pause_duration: {
    unit: "microseconds",
    meaning: "Time for which the switch paused the whole link",
    strings: ["rx_global_pause_duration"],
  },
  tx_pause_duration: {
    unit: "microseconds",
    meaning: "Time for which this port paused the whole link",
    strings: ["tx_global_pause_duration"],
  },
  rx_pfc_frames: {
    unit: "frames",
    meaning: "PFC frames received: the switch asked this port to stop sending in this priority",
    byPriority: true,
    strings: ["rx_prio#_pause", "rx_pfc_ena_frames_pri#", "rx_priority_#_xoff.nic"],
  },
  tx_pfc_frames: {
    unit: "frames",
    meaning: "PFC frames sent: this port asked the switch to stop sending in this priority",
    byPriority: true,
    strings: ["tx_prio#_pause", "tx_pfc_ena_frames_pri#", "tx_priority_#_xoff.nic"],
  },
  rx_pfc_duration: {
    unit: "microseconds",
    meaning: "Time for which the switch paused this priority",
    byPriority: true,
    strings: ["rx_prio#_pause_duration", "pfc_pri#_rx_duration_us"],
  },
  tx_pfc_duration: {
    unit: "microseconds",
    meaning: "Time for which this port paused this priority",
    byPriority: true,
    strings: ["tx_prio#_pause_duration", "pfc_pri#_tx_duration_us"],
  },
  pause_storm_warnings: {
    unit: "events",
    meaning: "Times that the adapter stalled and sent pause frames for long enough to warn",
    isError: true,
    strings: ["tx_pause_storm_warning_events"],
  },
  pause_storm_errors: {
    unit: "events",
    meaning: "Times that the adapter stalled for so long that it stopped sending pause frames and dropped packets",
    isError: true,
    strings: ["tx_pause_storm_error_events"],
  },
  rx_priority_bytes: {
    unit: "bytes",
    meaning: "Bytes received in this priority, RoCE and all other traffic",
    byPriority: true,
    strings: ["rx_prio#_bytes", "rx_bytes_pri#"],
  },
  tx_priority_bytes: {
    unit: "bytes",
    meaning: "Bytes sent in this priority, RoCE and all other traffic",
    byPriority: true,
    strings: ["tx_prio#_bytes", "tx_bytes_pri#"],
  },
  rx_priority_discards: {
    unit: "packets",
    meaning: "Packets of this priority dropped because the adapter's receive buffer was full",
    byPriority: true,
    isError: true,
    strings: ["rx_prio#_discards"],
  },
  rx_discards: {
    unit: "packets",
    meaning: "Packets dropped at the physical port because the adapter's receive buffer was full",
    isError: true,
    strings: ["rx_discards_phy", "rx_stat_discard", "rx_dropped.nic"],
  },
  tx_discards: {
    unit: "packets",
    meaning: "Packets dropped at the physical port before they were sent, as while the link is down",
    isError: true,
    strings: ["tx_discards_phy", "tx_stat_discard", "tx_dropped_link_down.nic"],
  },
  rx_crc_errors: {
    unit: "errors",
    meaning: "Frames received with a bad checksum: suspect the cable or a transceiver",
    isError: true,
    strings: ["rx_crc_errors_phy", "rx_fcs_err_frames", "rx_crc_errors.nic"],
  },
  rx_symbol_errors: {
    unit: "errors",
    meaning: "Frames received with an invalid symbol: suspect the cable or a transceiver",
    isError: true,
    strings: ["rx_symbol_err_phy", "illegal_bytes.nic"],
  },
  fec_corrected_blocks: {
    unit: "blocks",
    meaning: "Blocks that forward error correction repaired, as it does all the time on a sound fast link",
  },
  fec_corrected_bits: {
    unit: "bits",
    meaning: "Bits that forward error correction repaired, as it does all the time on a sound fast link",
    strings: ["rx_corrected_bits_phy", "rx_corrected_bits"],
  },
  fec_uncorrectable_blocks: {
    unit: "blocks",
    meaning: "Blocks with more bit errors than forward error correction can repair: their frames are lost",
    isError: true,
  },
} as const;

export type NetdevCounterName = keyof typeof COUNTERS;

export const NETDEV_COUNTERS: Readonly<Record<NetdevCounterName, NetdevCounterSpec>> = COUNTERS;
