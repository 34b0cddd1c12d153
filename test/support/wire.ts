// Builds netlink messages and capture files byte by byte, without the encoder under test.
import { concat } from "../../src/capture/chunks.ts";
import { decodeCapture } from "../../src/mod.ts";

export const join = (...parts) =>
  concat(parts.flat().map((part) => typeof part === "number" ? Uint8Array.of(part) : part));
export const fromHex = (text) => Uint8Array.from(text.match(/[\da-f]{2}/gi) ?? [], (pair) => parseInt(pair, 16));
export const utf8 = (text) => new TextEncoder().encode(text);
const padded = (bytes) => join(bytes, new Uint8Array(-bytes.length & 3));

function inByteOrder(little) {
  const integer = (size) => (value) => {
    const bytes = Uint8Array.from(
      { length: size },
      (_, i) => Number(BigInt.asUintN(8, BigInt(value) >> BigInt(8 * i))),
    );
    return little ? bytes : bytes.reverse();
  };
  const [u8, u16, u32, u64] = [1, 2, 4, 8].map(integer);
  const attribute = (type, ...payload) => {
    const body = join(...payload);
    return padded(join(u16(4 + body.length), u16(type), body));
  };
  const message = (type, { flags = 0, seq = 1, portId = 0, length } = {}, ...parts) => {
    const body = join(...parts);
    return join(u32(length ?? 16 + body.length), u16(type), u16(flags), u32(seq), u32(portId), body);
  };
  const block = (type, ...parts) => {
    const body = padded(join(...parts));
    return join(u32(type), u32(12 + body.length), body, u32(12 + body.length));
  };
  const option = (code, value) => padded(join(u16(code), u16(value.length), value));
  return {
    u8,
    u16,
    u32,
    u64,
    attribute,
    string: (type, text) => attribute(type, typeof text === "string" ? utf8(text) : text, 0),
    message,
    nldev: (operation, ...parts) => message(5 << 10 | operation, {}, ...parts),
    pcapHeader: (linkType = 253, magic = 0xa1b2c3d4) =>
      join(u32(magic), u16(2), u16(4), u64(0), u32(262144), u32(linkType)),
    pcapRecord: (data, { seconds = 1_700_000_000, fraction = 5, original = data.length, extra = [] } = {}) =>
      join(u32(seconds), u32(fraction), u32(data.length), u32(original), extra, data),
    block,
    option,
    section: () => block(0x0a0d0d0a, u32(0x1a2b3c4d), u16(1), u16(0), u64(-1)),
    interface: (linkType, ...options) => block(1, u16(linkType), u16(0), u32(0), ...options),
    enhancedPacket: (id, ticks, data) =>
      block(6, u32(id), u32(BigInt(ticks) >> 32n), u32(ticks), u32(data.length), u32(data.length), data),
    simplePacket: (data) => block(3, u32(data.length), data),
  };
}

export const little = inByteOrder(true);
export const big = inByteOrder(false);

/** A packet of link type 253. */
export function netlinkPacket(datagram, family = 20) {
  return join(big.u16(4), big.u16(824), new Uint8Array(10), big.u16(family), datagram);
}

/** A pcap with one netlink packet for each datagram, a second apart. */
export function netlinkPcap(...datagrams) {
  const records = datagrams.map((datagram, i) =>
    little.pcapRecord(netlinkPacket(datagram), { seconds: 1_700_000_000 + i })
  );
  return join(little.pcapHeader(), records);
}

/** All that `decodeCapture` yields, and the error that ended it, if any. */
export async function decodeAll(input, options) {
  const messages = [];
  try {
    for await (const message of decodeCapture(input, options)) messages.push(message);
    return { messages };
  } catch (error) {
    return { messages, error };
  }
}
