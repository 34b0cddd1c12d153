import { test } from "uvu";
import * as assert from "uvu/assert";
import { big, decodeAll, join, little, netlinkPacket, utf8 } from "../support/wire.ts";

const packet = (seq) => netlinkPacket(little.message(0x1401, { seq }));
const summarize = ({ messages }) => messages.map(({ frame, time, seq }) => [frame, time, seq]);

for (const [name, order] of Object.entries({ little, big })) {
  test(`reads ${name}-endian pcap in microseconds, nanoseconds and the modified format`, async () => {
    const read = async (magic, extra = []) =>
      summarize(await decodeAll(join(order.pcapHeader(253, magic), order.pcapRecord(packet(7), { extra }))));
    assert.equal(await read(0xa1b2c3d4), [[1, "2023-11-14T22:13:20.000005Z", 7]]);
    assert.equal(await read(0xa1b23c4d), [[1, "2023-11-14T22:13:20.000000005Z", 7]]);
    assert.equal(await read(0xa1b2cd34, new Uint8Array(8)), [[1, "2023-11-14T22:13:20.000005Z", 7]]);
  });

  test(`applies the resolution and offset of a ${name}-endian interface`, async () => {
    const timeAt = async (ticks, resolution, offset = 0) => {
      const options = [
        order.option(2, utf8("nl0")),
        order.option(9, order.u8(resolution)),
        order.option(14, order.u64(offset)),
      ];
      const file = join(order.section(), order.interface(253, ...options), order.enhancedPacket(0, ticks, packet(1)));
      return (await decodeAll(file)).messages[0].time;
    };
    assert.is(await timeAt(951_782_400_123n, 3), "2000-02-29T00:00:00.123000Z");
    assert.is(await timeAt(1_700_000_000_123_456_789n, 9), "2023-11-14T22:13:20.123456789Z");
    assert.is(await timeAt(1_500_000_000_999n, 12, 1_700_000_000), "2023-11-14T22:13:21.500000000Z");
    assert.is(await timeAt(1024 + 256, 0x8a), "1970-01-01T00:00:01.250000Z");
    assert.is(await timeAt(3n << 39n, 0x80 | 40), "1970-01-01T00:00:01.500000000Z");
    assert.is(await timeAt(100, 0, -40), "1970-01-01T00:01:00.000000Z");
    assert.is(await timeAt(2n ** 63n, 0), null);
  });
}

test("writes dates as Date does", async () => {
  const seconds = Array.from({ length: 3000 }, (_, i) => i * 1_431_655 + i);
  const { messages } = await decodeAll(
    join(little.pcapHeader(), seconds.map((s) => little.pcapRecord(packet(1), { seconds: s }))),
  );
  assert.equal(
    messages.map(({ time }) => time),
    seconds.map((s) => new Date(s * 1000).toISOString().replace("Z", "005Z")),
  );
});

test("follows sections of either byte order, their interfaces, simple packets and unknown blocks", async () => {
  const file = join(
    [little.section(), little.interface(1), little.interface(253), little.block(0x1234, new Uint8Array(9))],
    [little.enhancedPacket(0, 0, new Uint8Array(60)), little.enhancedPacket(1, 2_000_000, packet(1))],
    [big.section(), big.interface(253), big.simplePacket(packet(2)), big.enhancedPacket(0, 3_000_000, packet(3))],
  );
  assert.equal(summarize(await decodeAll(file)), [
    [2, "1970-01-01T00:00:02.000000Z", 1],
    [3, null, 2],
    [4, "1970-01-01T00:00:03.000000Z", 3],
  ]);
});

const GOOD = join(little.section(), little.interface(253), little.enhancedPacket(0, 0, packet(1)));
const DAMAGE = {
  "a block over 16 MiB": [join(little.u32(6), little.u32(2 ** 24 + 4), little.u32(0)), "too_large", /16 MiB/],
  "a block shorter than its frame": [join(little.u32(6), little.u32(8), little.u32(8)), "damaged", /length/],
  "lengths that differ": [join(little.u32(9), little.u32(12), little.u32(16)), "damaged", /differ/],
  "an unknown interface": [little.enhancedPacket(1, 0, packet(2)), "damaged", /interface/],
  "an interface of the section before": [
    join(little.section(), little.simplePacket(packet(2))),
    "damaged",
    /interface/,
    28,
  ],
  "a packet longer than its block": [
    little.block(6, new Uint8Array(12), little.u32(9), little.u32(9)),
    "damaged",
    /length/,
  ],
  "a section of another version": [
    little.block(0x0a0d0d0a, little.u32(0x1a2b3c4d), little.u32(2), little.u64(0)),
    "damaged",
    /version/,
  ],
  "a zeroed tail": [new Uint8Array(4096), "damaged", /length/],
  "half a block": [little.enhancedPacket(0, 0, packet(2)).subarray(0, 30), "truncated", /cut short/],
};
for (const [name, [tail, code, cause, skipped = 0]] of Object.entries(DAMAGE)) {
  test(`gives what came before ${name}, then its frame and offset`, async () => {
    const { messages, error } = await decodeAll(join(GOOD, tail));
    assert.equal([messages.length, error.code, error.frame, error.offset], [1, code, 2, GOOD.length + skipped]);
    assert.match(error.message, cause);
  });
}

test("refuses a pcap packet over 16 MiB from its header alone, and takes one of exactly that size", async () => {
  const claim = join(little.pcapHeader(), little.u64(1), little.u32(2 ** 24 + 1), little.u32(0));
  assert.is((await decodeAll(claim)).error.code, "too_large");
  const largest = little.pcapRecord(new Uint8Array(2 ** 24));
  assert.equal(await decodeAll(join(little.pcapHeader(147), largest, largest)), { messages: [] });
});

test("does not read a pcap's zeroed tail as empty packets", async () => {
  const { messages, error } = await decodeAll(
    join(little.pcapHeader(), little.pcapRecord(packet(1)), new Uint8Array(4096)),
  );
  assert.equal([messages.length, error.code, error.frame], [1, "damaged", 2]);
});

test("finds netlink in Linux cooked captures", async () => {
  const message = little.message(16, { seq: 9 });
  const v2 = join(big.u16(0), new Uint8Array(6), big.u16(824), new Uint8Array(10), message);
  for (const [linkType, data] of [[113, netlinkPacket(message, 0)], [276, v2]]) {
    const { messages } = await decodeAll(join(little.pcapHeader(linkType), little.pcapRecord(data)));
    assert.equal(messages.map(({ protocol, family, type, seq }) => [protocol, family, type, seq]), [[
      "netlink",
      0,
      16,
      9,
    ]]);
  }
});

test.run();
