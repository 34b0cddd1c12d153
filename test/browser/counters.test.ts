import * as assert from "uvu/assert";
import { fixturePath } from "../support/fixtures.ts";
import { madeUpRecording } from "./support/captures.ts";
import { eventually, viewerSuite } from "./support/viewer.ts";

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
  const { x, y, width } = await viewer.find(".u-over").first().boundingBox(), { mouse } = viewer.page;
  await mouse.move(x + width * 1.5 / 8, y + 30);
  await mouse.down();
  await mouse.move(x + width * 4.5 / 8, y + 30, { steps: 4 });
  await mouse.up();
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
  await viewer.button("Back to errors").click();
  await eventually(legend(viewer, 1), ["link_error_recovery", "out_of_seq_request"]);
});

test("exports exact values", async (viewer) => {
  await viewer.open(madeUpRecording([1n, 2n ** 63n + 2n].map((sent_bytes) => ({ counters: { sent_bytes } }))));
  await viewer.press("2");
  await viewer.filter("counter=sent_bytes");
  await eventually(() => viewer.column("counter"), ["sent_bytes"]);
  assert.match((await viewer.exported("JSON")).text, `"growth":${2n ** 63n + 1n},"at_least":false`);
  assert.match((await viewer.exported("CSV")).text, `dev0/1,sent_bytes,${2n ** 63n + 1n},false`);
});

test("marks the events of the chosen port", async (viewer) => {
  await viewer.open(fixturePath("recordings/timeline.pcap"));
  await viewer.press("2");
  const events = () =>
    viewer.find(".chart").first().locator(".mark.event span").evaluateAll((marks) =>
      marks.map(({ title }) => title).join("\n")
    );
  await eventually(events, /uplink: Renamed from rxe0/);
  await viewer.find("select").selectOption("rxe1/1");
  await eventually(events, /^\S+ rxe1\/1: ACTIVE → DOWN\n\S+ rxe1\/1: DOWN → ACTIVE$/);
});

test("says so where a capture has no counters", async (viewer) => {
  await viewer.open(fixturePath("containers/qp.pcapng"));
  await viewer.press("2");
  assert.match(await viewer.find(".empty").textContent(), "no counters");
});

test.run();
