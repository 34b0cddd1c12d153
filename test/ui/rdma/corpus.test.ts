// Every recorded run of `rdma` that only reads, asked again of its capture.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { cli, jsonLines } from "../../support/cli.ts";
import { fixturePath } from "../../support/fixtures.ts";
import { CASES } from "./support/cases.ts";
import { comparable } from "./support/compare.ts";

/** `rdma` read the names of processes from /proc, so its traffic lacks them. */
const withoutNames = (text) =>
  text.replace(/(pid \d+) comm .*?(?= src-addr|$)/gm, "$1").replace(/("pid": ?\d+),\s*"comm": ?"[^"]*"/g, "$1");

const dumpedBytes = (text) => text.split(/^\S.*$/m).slice(1).map((dump) => dump.replace(/^ +[\da-f]{4}:|\s/gm, ""));

async function check({ args, exit, stdout: recorded, expect = {} }, capture) {
  const { code, stdout, stderr } = await cli(["--from", fixturePath(capture), ...args]);
  if (exit || expect.fails) {
    assert.equal([code, stdout], [1, ""]);
    return assert.match(
      stderr,
      args.includes("monitor") ? /monitor/ : args.includes("-r") ? /raw/ : args.at(-1).split("/")[0],
    );
  }
  assert.is(code, 0, stderr);
  if (expect.hex) assert.equal(dumpedBytes(stdout).slice(0, expect.hex.length), expect.hex);
  else if (expect.lines) assert.equal(jsonLines(stdout), expect.lines);
  else if (expect.json) assert.equal(JSON.parse(stdout), expect.json);
  else assert.equal(comparable(args, stdout), comparable(args, withoutNames(expect.stdout ?? recorded)));
}

const reading = CASES.filter(({ changes }) => !changes);
for (const recorded of reading) {
  test(`${recorded.capture}: ${recorded.args.join(" ")}`, () => check(recorded, recorded.capture));
}

test("a dump of every QP answers each narrower question", async () => {
  const narrower = reading.filter(({ capture, args }) =>
    /7\.3\/rxe/.test(capture) && /^res show qp ./.test(args.join(" "))
  );
  assert.ok(narrower.length > 5);
  for (const recorded of narrower) await check(recorded, "nldev/linux-7.3/rxe-025-res-show-qp.pcap");
});

test.run();
