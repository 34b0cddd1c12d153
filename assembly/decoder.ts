// The decoder's side of the ABI, which docs/abi.md describes.
import { resetFilter, wantCommands, wantDevices, wantWindow } from "./capture/filter";
import { packet } from "./capture/packet";
import { feedStream, finishStream, resetStream, streamOffset, streamTail } from "./capture/stream";
import { putTotals, resetTotals } from "./capture/totals";
import { Format, Limit, Status } from "./generated/abi";
import { putMadTotals, resetMads } from "./mad/message";
import { inputStart, outputStart } from "./memory";
import { dissectNetlink, resetNetlink } from "./netlink/datagram";
import { encodeFailedStep, encodeMessage } from "./netlink/encode";
import { nameGenericFamily } from "./netlink/generic";
import { prepareRuns } from "./netlink/runs";
import { clearOutput, outputLength } from "./output/buffer";
import { Escaping, writeEscaped } from "./output/strings";
import { beginRecord, endRecord, sink } from "./output/structure";
import { putTransportTotals, resetTransport } from "./packet/infiniband";
import { dissectPacket } from "./packet/link";

let isPrepared = false;

export function abi_version(): i32 {
  return 1;
}

export function reset(format: i32, flags: i32): void {
  if (!isPrepared) prepareRuns();
  isPrepared = true;
  sink.format = format;
  sink.flags = format == Format.Index ? flags : 0;
  sink.muted = 0;
  packet.frame = 0;
  packet.hasTime = packet.isCut = false;
  resetStream();
  resetTotals();
  resetFilter();
  resetNetlink();
  resetTransport();
  resetMads();
  clearOutput();
}

export function input_address(): usize {
  return streamTail();
}

export function input_capacity(): usize {
  return Limit.Chunk;
}

export function output_address(): usize {
  return outputStart();
}

export function output_length(): usize {
  return outputLength();
}

export function feed(size: usize): i32 {
  return feedStream(size);
}

export function finish(): i32 {
  return finishStream();
}

export function packets_read(): u64 {
  return packet.frame;
}

export function bytes_read(): u64 {
  return streamOffset();
}

export function filter_commands(size: usize): bool {
  return wantCommands(streamTail(), size);
}

export function filter_devices(size: usize): bool {
  return wantDevices(streamTail(), size);
}

export function filter_time(since: i64, sinceIsOffset: bool, until: i64, untilIsOffset: bool): void {
  wantWindow(since, sinceIsOffset, until, untilIsOffset);
}

/** Writes one record of what the capture held so far, as JSON or as an index. */
export function write_totals(format: i32): void {
  const messageFormat = sink.format;
  sink.format = format == Format.Index ? format : Format.Json;
  clearOutput();
  beginRecord(0, 0);
  putTotals();
  putTransportTotals();
  putMadTotals();
  endRecord();
  sink.format = messageFormat;
}

/** Decodes one datagram, without a container, as the next frame. */
export function decode_netlink(family: u32, size: usize): i32 {
  clearOutput();
  if (size > <usize>Limit.Record) return Status.TooLarge;
  packet.frame++;
  dissectNetlink(family, inputStart(), size);
  return Status.Finished;
}

/** Gives a family of generic netlink the name at the input, for datagrams that come without nlctrl's reply. */
export function name_generic_family(id: u32, size: usize): void {
  nameGenericFamily(id, inputStart(), size);
}

/** Decodes one packet, without a container, as the next frame. */
export function decode_packet(linkType: u32, size: usize): i32 {
  clearOutput();
  if (size > <usize>Limit.Record) return Status.TooLarge;
  packet.isCut = false;
  dissectPacket(linkType, inputStart(), size);
  return Status.Finished;
}

export function encode_netlink(size: usize, type: u32, flags: u32, seq: u32, portId: u32, bigEndian: bool): i32 {
  return encodeMessage(inputStart(), min<usize>(size, Limit.Record), type, flags, seq, portId, bigEndian);
}

export function encode_failed_step(): u32 {
  return encodeFailedStep();
}

/** Makes valid UTF-8 of any bytes, as the decoder does with the names in messages. */
export function decode_text(size: usize): void {
  clearOutput();
  writeEscaped(inputStart(), min<usize>(size, Limit.Record), Escaping.InvalidBytes);
}
