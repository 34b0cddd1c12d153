import { test } from "uvu";
import * as assert from "uvu/assert";
import asc from "assemblyscript/asc";
import { generateLayouts } from "../../build/generators/layouts.ts";
import { madFieldsType } from "../../build/generators/mad-fields-type.ts";
import { BitFieldCodec } from "../../src/protocol/core/bit-fields.ts";
import type { BitField, LayoutTable } from "../../src/protocol/schema/layout.ts";
import { type Fields, MAD_LAYOUTS } from "../../src/protocol/schema/mad.ts";

function typeWith(fields: Fields): string {
  return madFieldsType({ ...MAD_LAYOUTS, NewRecord: { class: "SubnAdm", start: 56, fields } });
}

test("a new attribute cannot widen a released member of MadFields", () => {
  assert.throws(() => typeWith({ SL: { bit: 0, width: 64 } }), /NewRecord\.SL would add bigint/);
  assert.throws(() => typeWith({ DLID: { bit: 0, width: 8, enum: "PortSpace" } }), /would add PortSpace/);
  assert.throws(() => typeWith({ ServiceID: { bit: 0, width: 32 } }), /would add number/);
});

test("a new attribute can reuse a released member's type, and add members", () => {
  const type = typeWith({ SL: { bit: 0, width: 4 }, Novel: { bit: 64, width: 64 } });
  assert.match(type, "  SL?: number;");
  assert.match(type, "  Novel?: bigint;");
});

test("a table's mistakes fail the build", () => {
  const table = (field: object): LayoutTable => ({
    order: "big",
    layouts: { A: { fields: { x: { bit: 0, width: 8, ...field } } } },
    enums: { E: { one: 1 } },
  });
  assert.throws(() => generateLayouts({ T: table({ enum: "Missing" }) }), /no table defines/);
  assert.throws(() => generateLayouts({ T: table({ bit: 4, width: 64 }) }), /whole bytes/);
  assert.throws(() => generateLayouts({ T: table({}), U: table({}) }), /both define Names\.E/);
});

test("generated readers agree with the engine at every alignment and width, in both orders", async () => {
  const fields: BitField[] = [];
  for (let bit = 8; bit < 16; bit++) {
    for (const width of [1, 3, 8, 9, 16, 20, 24, 31, 32, 33, 48, 72 - bit]) fields.push({ bit, width });
  }
  const named = Object.fromEntries(fields.map((field, i) => [`f${i}`, field]));
  const orders = ["big", "little"] as const;
  const source = orders.map((order) => {
    const files = generateLayouts({ T: { order, layouts: { [`In_${order}`]: { fields: named } } } });
    const namespace = order === "big" ? "InBig" : "InLittle";
    const cases = fields.map((_, i) => `if (i == ${i}) return ${namespace}.readF${i}(64);`);
    return `${files["assembly/generated/t-fields.ts"].replace("export namespace", "namespace")}
      export function ${order}(i: i32): u64 { ${cases.join("\n")} return 0; }`;
  }).join("\n");
  const { binary, stderr } = await asc.compileString(source, { runtime: "stub", initialMemory: 1 });
  assert.ok(binary, String(stderr));
  const exports = new WebAssembly.Instance(new WebAssembly.Module(new Uint8Array(binary))).exports;
  const bytes = Uint8Array.from({ length: 16 }, (_, i) => 0xa7 + i * 0x5b);
  new Uint8Array((exports.memory as WebAssembly.Memory).buffer).set(bytes, 64);
  for (const order of orders) {
    const read = exports[order] as (i: number) => bigint;
    assert.equal(fields.map((_, i) => BigInt.asUintN(64, read(i))), new BitFieldCodec(fields, order).read(bytes));
  }
});

test.run();
