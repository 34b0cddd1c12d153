import * as assert from "uvu/assert";
import { adviceInPageTerms } from "../../src/ui/viewer/page-terms.ts";
import { cli } from "../support/cli.ts";
import { fixturePath } from "../support/fixtures.ts";
import { inCheckout } from "../support/markdown.ts";
import { madeUpRecording } from "./support/captures.ts";
import { eventually, NARROW, viewerSuite } from "./support/viewer.ts";

const test = viewerSuite("the viewer's overview");
const TIMELINE = fixturePath("recordings/timeline.pcap");
const SAMPLE = inCheckout("samples/incident.pcapng.gz");

const card = (viewer, title) => viewer.find(`.card:has(> h2:text("${title}"))`);

const finding = (viewer, words) => viewer.find(`.finding:has(summary:has-text("${words}"))`).first();

async function follow(viewer, words, link) {
  await viewer.show("Overview");
  await finding(viewer, words).evaluate((details) => details.open = true);
  await finding(viewer, words).getByRole("button", { name: link }).click();
}

/** Every part of the verdict, in the order of the command's text. */
async function assertVerdictOfCheck(viewer, path) {
  await viewer.open(path);
  const report = JSON.parse((await cli(["check", "-j", "--from", path])).stdout);
  const [firstLine] = (await cli(["check", "--from", path])).stdout.split("\n");
  const plain = (text) => text.replaceAll("`", "");
  assert.is(await viewer.find(".verdict").textContent(), plain(firstLine));
  const shown = await viewer.find(".finding").evaluateAll((items) =>
    items.map((item) => ({
      severity: item.querySelector(".badge").textContent,
      summary: item.querySelector(".summary").textContent,
      period: item.querySelector(".period")?.textContent ?? "",
      evidence: [...item.querySelectorAll("li")].map((line) => line.textContent),
      advice: item.querySelector("p").textContent,
    }))
  );
  const expected = report.findings.filter(({ cause }) => !cause).map((finding) => ({
    severity: finding.severity,
    summary: plain(finding.summary),
    period: [...new Set([finding.first, finding.last].map((time) => time?.slice(11, 19)))].join(" to "),
    evidence: finding.evidence.map(plain),
    advice: plain(adviceInPageTerms(finding.advice)),
  }));
  assert.ok(expected.length > 0);
  assert.equal(shown, expected);
  assert.equal(await viewer.find(".not-checked li").allTextContents(), report.not_checked.map(plain));
  return report;
}

test("has the verdict of check, on a host and on the wire", async (viewer) => {
  for (
    const path of [
      TIMELINE,
      SAMPLE,
      fixturePath("flows/loss.sender.pcap.gz"),
      fixturePath("mad/roce-any-interface.pcap"),
    ]
  ) await assertVerdictOfCheck(viewer, path);
});

test("lists a symptom under its cause, and not beside it", async (viewer) => {
  const samples = [0, 0, 1, 1].map((n) => ({ counters: { link_downed: n, retry_exceeded_err: n * 5, sent_pkts: 1 } }));
  const path = Deno.makeTempFileSync({ suffix: ".pcapng" });
  try {
    Deno.writeFileSync(path, madeUpRecording(samples));
    const { findings } = await assertVerdictOfCheck(viewer, path);
    assert.ok(findings.some(({ cause }) => cause === "flap"));
  } finally {
    Deno.removeSync(path);
  }
});

test("leads from a finding to the message that shows it", async (viewer) => {
  await viewer.openSample();
  const frame = async () => (await viewer.selectedRow())?.Frame;
  await follow(viewer, "rxe0/1 The link went down", "Messages");
  await eventually(frame, "1221");
  await viewer.filter("RES_QP_GET");
  await follow(viewer, "(as rxe1) The link went down", "Messages");
  await eventually(frame, "1224");
  await follow(viewer, "rxe0/1 Packets were lost", "Messages");
  await eventually(async () => (await viewer.selectedRow())?.Command, "STAT_GET");
  await viewer.show("Overview");
  await viewer.find("tr:has-text('ACTIVE → DOWN') button").first().click();
  await eventually(frame, "1221");
});

test("leads from a finding to its counter, whatever was zoomed or filtered, and the numbers agree", async (viewer) => {
  await viewer.openSample();
  await viewer.press("2", "+", "+", "+", "]", "]", "]", "]", "]", "]", "]", "]");
  await viewer.filter("nothing");
  await follow(viewer, "storage0/1 (as rxe1) Packets were lost", "Counters");
  await eventually(async () => (await viewer.selectedRow())?.counter, "duplicate_request");
  const rows = await viewer.rows();
  assert.is((await viewer.selectedRow()).note, "307/s in one sample");
  await viewer.show("Overview");
  for (const line of await finding(viewer, "(as rxe1) Packets were lost").locator("li").allTextContents()) {
    const { port, counter, growth, peak_rate } = rows.find(({ counter }) => line.startsWith(`${counter} `));
    assert.is(port, "storage0/1");
    assert.match(line, `${counter} rose by ${growth}, at up to ${peak_rate} `);
  }
});

test("finds a finding's time on either side of a clock that was set back", async (viewer) => {
  for (
    const [shift, second, period] of [[-3_600_000, 1, "12:00:01"], [-3_600_000, 5, "11:00:05"], [-3000, 5, "12:00:02"]]
  ) {
    await viewer.open(madeUpRecording([0, 1, 2, 3, 4, 5, 6].map((i) => (
      { clockShift: i < 3 ? 0 : shift, counters: { link_downed: Number(i >= second), sent_pkts: i } }
    ))));
    assert.is(await finding(viewer, "link went down").locator(".period").textContent(), period);
    const remarks = await finding(viewer, "link went down").getByText("The charts have this").allTextContents();
    assert.equal(remarks.map((text) => text.slice(-8)), second < 3 ? [] : ["12:00:05"]);
    await follow(viewer, "link went down", "Counters");
    await eventually(async () => (await viewer.selectedRow())?.growth, "1");
    await follow(viewer, "link went down", "Messages");
    await eventually(async () => (await viewer.selectedRow())?.["Time (UTC)"], `${period}.000000`);
    // A sample takes ten frames, after the host's note.
    assert.is(Math.floor((Number((await viewer.selectedRow()).Frame) - 2) / 10), second);
  }
});

test("scrolls by keys in a small window, and breaks no time in two", async (viewer) => {
  await viewer.openSample();
  const lineCounts = await viewer.find(".ticks span:visible, .period").evaluateAll((labels) =>
    labels.map(({ offsetHeight }) => Math.round(offsetHeight / 17))
  );
  assert.equal([...new Set(lineCounts)], [1]);
  const overview = viewer.find(".overview");
  assert.is(await overview.evaluate(({ scrollWidth }) => scrollWidth), 380);
  await viewer.show("Overview");
  await viewer.press("PageDown");
  await eventually(() => overview.evaluate(({ scrollTop }) => scrollTop > 300), true);
}, NARROW);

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

test("gives a wire capture's length, its totals, and the side that rejected a connect", async (viewer) => {
  const path = fixturePath("mad/roce-any-interface.pcap");
  await viewer.open(path);
  const { stdout } = await cli(["decode", "--summary", path]);
  const [, seconds] = /\(([\d.]+) s\)/.exec(stdout), [, outcomes] = /Connects: (.*)/.exec(stdout);
  assert.match(await viewer.find(".headline").textContent(), `for ${Number(Number(seconds).toPrecision(3))} s`);
  assert.is(await card(viewer, "Connects").locator(".totals").textContent(), outcomes);
  assert.match(await card(viewer, "Connects").textContent(), /rejected by the server: .*\)/.exec(stdout)[0]);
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
