/**
 * Decodes and encodes Linux's RDMA netlink messages and InfiniBand MADs, in any JavaScript runtime.
 *
 * @module
 */
export type { CaptureInput } from "./capture/chunks.ts";
export { decodeCapture, type DecodeOptions } from "./capture/read.ts";
export {
  clampCounter,
  type CounterDelta,
  counterDelta,
  type CounterKind,
  counterRate,
  type CounterShape,
  saturatingAdd,
  wordsToBytes,
} from "./core/counters.ts";
export { decodeMad } from "./core/mad.ts";
export { decodeNetlink } from "./core/netlink.ts";
export { type ErrorCode, RdmamonError } from "./errors.ts";
export type { MadFields } from "./generated/mad.ts";
export type { NldevAttributes, NldevCommand } from "./generated/nldev.ts";
export { answerPerfMgt, type PortTotals } from "./mad/agent.ts";
export { encodeMad, type MadInit } from "./mad/encode.ts";
export type { MadMessage, Message, MessageFault, NetlinkMessage, NldevMessage } from "./messages.ts";
export { encodeNetlink, type NldevRequest } from "./nldev/encode.ts";
export type { DriverField, RawAttribute, SocketAddress } from "./nldev/values.ts";
export type { Device, Reading, ResourceKind, ResourceQuery } from "./source/source.ts";
export { type CaptureState, type RdmaState, readState } from "./state.ts";
