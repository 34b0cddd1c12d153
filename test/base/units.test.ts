import { test } from "uvu";
import * as assert from "uvu/assert";
import { csvLine } from "../../src/base/text/csv.ts";
import { formatBitRate, formatBytes, formatPercent, formatPerSecond, formatSpeed } from "../../src/base/units.ts";

test("figures keep three digits, and something never shows as nothing", () => {
  assert.equal([0, 999, 1000, 4104, 2n ** 64n].map(formatBytes), ["0 B", "999 B", "0.98 KiB", "4.01 KiB", "16.0 EiB"]);
  assert.equal([0, 124.95e6, 50e9].map(formatBitRate), ["0 b/s", "1.00 Gb/s", "400 Gb/s"]);
  assert.equal([0.0004, 0.5, 9.999, 12, 1.2e6].map(formatPerSecond), [
    "0.0004/s",
    "0.50/s",
    "10.0/s",
    "12/s",
    "1.20M/s",
  ]);
  assert.equal([0, 1e-6, 0.123].map(formatPercent), ["0.0%", "<0.1%", "12.3%"]);
  assert.is(formatSpeed(312.5e6), "2.5 Gb/s");
});

test("CSV keeps formulas as text, numbers as numbers, and the unknown empty", () => {
  assert.is(
    csvLine(["=cmd()", " +1", "-a", "@b", -1, 2n ** 64n, null, undefined]),
    "'=cmd(),' +1,'-a,'@b,-1,18446744073709551616,,\n",
  );
  assert.is(csvLine(['a,"b"', "\t=c\n", "d;=e"]), '"a,""b""",\\x09=c\\x0a,"d;=e"\n');
});

test.run();
