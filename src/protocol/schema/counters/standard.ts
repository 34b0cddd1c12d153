// The counters that the kernel names itself: the performance management agent's, and the connection manager's.
import { incoming } from "./common.ts";
import type { Category, CounterDefinition, Direction } from "./types.ts";

/** ports/N/counters. Data and packets are listed at 32 bits, and have 64 on a port with extended counters. */
export const PMA_ROWS: Readonly<Record<string, CounterDefinition>> = {
  symbol_error: ["link_error", "events", "Minor errors on a physical lane; often a dirty or failing cable", 16],
  link_error_recovery: ["link_error", "events", "Times the link retrained and recovered without going down", 8],
  link_downed: ["flap", "events", "Times the link went down", 8],
  port_rcv_errors: ["link_error", "packets", "Packets received with an error, such as a bad CRC or length", 16],
  port_rcv_remote_physical_errors: ["link_error", "packets", "Packets that an earlier hop had marked as bad", 16],
  port_rcv_switch_relay_errors: ["error", "packets", "Packets received that could not be forwarded", 16],
  port_xmit_discards: ["loss", "packets", "Outgoing packets dropped because the port was down or congested", 16],
  port_rcv_discards: incoming(["loss", "packets", "Incoming packets dropped", 16]),
  port_xmit_constraint_errors: ["error", "packets", "Packets not sent because of a partition or raw-packet filter", 8],
  port_rcv_constraint_errors: ["error", "packets", "Packets refused because of a partition or raw-packet filter", 8],
  local_link_integrity_errors: ["link_error", "events", "Times physical errors passed the port's threshold", 4],
  excessive_buffer_overrun_errors: ["link_error", "events", "Times the receive buffer kept overrunning", 4],
  VL15_dropped: ["other", "packets", "Subnet management packets dropped for lack of buffers", 16],
  QP1_dropped: ["other", "packets", "General management packets dropped for lack of buffers", 16],
  port_xmit_data: ["traffic", "words", "Data sent, in words of four bytes", 32],
  port_rcv_data: ["traffic", "words", "Data received, in words of four bytes", 32],
  port_xmit_packets: ["traffic", "packets", "Packets sent", 32],
  port_rcv_packets: ["traffic", "packets", "Packets received", 32],
  port_xmit_wait: ["congestion", "ticks", "Ticks in which the port had data but could not send it", 32],
  unicast_xmit_packets: ["traffic", "packets", "Unicast packets sent", 64],
  unicast_rcv_packets: ["traffic", "packets", "Unicast packets received", 64],
  multicast_xmit_packets: ["traffic", "packets", "Multicast packets sent", 64],
  multicast_rcv_packets: ["traffic", "packets", "Multicast packets received", 64],
};

export const PMA_TRAFFIC: Readonly<Record<Direction, string>> = {
  transmit_bytes: "port_xmit_data",
  receive_bytes: "port_rcv_data",
  transmit_packets: "port_xmit_packets",
  receive_packets: "port_rcv_packets",
};

/** ports/N/counters_ext, which vendors' kernels add: each file is the 64-bit form of a PMA counter. */
export const EXTENDED_FILES: Readonly<Record<string, string>> = {
  port_xmit_data_64: "port_xmit_data",
  port_rcv_data_64: "port_rcv_data",
  port_xmit_packets_64: "port_xmit_packets",
  port_rcv_packets_64: "port_rcv_packets",
  port_unicast_xmit_packets: "unicast_xmit_packets",
  port_unicast_rcv_packets: "unicast_rcv_packets",
  port_multicast_xmit_packets: "multicast_xmit_packets",
  port_multicast_rcv_packets: "multicast_rcv_packets",
};

/** The PMA counter behind each field of PortCounters and PortCountersExtended, by perfquery's name. */
export const PERFQUERY_FIELDS: Readonly<Record<string, string>> = {
  SymbolErrorCounter: "symbol_error",
  LinkErrorRecoveryCounter: "link_error_recovery",
  LinkDownedCounter: "link_downed",
  PortRcvErrors: "port_rcv_errors",
  PortRcvRemotePhysicalErrors: "port_rcv_remote_physical_errors",
  PortRcvSwitchRelayErrors: "port_rcv_switch_relay_errors",
  PortXmitDiscards: "port_xmit_discards",
  PortXmitConstraintErrors: "port_xmit_constraint_errors",
  PortRcvConstraintErrors: "port_rcv_constraint_errors",
  LocalLinkIntegrityErrors: "local_link_integrity_errors",
  ExcessiveBufferOverrunErrors: "excessive_buffer_overrun_errors",
  QP1Dropped: "QP1_dropped",
  VL15Dropped: "VL15_dropped",
  PortXmitData: "port_xmit_data",
  PortRcvData: "port_rcv_data",
  PortXmitPkts: "port_xmit_packets",
  PortRcvPkts: "port_rcv_packets",
  PortXmitWait: "port_xmit_wait",
  PortUnicastXmitPkts: "unicast_xmit_packets",
  PortUnicastRcvPkts: "unicast_rcv_packets",
  PortMulticastXmitPkts: "multicast_xmit_packets",
  PortMulticastRcvPkts: "multicast_rcv_packets",
};

const CM_MESSAGES: Readonly<Record<string, string>> = {
  req: "Connect requests",
  mra: "Requests for more time",
  rej: "Rejections",
  rep: "Replies to a connect",
  rtu: "Ready-to-use messages",
  dreq: "Disconnect requests",
  drep: "Replies to a disconnect",
  sidr_req: "Service look-ups",
  sidr_rep: "Replies to a service look-up",
  lap: "Alternate path requests",
  apr: "Replies to an alternate path request",
};

const CM_FOLDERS: Readonly<Record<string, string>> = {
  cm_tx_msgs: "sent",
  cm_tx_retries: "retransmitted after a timeout",
  cm_rx_msgs: "received",
  cm_rx_duplicates: "received twice",
};

const CM_FAULTS: Readonly<Record<string, readonly [Category, string]>> = {
  "cm_rx_msgs/rej": ["failed_connect", "Connects that the peer rejected; most often nothing listens there"],
  "cm_tx_msgs/rej": ["failed_connect", "Connects that this host rejected or gave up on"],
  "cm_tx_retries/req": ["failed_connect", "Connect requests retransmitted because nothing answered"],
};

/** ports/N/cm_*, by folder and file. */
export const CM_ROWS: Readonly<Record<string, CounterDefinition>> = Object.fromEntries(
  Object.entries(CM_FOLDERS).flatMap(([folder, action]) =>
    Object.entries(CM_MESSAGES).map(([file, messages]) => {
      const [category, meaning] = CM_FAULTS[`${folder}/${file}`] ?? ["other", `${messages} ${action}`];
      return [`${folder}/${file}`, [category, "messages", meaning]];
    })
  ),
);
