// Rows that are much alike are written from a template. A big-endian host's rows never are, so they are the reference.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { renderNetlink } from "../../../src/protocol/core/netlink.ts";
import { Format } from "../../../src/protocol/schema/abi.ts";
import { ATTRIBUTES, COMMANDS } from "../../../src/protocol/schema/nldev.ts";
import { seeded } from "../../support/random.ts";
import { big, little } from "../../support/wire.ts";

const BITS = { u8: 8, u32: 32, u64: 64 };
const INTEGERS = Object.values(ATTRIBUTES).filter(({ type }) => type in BITS);

function qpDump(order, rows) {
  const { attribute, nldev } = order;
  const encodeField = ({ id, type, value }) => attribute(id, order[type](value));
  const entries = rows.map((row) => attribute(ATTRIBUTES.res_qp_entry.id, row.map(encodeField)));
  return nldev(COMMANDS.RES_QP_GET, attribute(ATTRIBUTES.res_qp.id, entries));
}

function assertSameInBothOrders(rows) {
  for (const format of [Format.Json, Format.Line]) {
    const expected = renderNetlink(qpDump(big, rows), format).replace(/,"big_endian":true| big_endian=true/, "");
    assert.is(renderNetlink(qpDump(little, rows), format), expected);
  }
}

/** Each row is the first with a few values changed, and now and then with another attribute or one fewer. */
function similarRows(random) {
  const withValue = ({ id, type }) => ({
    id,
    type,
    value: random.bigint(BITS[type]) % (random.chance(0.5) ? 2n ** 64n : 4n),
  });
  const first = Array.from({ length: 1 + random.below(18) }, () => withValue(random.pick(INTEGERS)));
  return Array.from({ length: 12 }, () =>
    first.filter(() => !random.chance(0.01)).map((field) => {
      if (random.chance(0.01)) return withValue(random.pick(INTEGERS));
      return random.chance(field.type === "u32" ? 0.3 : 0.03) ? withValue(field) : field;
    }));
}

test("similar rows read as they do one by one", () => {
  const random = seeded(18);
  for (let table = 0; table < 150; table++) assertSameInBothOrders(similarRows(random));
});

test("a number that changes from row to row can have any length", () => {
  const values = Array.from({ length: 10 }, (_, digits) => [10 ** digits - 1, 10 ** digits]).flat().concat(2 ** 32 - 1);
  const rows = values.map((value) => [{ ...ATTRIBUTES.res_lqpn, value }]);
  const { attributes } = JSON.parse(renderNetlink(qpDump(little, rows), Format.Json));
  assert.equal(attributes.res_qp, values.map((value) => ({ res_lqpn: value })));
});

test("the last word of a row counts, on both sides of the template's size limit", () => {
  const numbers = INTEGERS.filter((spec) => spec.type === "u32" && !spec.enum);
  for (const count of [14, 15, 16]) {
    for (const start of [[], [{ ...ATTRIBUTES.res_iova, value: 1 }]]) {
      const row = (value) => [...start, ...numbers.slice(0, count).map((spec) => ({ ...spec, value }))];
      assertSameInBothOrders([1, 22, 333].map(row));
    }
  }
});

test.run();
