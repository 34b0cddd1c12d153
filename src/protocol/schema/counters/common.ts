// What several drivers count, each under a name of its own.
import type { Row } from "./types.ts";

export const BYTES_SENT: Row = ["traffic", "bytes", "Bytes sent"];
export const BYTES_RECEIVED: Row = ["traffic", "bytes", "Bytes received"];
export const PACKETS_SENT: Row = ["traffic", "packets", "Packets sent"];
export const PACKETS_RECEIVED: Row = ["traffic", "packets", "Packets received"];
export const SENDS_SENT: Row = ["traffic", "messages", "Send requests sent"];
export const SENDS_RECEIVED: Row = ["traffic", "messages", "Send requests received"];
export const WRITES_SENT: Row = ["traffic", "messages", "RDMA write requests sent"];
export const WRITES_RECEIVED: Row = ["traffic", "messages", "RDMA write requests received"];
export const READS_SENT: Row = ["traffic", "messages", "RDMA read requests sent"];
export const READS_RECEIVED: Row = ["traffic", "messages", "RDMA read requests received"];
export const ATOMICS_SENT: Row = ["traffic", "messages", "Atomic requests sent"];
export const ATOMICS_RECEIVED: Row = ["traffic", "messages", "Atomic requests received"];

export const OUT_OF_SEQUENCE: Row = [
  "loss",
  "packets",
  "Packets received out of sequence: earlier ones were lost or late",
];
export const SEQUENCE_NAK: Row = ["loss", "packets", "NAKs received because the peer missed a packet"];
export const IMPLIED_NAK: Row = ["loss", "events", "Read or atomic responses that a later answer showed to be lost"];
export const DUPLICATE_REQUEST: Row = [
  "loss",
  "packets",
  "Requests received twice: the peer missed the acknowledgement",
];
export const ACK_TIMEOUT: Row = [
  "timeout",
  "events",
  "Times no acknowledgement came in time, so packets were sent again",
];
export const RNR_SENT: Row = [
  "receiver_not_ready",
  "packets",
  "Requests turned away because no receive buffer was posted here",
];
export const RNR_RECEIVED: Row = [
  "receiver_not_ready",
  "packets",
  "RNR NAKs received: the peer had no receive buffer posted",
];
export const RETRIES_EXCEEDED: Row = ["gave_up", "events", "Times a QP ran out of retries and failed"];
export const RNR_RETRIES_EXCEEDED: Row = [
  "gave_up",
  "events",
  "Times a QP failed because its peer stayed without receive buffers",
];
export const BAD_CRC: Row = ["link_error", "packets", "Packets received with a bad CRC"];

export const ECN_MARKED: Row = ["congestion", "packets", "Packets received that a congested switch had marked"];
export const CNP_SENT: Row = ["congestion", "packets", "Congestion notices sent, asking a peer to slow down"];
export const CNP_HANDLED: Row = ["congestion", "packets", "Congestion notices received, which slow this sender"];
export const CNP_IGNORED: Row = ["congestion", "packets", "Congestion notices ignored; is congestion control off?"];

export const REQUEST_FAILED: Row = ["error", "events", "Work requests sent that completed with an error"];
export const RECEIVE_FAILED: Row = ["error", "events", "Receives that completed with an error"];
export const REQUEST_FLUSHED: Row = ["other", "events", "Work requests flushed from a QP that failed or was closed"];
export const RECEIVE_FLUSHED: Row = ["other", "events", "Receives flushed from a QP that failed or was closed"];
export const PEER_SAW_INVALID: Row = ["error", "events", "Requests that the peer found invalid"];
export const PEER_REFUSED_ACCESS: Row = [
  "error",
  "events",
  "Requests that the peer refused: a wrong key, range or permission",
];
export const PEER_FAILED: Row = ["error", "events", "Requests that the peer could not carry out"];
export const REFUSED_ACCESS: Row = ["error", "events", "Requests refused here: a wrong key, range or permission"];
export const RECEIVE_TOO_LONG: Row = ["error", "events", "Messages that did not fit the receive buffer"];
export const BAD_RESPONSE: Row = ["error", "events", "Responses that did not match the request"];
export const SEND_PROTECTION: Row = ["error", "events", "Work requests that named local memory they may not use"];
export const SEND_QP_ERROR: Row = ["error", "events", "Work requests that were inconsistent with their QP"];
export const RECEIVE_QP_ERROR: Row = ["error", "events", "Receives that were inconsistent with their QP"];
export const BAD_RECEIVE: Row = ["error", "events", "Malformed receive work requests"];

export const error = (meaning: string): Row => ["error", "events", meaning];
export const event = (meaning: string): Row => ["other", "events", meaning];
export const gauge = (meaning: string): Row => ["other", "level", meaning];
export const drops = (meaning: string): Row => ["loss", "packets", meaning];
export const packets = (meaning: string): Row => ["traffic", "packets", meaning];
export const bytes = (meaning: string): Row => ["traffic", "bytes", meaning];
export const messages = (meaning: string): Row => ["traffic", "messages", meaning];
export const withBits = (bits: number, [category, unit, meaning]: Row): Row => [category, unit, meaning, bits];
