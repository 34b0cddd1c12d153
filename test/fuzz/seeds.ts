// The fixtures, taken apart into what each parser reads.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { fixture, fixturePath } from "../support/fixtures.ts";
import { join, little } from "../support/wire.ts";

export function fixturesIn(folder, pattern) {
  return readdirSync(fixturePath(folder), { recursive: true }).sort()
    .filter((name) => pattern.test(name) && statSync(fixturePath(`${folder}/${name}`)).isFile())
    .map((name) => fixture(`${folder}/${name}`));
}

export const sampleRecording = () =>
  new Uint8Array(gunzipSync(readFileSync(new URL("../../samples/incident.pcapng.gz", import.meta.url))));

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

export function toPcapng(packets) {
  const linkTypes = [...new Set(packets.map(({ linkType }) => linkType))];
  return join(
    little.section(),
    linkTypes.map((linkType) => little.interface(linkType)),
    packets.map((packet) => little.enhancedPacket(linkTypes.indexOf(packet.linkType), packet.ticks, packet.data)),
  );
}

/** One of each length and kind, so that the common messages do not crowd out the rare. */
export function distinct(items, keyOf) {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}

export function commandLines() {
  const cases = JSON.parse(readFileSync(fixturePath("nldev/linux-7.3/cases.json"), "utf8"));
  return cases.map(({ capture, args }) => ({ capture: fixture(`nldev/linux-7.3/${capture}`), args }));
}
