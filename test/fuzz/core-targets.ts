// The parsers in the WASM core, called directly so that millions of inputs take minutes.
import { Buffer } from "node:buffer";
import { readRecords } from "../../src/protocol/core/index-reader.ts";
import { Core } from "../../src/protocol/core/instance.ts";
import { answerPerfMgt, decodeMad, encodeMad, encodeNetlink, encodeNetworkMessage } from "../../src/mod.ts";
import { Format, IndexFlag, Status } from "../../src/protocol/schema/abi.ts";
import { PacketMode } from "../../src/protocol/schema/packet-record.ts";
import { randomNetworkMessage } from "../support/random-network.ts";
import { randomNldevMessage } from "../support/random-nldev.ts";
import { seeded } from "../support/random.ts";
import { decodeAll, join, little } from "../support/wire.ts";
import { distinct, fixturesIn, packetsOf, toPcapng } from "./seeds.ts";

const core = new Core();
const strictUtf8 = new TextDecoder("utf-8", { fatal: true });
const FORMATS = [
  Format.Json,
  Format.Json,
  Format.Json,
  Format.Index,
  Format.Index,
  Format.Line,
  Format.Tree,
  Format.Layout,
];
const FILLERS = [0x00, 0xff, 0x04].map((byte) => new Uint8Array(512).fill(byte));
const MAX_MEMORY = 64 * 2 ** 20;
// deno-lint-ignore no-control-regex
const CONTROL = /[\x00-\x09\x0b-\x1f\x7f-\x9f]/;

function outputWithFiller(bytes, format, filler, call) {
  core.exports.reset(format, IndexFlag.WithNotes);
  new Uint8Array(core.exports.memory.buffer).set(filler, core.exports.input_address() + bytes.length);
  call(core.setInput(bytes), format);
  return core.output();
}

/** Reading past the input does not trap inside WASM memory, but it makes the result depend on what lies there. */
function check(bytes, call) {
  const format = FORMATS[(bytes.length + (bytes[bytes.length >> 1] ?? 0)) % FORMATS.length];
  const first = outputWithFiller(bytes, format, FILLERS[0], call).slice();
  const second = outputWithFiller(bytes, format, FILLERS[1 + (bytes.length >> 2 & 1)], call);
  if (Buffer.compare(first, second) !== 0) throw new Error("The output depends on bytes past the input.");
  if (core.exports.memory.buffer.byteLength > MAX_MEMORY) throw new Error("The core's memory keeps growing.");
  if (format === Format.Index) return void readRecords(core);
  const text = strictUtf8.decode(first);
  if (CONTROL.test(text)) throw new Error("The output has a control character.");
  if (format === Format.Json) { for (const line of text.split("\n").slice(0, -1)) JSON.parse(line); }
}

/** An Ethernet frame as `decode --packets` lists it, or in the index as the record that `flows` reads. */
export function checkListedFrame(frame) {
  check(frame, (size, format) => {
    core.exports.select_packets(format === Format.Index ? PacketMode.Record : PacketMode.List, -1, 0);
    core.exports.decode_packet(1, size);
  });
}

const ETHTOOL_IS_23 = encodeNetworkMessage({
  generic_family: "nlctrl",
  command: "NEWFAMILY",
  flags: 0,
  attributes: { family_id: 23, family_name: "ethtool" },
});

const madPackets = () => fixturesIn("mad", /\.pcap$/).flatMap(packetsOf);

export const CORE_TARGETS = {
  netlink: {
    share: 5,
    seeds() {
      const random = seeded(1),
        recorded = fixturesIn("nldev", /\.pcap$/).flatMap(packetsOf).map(({ data }) => data.subarray(16));
      const request = little.nldev(2, little.string(2, "x"));
      return [
        ...distinct(recorded, (bytes) => `${bytes.length} ${bytes[4]}`),
        ...Array.from({ length: 100 }, () => encodeNetlink(randomNldevMessage(random))),
        little.message(
          2,
          { flags: 0x200 },
          little.u32(-22),
          request,
          little.string(1, "why"),
          little.attribute(2, little.u32(4)),
        ),
        little.message(4 << 10, { flags: 1 }, new Uint8Array(68), little.attribute(4, new Uint8Array(16))),
        little.message(2 << 10 | 8, {}, little.attribute(1, little.u16(4))),
      ];
    },
    run: (bytes) => check(bytes, (size) => core.exports.decode_netlink(20, size)),
  },
  network: {
    share: 3,
    seeds() {
      const random = seeded(1);
      const recorded = fixturesIn("ethernet", /\.pcap$/).flatMap(packetsOf).map(({ data }) => data.subarray(15, 2000));
      const made = Array.from({ length: 200 }, () => randomNetworkMessage(random))
        .map((message) => join(message.family, encodeNetworkMessage(message)));
      return [...distinct(recorded, (bytes) => `${bytes.length} ${bytes[5]}`), ...made];
    },
    // The first byte is the netlink family.
    run: (bytes) =>
      check(join(ETHTOOL_IS_23, bytes.subarray(1)), (size) => core.exports.decode_netlink(bytes[0] & 16, size)),
  },
  mad: {
    share: 3,
    async seeds() {
      const captures = await Promise.all(
        fixturesIn("mad", /\.pcap$/).map((bytes) => decodeAll(bytes, { bytes: true })),
      );
      const mads = captures.flatMap(({ messages }) => messages);
      return distinct(mads, (mad) => `${mad.class} ${mad.method} ${mad.attribute}`).map(({ bytes }) => bytes);
    },
    run(bytes) {
      check(bytes, core.exports.decode_mad);
      if (bytes[9] % 8 !== 0) return;
      answerPerfMgt(bytes, { linkDowned: 300n });
      const mad = decodeMad(bytes.subarray(0, 256));
      if (!mad.error && mad.payload) encodeMad(mad);
    },
  },
  packet: {
    share: 3,
    seeds() {
      const packets = distinct(madPackets(), ({ linkType, data }) => `${linkType} ${data.length} ${data[63]}`);
      const ethernet = packets.filter(({ linkType }) => linkType === 1),
        erf = packets.filter(({ linkType }) => linkType === 197);
      const tagged = (data) => join(data.subarray(0, 12), 0x81, 0, 0, 5, data.subarray(12));
      return [
        ...packets,
        ...ethernet.flatMap((
          { data },
        ) => [{ linkType: 101, data: data.subarray(14) }, { linkType: 1, data: tagged(data) }]),
        ...erf.map(({ data }) => ({ linkType: 247, data: data.subarray(16) })),
      ].map(({ linkType, data }) => join(little.u32(linkType), data));
    },
    run: (bytes) => check(bytes.subarray(4), (size) => core.exports.decode_packet(bytes[0] | bytes[1] << 8, size)),
  },
  container: {
    share: 4,
    seeds: () => [
      ...fixturesIn("containers", /^qp[\w-]*\.pcap(ng)?$/).map((bytes) => bytes.subarray(0, 900)),
      ...fixturesIn("nldev/linux-7.3", /^monitor|-00[37]-/),
      toPcapng(madPackets().slice(0, 4)),
      join(
        little.section(),
        little.interface(253, little.option(9, little.u8(0x8a)), little.option(14, little.u64(5))),
        little.simplePacket(join(new Uint8Array(15), 20, little.nldev(1))),
        little.enhancedPacket(0, 99, join(new Uint8Array(15), 20, little.nldev(1))),
      ),
    ],
    run: (bytes) =>
      check(bytes, (size) => {
        if (core.exports.feed(size) === Status.OutputFull) {
          throw new Error("A small input gave over 128 KiB of output.");
        }
      }),
  },
};
