import { test } from "uvu";
import * as assert from "uvu/assert";
import { Lister } from "../../../src/analysis/processes/listing.ts";
import { formatOwners } from "../../../src/ui/processes/text.ts";
import { cli } from "../../support/cli.ts";
import { fixture, fixturePath } from "../../support/fixtures.ts";
import { qps, scriptedHost } from "../../support/scripted-host.ts";

const CASES = JSON.parse(new TextDecoder().decode(fixture("nldev/linux-7.3/cases.json")));
const capture = (name) => fixturePath(`nldev/linux-7.3/${name}.pcap`);

async function lastListing(source) {
  const lister = new Lister();
  let listing;
  do listing = await lister.list(source, await source.devices()); while (await source.advance(1));
  return listing;
}

async function leaks(counts) {
  const { owners } = await lastListing(scriptedHost(counts.length, (n) => ({ resources: { qp: qps(counts[n], 7) } })));
  return owners[0].growth.rising.length > 0;
}

test("the QPs of each owner are those that rdma lists", async () => {
  const { stdout, stderr, code } = await cli(["ps", "-j", "--from", capture("rxe-025-res-show-qp")]);
  const listed = (CASES.cases ?? CASES).find((each) => JSON.stringify(each).includes("rxe-025-")).stdout;
  const { owners } = JSON.parse(stdout);
  assert.is(owners.reduce((sum, { qps }) => sum + qps, 0), listed.match(/lqpn/g).length);
  for (const { pid, qps } of owners.filter(({ pid }) => pid)) assert.is(qps, listed.split(`pid ${pid} `).length - 1);
  assert.equal([code, owners[0].cqs, owners[0].name], [0, undefined, undefined]);
  assert.match(stderr, "lacks dumps of ctx, pd, cq, mr, srq, cm_id");
});

test("connections are listed with both ends", async () => {
  const { stdout } = await cli(["ps", "--connections", "--from", capture("rxe-028-res-show-cm_id")]);
  assert.match(stdout, /^rxe0 +161 +LISTEN +\[2001:db8::1\]:18515 +- +-$/m);
  assert.match(stdout, /CONNECT +192\.0\.2\.1:\d+ +192\.0\.2\.1:7174 +\d+$/m);
});

test("a capture without resources is an error, not an empty list", async () => {
  for (const more of [[], ["--interval", "1"]]) {
    const { code, stdout, stderr } = await cli(["ps", "--from", fixturePath("recordings/timeline.pcap"), ...more]);
    assert.equal([code, stdout], [1, ""]);
    assert.match(stderr, "does not show the qp list");
  }
});

test("a mistyped device or interval is refused", async () => {
  const from = ["--from", capture("rxe-025-res-show-qp")];
  assert.match((await cli(["ps", "--device", "rxe9", ...from])).stderr, 'no device "rxe9"');
  assert.match((await cli(["ps", "--interval", "0", ...from])).stderr, "at least 1ms");
  assert.match((await cli(["ps", "rxe0", ...from])).stderr, "--device");
});

test("only what keeps rising is taken for a leak", async () => {
  assert.ok(await leaks([1, 2, 3, 4]));
  assert.ok(await leaks([1, 1, 2, 2, 2, 3, 3, 3, 4, 4]), "slowly");
  assert.not(await leaks([1, 500, 500, 500]), "one step");
  assert.not(await leaks([1, 8, 16, 32, 32, 32, 32]), "a job that has set up");
  assert.not(await leaks([1, 2, 3, 4, 2, 3]), "churn");
});

test("a small leak on a later device comes before a large steady owner, under a name that stays text", async () => {
  const source = scriptedHost(
    4,
    (
      n,
    ) => [{ resources: { qp: qps(900, 1) } }, { name: n < 2 ? "b" : "renamed", resources: { qp: qps(1 + 2 * n, 2) } }],
    { processes: { 2: { name: "a\x1b[2J\nb" } } },
  );
  const lines = formatOwners((await lastListing(source)).owners, true).split("\n");
  assert.match(lines[1], /^renamed +2 +a\\x1b\[2J\\x0ab +7 \(\+6\) +RTS:7/);
  assert.match(lines[2], /^mlx5_0 +1 +900 /);
  assert.is(lines[4], "Leak? a\\x1b[2J\\x0ab (pid 2) on renamed has gained 6 QPs in 3.0 s, and keeps growing.");
});

test.run();
