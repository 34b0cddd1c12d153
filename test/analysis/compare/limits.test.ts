import { test } from "uvu";
import * as assert from "uvu/assert";
import { compareCaptures } from "../../../src/analysis/compare/captures.ts";
import { StandIns } from "../../../src/analysis/redact/stand-ins.ts";
import { cli } from "../../support/cli.ts";
import { withFolder } from "../../sources/replay/recordings.ts";
import { capture, failureOf } from "../../sources/replay/script.ts";

test("too many hosts are refused before any is read", async () => {
  const read = () => assert.unreachable();
  const parts = Array.from({ length: 5001 }, (_, i) => ({ name: `${i}`, host: `gpu${i}`, read }));
  assert.match((await failureOf(compareCaptures(parts))).message, "5001 hosts, and the limit is 5000");
});

test("so are too many hosts in one file", async () => {
  const joined = capture(Array.from({ length: 101 }, (_, i) => [i, { host: { hostname: `gpu${i}` } }, { sample: 0 }]));
  await withFolder({ "all.pcapng": joined }, async (folder) => {
    const { code, stderr } = await cli(["compare", folder]);
    assert.equal([code, stderr.includes("holds over 100 hosts")], [3, true], stderr);
  });
});

test("a redaction refuses more names than it can remember", () => {
  const standIns = new StandIns();
  for (let i = 0; i < 200_000; i++) standIns.number("job IDs", `${i}`);
  assert.is(standIns.number("job IDs", "0"), 1);
  assert.throws(() => standIns.number("job IDs", "one more"), /too many different job IDs/);
});

test.run();
