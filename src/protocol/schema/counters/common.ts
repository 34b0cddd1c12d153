// What several drivers count, each under a name of its own.
import type { CounterDefinition, CounterTraits } from "./types.ts";

export const error = (meaning: string): CounterDefinition => ["error", "events", meaning];
export const event = (meaning: string): CounterDefinition => ["other", "events", meaning];
export const gauge = (meaning: string): CounterDefinition => ["other", "level", meaning];
export const drops = (meaning: string): CounterDefinition => ["loss", "packets", meaning];
export const packets = (meaning: string): CounterDefinition => ["traffic", "packets", meaning];
export const bytes = (meaning: string): CounterDefinition => ["traffic", "bytes", meaning];
export const messages = (meaning: string): CounterDefinition => ["traffic", "messages", meaning];
export const fatal = (meaning: string): CounterDefinition => ["fatal", "events", meaning];

export function withBits(bits: number, [category, unit, meaning, , traits]: CounterDefinition): CounterDefinition {
  return [category, unit, meaning, bits, traits];
}

function withTraits(
  added: CounterTraits,
  [category, unit, meaning, bits, traits]: CounterDefinition,
): CounterDefinition {
  return [category, unit, meaning, bits, { ...traits, ...added }];
}

/** Marks a counter as being about packets or requests that came in. */
export function incoming(definition: CounterDefinition): CounterDefinition {
  return withTraits({ side: "receiver" }, definition);
}

export function withFault(fault: CounterTraits["fault"], definition: CounterDefinition): CounterDefinition {
  return withTraits({ fault }, definition);
}

export const BYTES_SENT: CounterDefinition = ["traffic", "bytes", "Bytes sent"];
export const BYTES_RECEIVED: CounterDefinition = ["traffic", "bytes", "Bytes received"];
export const PACKETS_SENT: CounterDefinition = ["traffic", "packets", "Packets sent"];
export const PACKETS_RECEIVED: CounterDefinition = ["traffic", "packets", "Packets received"];
export const SENDS_SENT: CounterDefinition = ["traffic", "messages", "Send requests sent"];
export const SENDS_RECEIVED: CounterDefinition = ["traffic", "messages", "Send requests received"];
export const WRITES_SENT: CounterDefinition = ["traffic", "messages", "RDMA write requests sent"];
export const WRITES_RECEIVED: CounterDefinition = ["traffic", "messages", "RDMA write requests received"];
export const READS_SENT: CounterDefinition = ["traffic", "messages", "RDMA read requests sent"];
export const READS_RECEIVED: CounterDefinition = ["traffic", "messages", "RDMA read requests received"];
export const ATOMICS_SENT: CounterDefinition = ["traffic", "messages", "Atomic requests sent"];
export const ATOMICS_RECEIVED: CounterDefinition = ["traffic", "messages", "Atomic requests received"];

export const OUT_OF_SEQUENCE: CounterDefinition = incoming([
  "loss",
  "packets",
  "Packets received out of sequence: earlier ones were lost or late",
]);
export const SEQUENCE_NAK: CounterDefinition = ["loss", "packets", "NAKs received because the peer missed a packet"];
export const IMPLIED_NAK: CounterDefinition = [
  "loss",
  "events",
  "Read or atomic responses that a later answer showed to be lost",
];
export const DUPLICATE_REQUEST: CounterDefinition = incoming([
  "loss",
  "packets",
  "Requests received twice: the peer missed the acknowledgement",
]);
export const ACK_TIMEOUT: CounterDefinition = [
  "timeout",
  "events",
  "ACK timeouts, after each of which packets were retransmitted",
];
export const RNR_SENT: CounterDefinition = incoming([
  "receiver_not_ready",
  "packets",
  "Requests refused because no receive buffer was posted here",
]);
export const RNR_RECEIVED: CounterDefinition = [
  "receiver_not_ready",
  "packets",
  "RNR NAKs received: the peer had no receive buffer posted",
];
export const RETRIES_EXCEEDED: CounterDefinition = ["gave_up", "events", "Times a QP ran out of retries and failed"];
export const RNR_RETRIES_EXCEEDED: CounterDefinition = [
  "gave_up",
  "events",
  "Times a QP failed because its peer stayed without receive buffers",
];
export const BAD_CRC: CounterDefinition = incoming(["link_error", "packets", "Packets received with a bad CRC"]);

export const ECN_MARKED: CounterDefinition = incoming([
  "congestion",
  "packets",
  "Packets received that a congested switch had marked",
]);
export const CNP_SENT: CounterDefinition = incoming([
  "congestion",
  "packets",
  "Congestion notices sent, asking a peer to slow down",
]);
export const CNP_HANDLED: CounterDefinition = [
  "congestion",
  "packets",
  "Congestion notices received, which slow this sender",
];
export const CNP_IGNORED: CounterDefinition = [
  "congestion",
  "packets",
  "Congestion notices ignored; is congestion control off?",
];

export const REQUEST_FAILED: CounterDefinition = withFault("completion", [
  "error",
  "events",
  "Work requests sent that completed with an error",
]);
export const RECEIVE_FAILED: CounterDefinition = incoming(
  withFault("completion", ["error", "events", "Receives that completed with an error"]),
);
export const REQUEST_FLUSHED: CounterDefinition = [
  "other",
  "events",
  "Work requests flushed from a QP that failed or was closed",
];
export const RECEIVE_FLUSHED: CounterDefinition = [
  "other",
  "events",
  "Receives flushed from a QP that failed or was closed",
];
export const PEER_SAW_INVALID: CounterDefinition = withFault("length", [
  "error",
  "events",
  "Requests that the peer found invalid: too long for its buffer, or the MTUs differ",
]);
export const PEER_REFUSED_ACCESS: CounterDefinition = withFault("access", [
  "error",
  "events",
  "Requests that the peer refused: a wrong key, range or permission",
]);
export const PEER_FAILED: CounterDefinition = ["error", "events", "Requests that the peer could not carry out"];
export const REFUSED_ACCESS: CounterDefinition = incoming(withFault("access", [
  "error",
  "events",
  "Requests refused here: a wrong key, range or permission",
]));
export const RECEIVE_TOO_LONG: CounterDefinition = incoming(
  withFault("length", [
    "error",
    "events",
    "Messages received with a wrong length: the receive buffer is too small, or the MTUs differ",
  ]),
);
export const BAD_RESPONSE: CounterDefinition = ["error", "events", "Responses that did not match the request"];
export const SEND_PROTECTION: CounterDefinition = withFault("access", [
  "error",
  "events",
  "Work requests that named local memory they may not use",
]);
export const SEND_QP_ERROR: CounterDefinition = [
  "error",
  "events",
  "Work requests that were inconsistent with their QP",
];
export const RECEIVE_QP_ERROR: CounterDefinition = incoming([
  "error",
  "events",
  "Receives that were inconsistent with their QP",
]);
export const BAD_RECEIVE: CounterDefinition = incoming(["error", "events", "Malformed receive work requests"]);
