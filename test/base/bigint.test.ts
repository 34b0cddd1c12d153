import { test } from "uvu";
import * as assert from "uvu/assert";
import { toBigint, toNumber } from "../../src/base/bigint.ts";

test("the conversions agree with the language's own around every power of two", () => {
  for (let bits = 0n; bits <= 70n; bits++) {
    for (const value of [2n ** bits - 1n, 2n ** bits, 2n ** bits + 1025n, -(2n ** bits)]) {
      assert.is(toNumber(value), Number(value));
      if (value >= 0n && value <= 2n ** 53n) assert.is(toBigint(Number(value)), value);
    }
  }
});

test.run();
