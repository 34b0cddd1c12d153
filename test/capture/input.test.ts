import { readdirSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { decodeCapture } from "../../src/mod.ts";
import { fixture, fixturePath } from "../support/fixtures.ts";
import { decodeAll, fromHex, join, little, utf8 } from "../support/wire.ts";

const PLAIN = new Uint8Array(gunzipSync(fixture("containers/qp.pcap.gz")));
const gzip = (bytes) => new Uint8Array(gzipSync(bytes));
const qpsOf = ({ messages }) => messages.flatMap((message) => message.attributes?.res_qp ?? []);

/** A zstd frame of raw blocks, with a window of 2^`windowLog` bytes. */
function zstdFrame(blocks, windowLog = 17) {
  const header = (block, i) => little.u32(block.length << 3 | (i === blocks.length - 1 ? 1 : 0)).subarray(0, 3);
  return join(fromHex("28b52ffd 00"), windowLog - 10 << 3, blocks.flatMap((block, i) => [header(block, i), block]));
}

test("every container gives the same QPs", async () => {
  const expected = qpsOf(await decodeAll(PLAIN));
  assert.ok(expected.length > 20);
  for (const name of readdirSync(fixturePath("containers")).filter((name) => name.startsWith("qp"))) {
    const result = await decodeAll(fixture(`containers/${name}`));
    assert.equal([result.error, qpsOf(result)], [undefined, expected], name);
  }
});

test("takes bytes, a buffer, a Blob, a stream and iterables", async () => {
  const expected = await decodeAll(PLAIN), halves = [PLAIN.slice(0, 3), PLAIN.slice(3)];
  for (
    const input of [
      PLAIN.buffer,
      new Blob(halves),
      new Blob(halves).stream(),
      halves,
      ReadableStream.from(halves).values(),
    ]
  ) {
    assert.equal(await decodeAll(input), expected);
  }
});

test("refuses what is not bytes", async () => {
  for (const input of ["trace.pcap", undefined, 5, ["text"], {}]) {
    assert.is((await decodeAll(input)).error.code, "invalid");
  }
});

test("cancels its stream when the caller stops early", async () => {
  let cancelled = false;
  const endless = new ReadableStream({
    start: (controller) => controller.enqueue(PLAIN),
    cancel: () => void (cancelled = true),
  });
  for await (const _ of decodeCapture(endless)) break;
  assert.ok(cancelled);
});

test("reads gzip of several members, padded with zeros, or applied twice", async () => {
  const expected = await decodeAll(PLAIN), members = [gzip(PLAIN.subarray(0, 1000)), gzip(PLAIN.subarray(1000))];
  for (const input of [members, [join(members)], [...members, new Uint8Array(512)], [gzip(gzip(PLAIN))]]) {
    assert.equal(await decodeAll(input), expected);
  }
});

test("reads zstd of several frames, after a skippable one", async () => {
  const skippable = fromHex("502a4d18 04000000 00000000");
  const frames = [zstdFrame([PLAIN.subarray(0, 700), PLAIN.subarray(700, 900)]), zstdFrame([PLAIN.subarray(900)])];
  assert.equal(await decodeAll(join(skippable, frames)), await decodeAll(PLAIN));
});

test("a cut compressed file gives its first messages and where it stopped", async () => {
  const zstd = zstdFrame([PLAIN.subarray(0, 2000), PLAIN.subarray(2000)]);
  for (const [name, cut] of [["gzip", gzip(PLAIN).subarray(0, 500)], ["zstd", zstd.subarray(0, 2500)]]) {
    const { messages, error } = await decodeAll(cut);
    assert.ok(messages.length > 3, name);
    assert.equal([error.code, error.frame], ["truncated", messages.at(-1).frame + 1]);
    assert.match(error.message, `the ${name} data ends early`);
  }
});

test("notices a wrong gzip checksum", async () => {
  const damaged = gzip(PLAIN);
  damaged[damaged.length - 6] ^= 1;
  const { error } = await decodeAll(damaged);
  assert.is(error.code, "damaged");
  assert.match(error.message, /gzip data is broken/);
});

test("refuses a zstd window over 128 MiB", async () => {
  assert.is((await decodeAll(zstdFrame([PLAIN], 30))).error.code, "too_large");
});

test("refuses a large zstd window in a later frame, after all that precedes it", async () => {
  const whole = await decodeAll(PLAIN);
  const real = fixture("containers/qp.pcapng.zst");
  const singleSegment = fromHex("28b52ffd a0 00000040");
  for (const refused of [zstdFrame([PLAIN], 28), join(singleSegment, PLAIN)]) {
    for (const first of [real, zstdFrame([PLAIN.subarray(0, 700), PLAIN.subarray(700)])]) {
      const bytes = join(first, refused);
      const byteByByte = Array.from(bytes, (byte) => Uint8Array.of(byte));
      for (const input of [bytes, byteByByte]) {
        const { messages, error } = await decodeAll(input);
        assert.equal([messages.length, error?.code], [whole.messages.length, "too_large"]);
      }
    }
  }
});

test("names what a file is when it is not a capture", async () => {
  const cases = [
    [new Uint8Array(0), /empty/],
    [fromHex("fd377a585a00"), /xz/],
    [utf8("BZh91AY"), /bzip2/],
    [fromHex("504b0304"), /zip archive/],
    [gzip(join(new Uint8Array(257), utf8("ustar"))), /tar archive/],
    [utf8('[{"ifindex":0}]'), /JSON/],
    [utf8("<!DOCTYPE html>"), /HTML/],
    [fromHex("fffe 2400 5100"), /UTF-16/],
    [utf8("link rxe0/1 state ACTIVE\n"), /it is text/],
    [fromHex("00 01 02"), /not a capture\. Give/],
  ];
  for (const [bytes, name] of cases) {
    const { error } = await decodeAll(bytes);
    assert.equal([error.code, error.offset], ["not_a_capture", 0]);
    assert.match(error.message, name);
  }
});

test("results stay valid after later calls, and decoders can take turns", async () => {
  const captures = [
    fixture("nldev/linux-7.3/vendor-006-res-show-qp-link-hns_0.pcap"),
    fixture("recordings/timeline.pcap"),
  ];
  const expected = [], results = [[], []];
  for (const bytes of captures) expected.push(structuredClone((await decodeAll(bytes, { bytes: true })).messages));
  const inPieces = (bytes) =>
    Array.from({ length: Math.ceil(bytes.length / 99) }, (_, i) => bytes.subarray(99 * i, 99 * i + 99));
  const decoders = captures.map((bytes) => decodeCapture(inPieces(bytes), { bytes: true }));
  for (let active = 2; active > 0;) {
    const steps = await Promise.all(decoders.map((decoder) => decoder.next()));
    steps.forEach(({ done, value }, i) => done || results[i].push(value));
    active = steps.filter(({ done }) => !done).length;
  }
  assert.equal(results, expected);
});

test.run();
