import { test } from "uvu";
import * as assert from "uvu/assert";
import { BitFieldCodec } from "../../../src/protocol/core/bit-fields.ts";
import type { BitField, BitOrder } from "../../../src/protocol/schema/layout.ts";

const BYTES = Uint8Array.from({ length: 24 }, (_, i) => 0x9d + i * 0x6b);

function readBitByBit({ bit, width }: BitField, order: BitOrder): bigint {
  let value = 0n;
  for (let i = 0; i < width; i++) {
    const at = bit + i;
    const isSet = BYTES[at >> 3] >> (order === "big" ? 7 - at % 8 : at % 8) & 1;
    value |= BigInt(isSet) << BigInt(order === "big" ? width - 1 - i : i);
  }
  return value;
}

for (const order of ["big", "little"] as const) {
  test(`reads ${order}-endian fields of every width at every bit, far more than 255 in one table`, () => {
    const fields: BitField[] = [];
    for (let bit = 0; bit < 40; bit++) {
      for (let width = 1; width <= 64 - bit % 8; width++) fields.push({ bit, width });
    }
    assert.equal(new BitFieldCodec(fields, order).read(BYTES), fields.map((field) => readBitByBit(field, order)));
  });

  test(`writes back the ${order}-endian bytes that it read`, () => {
    const fields: BitField[] = [];
    let bit = 0;
    for (const width of [3, 18, 1, 42, 96, 7, 25]) {
      fields.unshift({ bit, width });
      bit += width;
    }
    const codec = new BitFieldCodec(fields, order);
    assert.equal(codec.write(codec.read(BYTES), BYTES.length), BYTES);
  });
}

test("refuses bytes that are too few and values that are too large", () => {
  const codec = new BitFieldCodec([{ bit: 12, width: 5 }], "little");
  assert.throws(() => codec.read(new Uint8Array(2)), /2 bytes do not fit/);
  assert.throws(() => codec.write([1n], 2), /2 bytes do not fit/);
  assert.throws(() => codec.write([32n], 3), /does not fit its 5 bits/);
  assert.equal(codec.write([31n], 3), Uint8Array.of(0, 0xf0, 1));
});

test.run();
