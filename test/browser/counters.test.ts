import * as assert from "uvu/assert";
import { fixturePath } from "../support/fixtures.ts";
import { madeUpRecording } from "./support/captures.ts";
import { eventually, NARROW, viewerSuite } from "./support/viewer.ts";

const test = viewerSuite("the viewer's counters");

/** Eight seconds: 1 Gb/s throughout, loss in the third, a PMA counter that stops in the sixth, a reset in the last. */
const INCIDENT = madeUpRecording([0, 1, 2, 3, 4, 5, 6, 7, 8].map((second) => ({
  counters: {
    sent_bytes: second < 8 ? 2n ** 60n + BigInt(second) * 125_000_000n : 5,
    rcvd_bytes: 0,
    out_of_seq_request: second >= 3 && second < 8 ? 40 : 0,
  },
  pma: { link_error_recovery: second < 6 ? 250 : 255 },
})));

const growthOf = (viewer, name) => async () => (await viewer.rows()).find(({ counter }) => counter === name)?.growth;
const readout = (viewer, chart) => () => viewer.find(".readout").nth(chart).locator("div").allTextContents();
const legend = (viewer, chart) => () =>
  viewer.find(".chart").nth(chart).locator("button[aria-pressed]").allTextContents();

async function openIncident(viewer) {
  await viewer.open(INCIDENT);
  await viewer.press("2");
  await eventually(growthOf(viewer, "out_of_seq_request"), "≥ 40");
}

test("charts throughput and errors, and reads out the value under the pointer", async (viewer) => {
  await openIncident(viewer);
  assert.equal(await legend(viewer, 1)(), ["link_error_recovery", "out_of_seq_request"]);
  const { x, y, width } = await viewer.find(".u-over").first().boundingBox();
  await viewer.page.mouse.move(x + width * 2.5 / 8, y + 30);
  await eventually(readout(viewer, 0), ["sent1.00 Gb/s", "received0 b/s"]);
  await eventually(readout(viewer, 1), ["link_error_recovery0/s", "out_of_seq_request40/s"]);
  await viewer.page.mouse.move(x + width * 7.5 / 8, y + 30);
  await eventually(readout(viewer, 1), ["link_error_recoveryunknown", "out_of_seq_requestunknown"]);
});

test("marks saturation and resets where they happened", async (viewer) => {
  await openIncident(viewer);
  const titles = (kind) => viewer.find(".chart").last().locator(`.mark.${kind} span`).getAttribute("title");
  assert.is(await titles("saturated"), "12:00:06.000 dev0/1: link_error_recovery is saturated and counts no further");
  assert.match(await titles("reset"), /^12:00:08.000 dev0\/1: \d+ counters reset/);
  assert.equal((await viewer.rows())[0].note, "saturated");
});

test("zooms by dragging and by keys, and the table follows", async (viewer) => {
  await openIncident(viewer);
  await viewer.dragChart(1.5 / 8, 4.5 / 8);
  await eventually(growthOf(viewer, "out_of_seq_request"), "40");
  assert.is(await viewer.find(".mark.reset").count(), 0);
  await viewer.press("0", "+");
  await eventually(() => viewer.find(".range").textContent(), "12:00:02.000 to 12:00:06.000 UTC (4 s)");
  await eventually(growthOf(viewer, "transmit_bytes"), "477 MiB");
  await viewer.press("]");
  await eventually(growthOf(viewer, "out_of_seq_request"), undefined);
});

test("charts the selected counter", async (viewer) => {
  await openIncident(viewer);
  await viewer.find(".grid").getByText("sent_bytes").click();
  await eventually(legend(viewer, 1), ["dev0/1 sent_bytes"]);
  await viewer.press("+");
  await eventually(growthOf(viewer, "sent_bytes"), "477 MiB");
  assert.is((await viewer.selectedRow()).counter, "sent_bytes");
  await viewer.button("Back to errors").click();
  await eventually(legend(viewer, 1), ["link_error_recovery", "out_of_seq_request"]);
  await eventually(() => viewer.selectedRow(), undefined);
  await viewer.press("ArrowDown");
  await eventually(legend(viewer, 1), ["dev0/1 link_error_recovery"]);
});

test("fits the axis to a step that ends beyond the right edge", async (viewer) => {
  await viewer.open(madeUpRecording([0, 1, 2, 3, 1003].map((sent) => ({ counters: { sent_bytes: sent * 1000 } }))));
  await viewer.press("2");
  await eventually(growthOf(viewer, "sent_bytes"), /KiB/);
  await viewer.dragChart(0.5 / 4, 3.3 / 4);
  await eventually(growthOf(viewer, "sent_bytes"), "2.93 KiB");
  const [before, spike] = [await viewer.lineHeight(0, 0.5), await viewer.lineHeight(0, 0.97)];
  assert.ok(before < 0.05 && spike > 0.85 && spike < 0.97, `${before}, ${spike}`);
});

test("draws a lone step after a reset, however it is zoomed", async (viewer) => {
  await viewer.open(madeUpRecording([900, 950, 5, 105, 0].map((sent_bytes) => ({ counters: { sent_bytes } }))));
  await viewer.press("2");
  await eventually(growthOf(viewer, "sent_bytes"), /≥/);
  const isDrawn = (...shares) => Promise.all(shares.map(async (share) => await viewer.lineHeight(0, share) !== null));
  assert.equal(await isDrawn(0.1, 0.4, 0.6, 0.9), [true, false, true, false]);
  await viewer.dragChart(1.5 / 4, 2.5 / 4);
  await eventually(() => isDrawn(0.25, 0.75), [false, true]);
});

test("gives the value and the saturation at the end of the range, also in the export", async (viewer) => {
  await openIncident(viewer);
  await viewer.find("input[type=checkbox]").check();
  await viewer.dragChart(1.5 / 8, 4.5 / 8);
  await eventually(growthOf(viewer, "out_of_seq_request"), "40");
  assert.is(await viewer.find(".sampled").textContent(), "Samples of 12:00:01.000 to 12:00:04.000");
  const { name, text } = await viewer.exported("CSV");
  assert.match(name, "counters-120001.000-120004.000");
  assert.match(text, /link_error_recovery,0,false,0,0,250,/);
  assert.match(text, `,${2n ** 60n + 500_000_000n},`);
  assert.not.match(text, /saturated|reset/);
});

test("gives the growth of the step that a range lies in", async (viewer) => {
  await openIncident(viewer);
  await viewer.dragChart(2.2 / 8, 2.8 / 8);
  await eventually(growthOf(viewer, "out_of_seq_request"), "40");
  assert.is(await growthOf(viewer, "transmit_bytes")(), "119 MiB");
  assert.is(await viewer.find(".sampled").textContent(), "Samples of 12:00:02.000 to 12:00:03.000");
});

test("charts congestion that is counted in ticks, and tells no growth from no counter", async (viewer) => {
  const note = () => viewer.find(".chart .note").last().textContent();
  const open = async (pma) => {
    await viewer.open(madeUpRecording([0, 1, 2].map((i) => ({ counters: { sent_bytes: i }, pma: pma?.(i) }))));
    await viewer.press("2");
  };
  await open((i) => ({ port_xmit_wait: i * 1e6, symbol_error: 0 }));
  await eventually(legend(viewer, 1), ["port_xmit_wait"]);
  assert.is(await note(), "");
  await open(() => ({ port_xmit_wait: 7 }));
  await eventually(note, "No error or congestion counter grew.");
  await open();
  await eventually(note, "No error counter was read twice.");
});

test("shows an Ethernet adapter's pauses and FEC, and leads there from a finding", async (viewer) => {
  await viewer.open(madeUpRecording([0, 1, 2, 3, 4, 5, 6].map((i) => ({
    counters: { sent_bytes: i },
    adapter: { "rx_pfc_frames/3": i * 900, "rx_pfc_duration/3": i * 600_000, fec_corrected_bits: i * 7 },
  }))));
  assert.match(await viewer.find(".finding").first().textContent(), /rx_pfc_duration_prio3 grew by 60.0%/);
  await viewer.find(".finding").first().getByRole("button", { name: "Counters" }).click();
  await eventually(legend(viewer, 1), ["dev0/1 rx_pfc_duration_prio3"]);
  await viewer.press("0");
  await eventually(growthOf(viewer, "rx_pfc_duration_prio3"), "3.6 s");
  const rows = (await viewer.rows()).filter(({ group }) => group === "netdev");
  assert.equal(rows.map(({ counter, peak_rate }) => `${counter} ${peak_rate}`).sort(), [
    "fec_corrected_bits 7/s",
    "rx_pfc_duration_prio3 60.0%",
    "rx_pfc_frames_prio3 900/s",
  ]);
  await viewer.button("Back to errors").click();
  await eventually(async () => (await legend(viewer, 1)()).sort(), ["rx_pfc_duration_prio3", "rx_pfc_frames_prio3"]);
});

test("leaves a small window's table room, and keeps the selected row in view", async (viewer) => {
  await viewer.openSample();
  await viewer.press("2");
  await eventually(growthOf(viewer, "link_downed"), "1");
  const { y, height } = await viewer.find(".grid").boundingBox();
  assert.ok(height >= 8 * 24 && y + height <= 700, `${height} pixels from ${y}`);
  await viewer.press("PageDown", "PageDown", "PageDown");
  await eventually(async () => (await legend(viewer, 1)()).length, 1);
  const row = await viewer.find(".row[aria-selected=true]").boundingBox();
  assert.ok(row.y > y && Math.floor(row.y + row.height) <= 700, `the row is at ${row.y}`);
}, NARROW);

test("exports exact values", async (viewer) => {
  await viewer.open(
    madeUpRecording([2n ** 63n + 1n, 2n ** 63n + 4n].map((sent_bytes) => ({ counters: { sent_bytes } }))),
  );
  await viewer.press("2");
  await viewer.filter("counter=sent_bytes");
  await eventually(() => viewer.column("counter"), ["sent_bytes"]);
  assert.match((await viewer.exported("JSON")).text, `"last_value":${2n ** 63n + 4n},`);
  assert.match((await viewer.exported("CSV")).text, `dev0/1,sent_bytes,3,false,3,3,${2n ** 63n + 4n},`);
});

test("marks the events of the chosen port", async (viewer) => {
  await viewer.open(fixturePath("recordings/timeline.pcap"));
  await viewer.press("2");
  const events = () =>
    viewer.find(".chart").first().locator(".mark.event span").evaluateAll((marks) =>
      marks.map(({ title }) => title).join("\n")
    );
  await eventually(events, /rxe0 \(as uplink\): Renamed from rxe0/);
  await viewer.find("select").selectOption("rxe1/1");
  await eventually(events, /^\S+ rxe1\/1: ACTIVE → DOWN\n\S+ rxe1\/1: DOWN → ACTIVE$/);
});

test("says so where a capture has no counters", async (viewer) => {
  await viewer.open(fixturePath("containers/qp.pcapng"));
  await viewer.press("2");
  assert.match(await viewer.find(".empty").textContent(), "no counters");
});

test.run();
