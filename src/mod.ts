/**
 * Decodes and encodes Linux's RDMA netlink messages and InfiniBand MADs, in any JavaScript runtime.
 *
 * @module
 */
export type { CaptureInput } from "./capture/chunks.ts";
export { decodeCapture, type DecodeOptions } from "./capture/read.ts";
export { decodeNetlink } from "./core/netlink.ts";
export { type ErrorCode, RdmamonError } from "./errors.ts";
export type { NldevAttributes, NldevCommand } from "./generated/nldev.ts";
export type { Message, MessageFault, NetlinkMessage, NldevMessage } from "./messages.ts";
export { encodeNetlink, type NldevRequest } from "./nldev/encode.ts";
export type { DriverField, RawAttribute, SocketAddress } from "./nldev/values.ts";
