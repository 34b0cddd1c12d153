// Builds MADs and the packets around them byte by byte, without the encoder under test.
import { big, fromHex, join, little } from "./wire.ts";

const { u16, u32, u64 } = big;
const zeros = (length) => new Uint8Array(length);

/** `at` maps offsets in the MAD to the bytes there. */
export function mad({ madClass = 4, method = 1, status = 0, tid = 7, attribute = 0x12, version = 1, at = {} } = {}) {
  const bytes = join(version, madClass, 1, method, u16(status), u16(0), u64(tid), u16(attribute), zeros(238));
  for (const [offset, part] of Object.entries(at)) bytes.set(join(part), Number(offset));
  return bytes;
}

export function transport(opcode, payload, { qp = 17, psn = 0, flags = 0 } = {}) {
  return join(opcode, 0, u16(0xffff), u32(flags << 24 | qp), u32(psn), payload, fromHex("c1c2c3c4"));
}

export function datagram(payload, { qp = 1, qkey = 0x80010000, psn = 0 } = {}) {
  return transport(0x64, join(u32(qkey), u32(1), payload), { qp, psn });
}

export const udp = (payload, port = 4791) => join(u16(49152), u16(port), u16(8 + payload.length), u16(0), payload);

/** Between 192.0.2.`from` and 192.0.2.`to`. */
export function ipv4(payload, { from = 1, to = 2, ecn = 0, fragment = 0, options = [], protocol = 17 } = {}) {
  const size = 20 + options.length;
  const start = join(0x40 | size / 4, ecn, u16(size + payload.length), u16(0), u16(fragment), 64, protocol, u16(0));
  return join(start, [192, 0, 2, from], [192, 0, 2, to], options, payload);
}

/** Between fd00::`from` and fd00::`to`. With `next` 0x1b it is InfiniBand's global header. */
export function ipv6(payload, { from = 1, to = 2, ecn = 0, next = 17 } = {}) {
  const address = (host) => join(0xfd, zeros(14), host);
  return join(0x60, ecn << 4, u16(0), u16(payload.length), next, 64, address(from), address(to), payload);
}

export const ethernet = (type, payload) => join(zeros(12), u16(type), payload);
export const vlan = (id, type, payload) => join(u16(0x6000 | id), u16(type), payload);
export const cooked = (type, payload) => join(u16(0), u16(1), u16(6), zeros(8), u16(type), payload);
export const cookedV2 = (type, payload) => join(u16(type), u16(0), u32(2), u16(1), 0, 6, zeros(8), payload);

export function localRoute(payload, { from = 1, to = 2, next = 2 } = {}) {
  return join(0, next, u16(to), u16((8 + payload.length) / 4), u16(from), payload, fromHex("d1d2"));
}

/** As ibdump writes it, with a record length that exceeds the record. */
export function erf(payload, { type = 21, extensions = [] } = {}) {
  const more = extensions.length > 0 ? 0x80 : 0;
  return join(u64(0), type | more, 4, u16(16 + payload.length + 6), u16(0), u16(payload.length), extensions, payload);
}

/** A raw IP packet with one MAD. */
export const roce = (bytes, { psn, ...hosts } = {}) => ipv4(udp(datagram(bytes, { psn })), hosts);

/** Each packet is bytes, or `{data, …}` with the options of `pcapRecord`. They are 10 ms apart. */
export function pcap(linkType, packets) {
  const records = packets.map((packet, i) => {
    const time = { seconds: 1_700_000_000 + Math.floor(i / 100), fraction: i % 100 * 10_000 };
    return packet.data ? little.pcapRecord(packet.data, { ...time, ...packet }) : little.pcapRecord(packet, time);
  });
  return join(little.pcapHeader(linkType), records);
}
