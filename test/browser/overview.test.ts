import * as assert from "uvu/assert";
import { cli } from "../support/cli.ts";
import { fixturePath } from "../support/fixtures.ts";
import { madeUpRecording } from "./support/captures.ts";
import { eventually, viewerSuite } from "./support/viewer.ts";

const test = viewerSuite("the viewer's overview");
const TIMELINE = fixturePath("recordings/timeline.pcap");

const card = (viewer, title) => viewer.find(`.card:has(> h2:text("${title}"))`);

test("has the findings of check", async (viewer) => {
  await viewer.open(TIMELINE);
  const { findings } = JSON.parse((await cli(["check", "-j", "--from", TIMELINE])).stdout);
  const shown = await viewer.find(".finding").allTextContents();
  assert.ok(findings.length > 0);
  assert.is(shown.length, findings.length);
  for (const [i, { severity, summary, advice }] of findings.entries()) {
    for (const text of [severity, summary, advice]) assert.match(shown[i], text.replaceAll("`", ""));
  }
});

test("follows a port through a flap, a rename, and a removal", async (viewer) => {
  await viewer.open(TIMELINE);
  const states = await viewer.find(".lane").first().locator(".state").allTextContents();
  assert.equal(states, ["ACTIVE", "DOWN", "ACTIVE", "REMOVED", "ACTIVE"]);
  const events = await viewer.find(".event-text").allTextContents();
  for (const text of ["ACTIVE → DOWN", "Renamed from rxe0", "Device removed", "Device added"]) {
    assert.ok(events.includes(text), text);
  }
  assert.match(await card(viewer, "rxe0").textContent(), /also named uplink.*GUID 4061:91ff:feee:9446.*rxe0\/1ACTIVE/);
});

test("leads from an event to its message", async (viewer) => {
  await viewer.open(TIMELINE);
  await viewer.find("tr:has-text('Renamed from rxe0') button").first().click();
  await eventually(async () => (await viewer.selectedRow())?.Contents, /event_type=RENAME/);
});

test("tells how each connect of a RoCE capture ended", async (viewer) => {
  await viewer.open(fixturePath("mad/roce-stock-rxe.pcap"));
  const { connects } = JSON.parse(
    (await cli(["decode", "-j", "--summary", fixturePath("mad/roce-stock-rxe.pcap")])).stdout,
  );
  const outcomes = await card(viewer, "Connects").locator(".badge").allTextContents();
  assert.equal(outcomes.sort(), connects.list.map(({ outcome }) => outcome).sort());
  await card(viewer, "Connects").getByRole("button").first().click();
  await eventually(async () => (await viewer.selectedRow())?.Command, "CM Send REQ");
});

test("names the host, and keeps rates true when its clock is set back", async (viewer) => {
  const shifts = [0, 0, -3_600_000, -3_600_000];
  await viewer.open(madeUpRecording(shifts.map((clockShift, i) => ({ clockShift, counters: { sent_pkts: i * 50 } }))));
  assert.match(await viewer.find(".headline").textContent(), /^node1Linux 7.3.02026-03-01 12:00:00 UTC, for 3 s/);
  await viewer.find("tr:has-text('clock was set back by 60 min') button").first().click();
  await eventually(async () => (await viewer.selectedRow())?.["Time (UTC)"], "11:00:02.000000");
  await viewer.show("Counters");
  await viewer.filter("counter=sent_pkts");
  await eventually(async () => (await viewer.rows()).map(({ growth, peak_rate }) => [growth, peak_rate]), [[
    "150",
    "50/s",
  ]]);
});

test.run();
