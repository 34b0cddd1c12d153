// Tells a PSN that is used again for other data from a retransmission.
import type { PacketRecord } from "../../../protocol/core/packet-record.ts";
import { RecordFlag } from "../../../protocol/schema/packet-record.ts";
import { operationOf } from "../../../protocol/schema/transport.ts";
import { NOT_FOUND, type RecentPackets } from "./recent-packets.ts";

function opcodesWhere(test: (verb: string) => boolean): Uint8Array {
  return Uint8Array.from({ length: 256 }, (_, opcode) => {
    const verb = operationOf(opcode)?.verb;
    return Number(verb !== undefined && test(verb));
  });
}

export const REQUEST_OPCODES: Uint8Array = opcodesWhere((verb) => verb !== "acknowledge" && verb !== "read_response");
const READ_RESPONSE_OPCODES = opcodesWhere((verb) => verb === "read_response");

/** A repeated read may ask for only a part of the first one. Addresses are compared in their lower 32 bits. */
function isPartOfRead(recent: RecentPackets, slot: number, packet: PacketRecord): boolean {
  const offset = packet.address - recent.address[slot] | 0;
  return offset >= 0 && offset + packet.length <= recent.length[slot];
}

function differs(recent: RecentPackets, slot: number, packet: PacketRecord): boolean {
  if (recent.opcode[slot] !== packet.opcode || recent.payload[slot] !== packet.payload) return true;
  if (recent.isCut[slot] || packet.has(RecordFlag.HeadersCut)) return false;
  if (packet.operation!.verb !== "read") return recent.content[slot] !== packet.content;
  return recent.address[slot] !== packet.address && !isPartOfRead(recent, slot, packet);
}

/**
 * The recent packet that used this request's PSN for something else, or `NOT_FOUND`. Only headers are compared: a
 * payload is read from the application's memory each time, and may change.
 */
export function findOtherUse(recent: RecentPackets, flow: number, packet: PacketRecord): number {
  const request = recent.find(flow, packet.psn, REQUEST_OPCODES);
  if (request !== NOT_FOUND) return differs(recent, request, packet) ? request : NOT_FOUND;
  const { verb } = packet.operation!;
  // A flush and an atomic write are answered like a read.
  return verb === "send" || verb === "write" ? recent.find(flow, packet.psn, READ_RESPONSE_OPCODES) : NOT_FOUND;
}
