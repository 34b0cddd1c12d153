// The fixtures, taken apart into what each parser reads.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { memoize } from "../../src/base/memoize.ts";
import { fixture, fixturePath } from "../support/fixtures.ts";
import { join, little } from "../support/wire.ts";

export function fixturesIn(folder, pattern) {
  return readdirSync(fixturePath(folder), { recursive: true }).sort()
    .filter((name) => pattern.test(name) && statSync(fixturePath(`${folder}/${name}`)).isFile())
    .map((name) => fixture(`${folder}/${name}`));
}

/** The packets of a sound little-endian pcap or pcapng, with their times in microseconds. */
export function packetsOf(capture) {
  const view = new DataView(capture.buffer, capture.byteOffset), word = (at) => view.getUint32(at, true), packets = [];
  if (word(0) !== 0x0a0d0d0a) {
    for (let at = 24; at < capture.length; at += 16 + word(at + 8)) {
      packets.push({
        linkType: word(20),
        ticks: word(at) * 1e6 + word(at + 4),
        data: capture.slice(at + 16, at + 16 + word(at + 8)),
      });
    }
    return packets;
  }
  const linkTypes = [];
  for (let at = 0; at < capture.length; at += word(at + 4)) {
    if (word(at) === 1) linkTypes.push(view.getUint16(at + 8, true));
    if (word(at) !== 6) continue;
    const ticks = word(at + 12) * 2 ** 32 + word(at + 16);
    packets.push({ linkType: linkTypes[word(at + 8)], ticks, data: capture.slice(at + 28, at + 28 + word(at + 20)) });
  }
  return packets;
}

const ENHANCED_PACKET = 6;
const headerFor = memoize((linkTypes) =>
  join(little.section(), linkTypes.split(",").map((linkType) => little.interface(Number(linkType))))
);

export function toPcapng(packets) {
  const linkTypes = [...new Set(packets.map(({ linkType }) => linkType))];
  const header = headerFor(linkTypes.join());
  const sizeOf = ({ data }) => 32 + data.length + (-data.length & 3);
  const bytes = new Uint8Array(packets.reduce((sum, packet) => sum + sizeOf(packet), header.length));
  const view = new DataView(bytes.buffer);
  bytes.set(header);
  let at = header.length;
  for (const packet of packets) {
    const { linkType, ticks, data } = packet, size = sizeOf(packet);
    const time = [Math.floor(ticks / 2 ** 32), ticks % 2 ** 32];
    [ENHANCED_PACKET, size, linkTypes.indexOf(linkType), ...time, data.length, data.length]
      .forEach((word, i) => view.setUint32(at + 4 * i, word, true));
    bytes.set(data, at + 28);
    at += size;
    view.setUint32(at - 4, size, true);
  }
  return bytes;
}

/** One of each length and kind, so that the common messages do not crowd out the rare. */
export function distinct(items, keyOf) {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}

export function commandLines() {
  const cases = JSON.parse(readFileSync(fixturePath("nldev/linux-7.3/cases.json"), "utf8"));
  return cases.map(({ capture, args }) => ({ capture: fixture(`nldev/linux-7.3/${capture}`), args }));
}
