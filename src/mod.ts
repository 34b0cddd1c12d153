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
} from "./protocol/core/counters.ts";
export { decodeMad } from "./protocol/core/mad.ts";
export { decodeGenericNetlink, decodeNetlink } from "./protocol/core/netlink.ts";
export { type ErrorCode, RdmamonError } from "./base/errors.ts";
export type { MadFields } from "./protocol/generated/mad.ts";
export type { NldevAttributes, NldevCommand } from "./protocol/generated/nldev.ts";
export { answerPerfMgt, type PortTotals } from "./protocol/mad/agent.ts";
export { encodeMad, type MadInit } from "./protocol/mad/encode.ts";
export type { MadMessage, Message, MessageFault, NetlinkMessage, NldevMessage } from "./protocol/messages.ts";
export { encodeNetworkMessage, type NetworkRequest } from "./protocol/netlink/encode-network.ts";
export {
  asNetworkMessage,
  type NetlinkFields,
  type NetlinkValue,
  type NetworkMessage,
} from "./protocol/network-message.ts";
export { encodeNetlink, type NldevRequest } from "./protocol/nldev/encode.ts";
export type { DriverField, RawAttribute, SocketAddress } from "./protocol/schema/values.ts";
export type { Device, Reading, ResourceKind, ResourceQuery } from "./sources/source.ts";
export type { RdmaState } from "./sources/state.ts";
export { type CaptureState, readState } from "./sources/replay/read-state.ts";
