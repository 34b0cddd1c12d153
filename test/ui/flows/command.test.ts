import { gunzipSync } from "node:zlib";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { analyzeFlows } from "../../../src/flows.ts";
import { membersLike } from "../../analysis/flows/support.ts";
import { cli } from "../../support/cli.ts";
import { fixture, fixturePath } from "../../support/fixtures.ts";

const DEAD_PEER = fixturePath("flows/dead-peer.sender.pcap.gz");
const json = async (...args) => JSON.parse((await cli(["flows", "-j", ...args])).stdout);

test("each staged scene agrees with what its sender saw complete, and with tshark's count of packets", async () => {
  const scenes = Object.entries(JSON.parse(new TextDecoder().decode(fixture("flows/expected.json"))));
  assert.ok(scenes.length > 20);
  for (const [name, expected] of scenes) {
    const { flows } = await json(fixturePath(`flows/${name}`));
    flows.sort((a, b) => a.destination_qp - b.destination_qp);
    assert.equal(flows.map((flow, i) => membersLike(expected[i], flow)), expected, name);
  }
});

test("the text has the troubled flow first, with its cause, its frame and what to try", async () => {
  const { code, stdout } = await cli(["flows", DEAD_PEER]);
  assert.is(code, 0);
  assert.match(stdout, /^3 flows, 1 troubled.*\n\n192\.0\.2\.1 QP 39 > 198\.51\.100\.2 QP 109\n {2}no_answer: /);
  assert.match(stdout, /See frame 62\.\n {4}Try: .*Problems\n192\.0\.2\.1 +39 /s);
});

test("--qp tells the story of the flow with that QP at either end", async () => {
  const { flows } = await json("--qp", "109", DEAD_PEER);
  assert.equal((await json("--qp", "0x27", DEAD_PEER)).flows, flows);
  const [{ events, packets, responses }] = flows;
  assert.is(events.filter(({ event }) => event === "retransmission").length, 6);
  assert.is(events.reduce((sum, event) => sum + event.packets, 0), packets + responses);
  assert.match((await cli(["flows", "--qp", "109", DEAD_PEER])).stdout, /\n +62 .* 3 requests retransmitted/);
  const { code, stderr } = await cli(["flows", "--qp", "7", DEAD_PEER]);
  assert.equal([code, stderr.includes("No flow has QP 7")], [1, true]);
});

test("--since and --until keep a part of the capture", async () => {
  assert.is((await json("--until", "+4.5s", DEAD_PEER)).troubled_count, 0);
  const late = await json("--since", "2026-12-25T15:52:48Z", DEAD_PEER);
  assert.ok(late.first >= "2026-12-25T15:52:48" && late.packets < 101);
  assert.match((await cli(["flows", "--since", "+1h", DEAD_PEER])).stderr, /No data packet lies within/);
});

test("--csv has a row for each flow, or for each event of a story", async () => {
  const rowsOf = async (...args) => (await cli(["flows", "--csv", ...args, DEAD_PEER])).stdout.trimEnd().split(/\r?\n/);
  const rows = await rowsOf();
  assert.is(rows.length, 4);
  assert.match(rows[0], /^source,source_qp,destination,destination_qp,transport,/);
  assert.match(rows[1], /^192\.0\.2\.1,39,198\.51\.100\.2,109,RC,.*,no_answer,/);
  assert.is((await rowsOf("--qp", "109")).length, 1 + (await json("--qp", "109", DEAD_PEER)).flows[0].events.length);
  assert.is((await cli(["flows", "--csv", "-j", DEAD_PEER])).code, 1);
});

test("a connect gives both QPs, and one that failed is listed", async () => {
  const { flows, failed_connects } = await json(fixturePath("mad/roce-any-interface.pcap"));
  assert.equal(flows.map(({ source_qp_from, problems }) => [source_qp_from, problems]), [["connect", []], [
    "connect",
    [],
  ]]);
  assert.equal(failed_connects.map(({ outcome }) => outcome), ["rejected"]);
});

test("what is not followed is said", async () => {
  for (const [name, remark] of [["flows/iwarp.pcap", /iWARP.*not decoded/], ["flows/dc.pcap", /DC transport/]]) {
    const { code, stderr } = await cli(["flows", fixturePath(name)]);
    assert.is(code, 0);
    assert.match(stderr, remark);
  }
  assert.match((await cli(["flows", fixturePath("containers/qp.pcapng")])).stderr, /no data packets/);
});

test("a capture that is cut short gives what came before, and then fails", async () => {
  const stdin = gunzipSync(fixture("flows/dead-peer.sender.pcap.gz")).subarray(0, -5);
  const { code, stdout, stderr } = await cli(["flows", "-"], { stdin });
  assert.equal([code, stdout.startsWith("3 flows")], [1, true]);
  assert.match(stderr, /cut short at frame 103/);
});

test("the library gives the command's flows, and refuses bad options", async () => {
  const bytes = fixture("flows/dead-peer.sender.pcap.gz");
  assert.equal([...(await analyzeFlows(new Blob([bytes]))).flows], (await json(DEAD_PEER)).flows);
  for (const options of [null, { qp: -1 }, { qp: "9" }, { since: 5 }, { until: new Date(NaN) }]) {
    assert.is(await analyzeFlows(bytes, options).catch(({ code }) => code), "invalid");
  }
});

test.run();
