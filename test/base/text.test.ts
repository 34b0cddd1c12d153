import { test } from "uvu";
import * as assert from "uvu/assert";
import { parseIpv6 } from "../../src/base/text/address.ts";
import { toJson } from "../../src/base/text/json.ts";
import { didYouMean } from "../../src/base/text/suggest.ts";
import { formatTable } from "../../src/base/text/table.ts";
import { formatTime, parseCaptureTime, parseDuration, timeOf, toMilliseconds } from "../../src/base/time.ts";
import { fromHex } from "../support/wire.ts";

test("durations", () => {
  const cases = { "2": 2, ".5": 0.5, "500ms": 0.5, "10S": 10, "5m": 300, "5min": 300, "1h30m": 5400, "1d": 86400 };
  for (const [text, seconds] of Object.entries(cases)) assert.is(parseDuration(text, "--interval"), seconds);
  for (const text of ["", "-1", "1x", "1,5", "s", "1h 30", "9".repeat(400)]) {
    assert.throws(() => parseDuration(text, "--interval"), /--interval: .* is not a duration/);
  }
});

test("moments keep their nanoseconds and their zone", () => {
  assert.equal(parseCaptureTime("+1.5s", "--at"), { nanoseconds: 1_500_000_000n, isOffset: true });
  for (
    const text of [
      "2023-11-14T22:13:20.000000007Z",
      "2023-11-14 23:13:20,000000007+01",
      "2023-11-14t16:43:20.000000007-0530",
    ]
  ) {
    assert.equal(parseCaptureTime(text, "--at"), { nanoseconds: 1_700_000_000_000_000_007n, isOffset: false });
  }
  for (const text of ["12s", "2023-02-30", "2023-13-01", "11/14/2023", "2023-11-14T25:00Z"]) {
    assert.throws(() => parseCaptureTime(text, "--at"), /is not a time/);
  }
});

test("a message's time and the same time typed compare equal", () => {
  const time = "2026-12-25T09:24:24.293479Z";
  assert.is(timeOf(time), toMilliseconds(parseCaptureTime(time, "--at").nanoseconds));
  assert.is(formatTime(timeOf(time)), time);
});

test("JSON has exact 64-bit numbers and no raw control characters", () => {
  assert.is(
    toJson({ a: 2n ** 64n - 1n, b: undefined, c: [fromHex("0aff"), NaN], d: "\x9b\n" }),
    '{"a":18446744073709551615,"c":["0aff",null],"d":"\\u009b\\n"}',
  );
  assert.is(toJson({ a: [1, {}], b: [] }, 2), JSON.stringify({ a: [1, {}], b: [] }, null, 2));
});

test("IPv6 addresses", () => {
  assert.equal(parseIpv6("FE80::1:2"), fromHex("fe80 0000 0000 0000 0000 0000 0001 0002"));
  assert.equal(parseIpv6("::ffff:192.0.2.1"), fromHex("0000 0000 0000 0000 0000 ffff c000 0201"));
  for (const text of ["", "1::2::3", "::1]/x", "192.0.2.1"]) assert.is(parseIpv6(text), undefined);
});

test("tables line up and neutralize control characters", () => {
  assert.is(formatTable([["a\x1b", "1"], ["b", "100"]], "lr"), "a\\x1b    1\nb      100\n");
});

test("tables line up wide characters and accents", () => {
  const rows = [["训练", "1"], ["cafe\u0301", "2"], ["train", "3"]];
  assert.is(formatTable(rows), "训练   1\ncafe\u0301   2\ntrain  3\n");
});

test("a suggestion takes swapped letters for one slip", () => {
  assert.is(didYouMean("pq", ["qp", "cq"]), ' Did you mean "qp"?');
  assert.is(didYouMean("lnik", ["line", "link"]), ' Did you mean "link"?');
  assert.is(didYouMean("counters", ["link", "dev"]), "");
});

test.run();
