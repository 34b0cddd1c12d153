// Builds RoCE v2 packets and their captures byte by byte, from the specification and without the tables under test.
import { big, fromHex, join, little } from "./wire.ts";

export const Op = {
  sendFirst: 0x00,
  sendMiddle: 0x01,
  sendLast: 0x02,
  sendOnly: 0x04,
  writeFirst: 0x06,
  writeMiddle: 0x07,
  writeLast: 0x08,
  writeOnly: 0x0a,
  read: 0x0c,
  readFirst: 0x0d,
  readMiddle: 0x0e,
  readLast: 0x0f,
  readOnly: 0x10,
  ack: 0x11,
  atomicAck: 0x12,
  fetchAdd: 0x14,
  /** These are added to an operation. */
  uc: 0x20,
  dc: 0x40,
  ud: 0x60,
  xrc: 0xa0,
  cnp: 0x81,
};

export const Syndrome = { ack: 0x1f, notReady: 0x2e, sequence: 0x60, invalid: 0x61, access: 0x62, operation: 0x63 };

const WITH_RETH = [0x06, 0x0a, 0x0b, 0x0c];
const WITH_AETH = [0x0d, 0x0f, 0x10, 0x11, 0x12];
const WITH_FOUR_BYTES = [0x03, 0x05, 0x09, 0x0b, 0x16, 0x17];

const u16 = (value) => [value >> 8 & 255, value & 255];
const u24 = (value) => [value >> 16 & 255, ...u16(value)];
const u32 = (value) => [value >>> 24, ...u24(value)];
const addressOf = (host) => [10, ...u24(host)];

function extensionsOf({ opcode, address = 0x1000, length = 0, syndrome = Syndrome.ack, msn = 0, sourceQp = 0 }) {
  if (opcode === Op.cnp) return new Array(16).fill(0);
  const service = opcode & 0xe0, operation = opcode & 31;
  const remote = [...u32(0x7f00), ...u32(address), ...u32(0x1234)];
  return [
    ...service === Op.ud ? [...u32(0x11111111), ...u32(sourceQp)] : [],
    ...service === Op.xrc && (operation < Op.readFirst || operation > Op.atomicAck) ? u32(77) : [],
    ...WITH_RETH.includes(operation) ? [...remote, ...u32(length)] : [],
    ...operation === 0x13 || operation === 0x14 ? [...remote, ...u32(0), ...u32(5), ...u32(0), ...u32(6)] : [],
    ...WITH_AETH.includes(operation) ? [syndrome, ...u24(msn)] : [],
    ...operation === Op.atomicAck ? [...u32(0), ...u32(9)] : [],
    ...WITH_FOUR_BYTES.includes(operation) ? u32(0xcafe) : [],
  ];
}

/** Host N has the address 10.0.0.N. */
export function ipv4({ from = 1, to = 2, ipId = 0, dscp = 0, marked = false, ttl = 64 }, protocol, body) {
  const header = [0x45, dscp << 2 | (marked ? 3 : 2), ...u16(20 + body.length), ...u16(ipId), 0x40, 0, ttl, protocol];
  return join(Uint8Array.from([...header, 0, 0, ...addressOf(from), ...addressOf(to)]), body);
}

export function udp(sourcePort, port, body) {
  return join(Uint8Array.from([...u16(sourcePort), ...u16(port), ...u16(8 + body.length), 0, 0]), body);
}

export function ethernet(body, { vlan, type = 0x0800 } = {}) {
  const tag = vlan === undefined ? [] : [0x81, 0, ...u16(vlan)];
  return join(Uint8Array.from([2, 0, 0, 0, 0, 2, 2, 0, 0, 0, 0, 1, ...tag, ...u16(type)]), body);
}

export function roceIp(packet) {
  const { opcode, qp, psn = 0, payload = 0, asks = false, port = 50000 } = packet;
  const pad = -payload & 3;
  const headers = [opcode, pad << 4, 255, 255, 0, ...u24(qp), asks ? 0x80 : 0, ...u24(psn), ...extensionsOf(packet)];
  return ipv4(packet, 17, udp(port, 4791, join(Uint8Array.from(headers), new Uint8Array(payload + pad + 4))));
}

export const roceFrame = (packet) => ethernet(roceIp(packet), packet);

/** Without a priority, a pause of the whole link. */
export function pauseFrame(priority, quanta = 0xffff) {
  const times = Array.from({ length: 8 }, (_, each) => big.u16(each === priority ? quanta : 0));
  const body = priority === undefined
    ? join(big.u16(1), big.u16(quanta))
    : join(big.u16(0x101), big.u16(1 << priority), times);
  return ethernet(join(body, new Uint8Array(46 - body.length)), { type: 0x8808 });
}

/** A router's "fragmentation needed", which quotes so many bytes of the packet. */
export function tooBigFrame(packet, mtu, quoted = 128) {
  const icmp = join(3, 4, big.u32(0), big.u16(mtu), roceIp(packet).slice(0, quoted));
  return ethernet(ipv4({ from: 254, to: packet.from }, 1, icmp));
}

const overGre = (header, inner) => ethernet(ipv4({ from: 201, to: 202 }, 47, join(fromHex(header), inner)));

/** Each wraps an Ethernet frame. */
export const TUNNELS = {
  "ERSPAN I": (frame) => overGre("0000 88be", frame),
  "ERSPAN II": (frame) => overGre("1000 88be 00000001 1000 0001 00000000", frame),
  "ERSPAN III": (frame) => overGre("1000 22eb 00000001 2000 0001 00000000 0000 0000", frame),
  "ERSPAN III with a subheader": (frame) => overGre("0000 22eb 2000 0001 00000000 0000 0001 0c000000 00000000", frame),
  "a Spectrum switch's mirror": (frame) => overGre(`0000 8949 ${"00".repeat(22)}`, frame),
  "GRE": (frame) => overGre("0000 0800", frame.slice(14)),
  "GRE with a checksum and a key": (frame) => overGre("a000 6558 00000000 00000007", frame),
  "VXLAN": (frame) =>
    ethernet(ipv4({ from: 201, to: 202 }, 17, udp(5, 4789, join(fromHex("08000000 00002a00"), frame)))),
};

/** A pcap. A packet has its members, or a whole `frame`. `time` is in microseconds, by default 100 after the last. */
export function captureOf(packets, { snap = Infinity, wrap = (frame) => frame } = {}) {
  let time = 0;
  const records = packets.map((packet) => {
    time = packet.time ?? time + 100;
    const frame = wrap(packet.frame ?? roceFrame(packet));
    const seconds = 1_700_000_000 + Math.floor(time / 1e6);
    const header = Uint32Array.of(seconds, time % 1e6, Math.min(snap, frame.length), frame.length);
    return [new Uint8Array(header.buffer), frame.subarray(0, snap)];
  });
  return join(little.pcapHeader(1), records.flat());
}
