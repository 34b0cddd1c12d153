import * as assert from "uvu/assert";
import { cli } from "../support/cli.ts";
import { fixturePath } from "../support/fixtures.ts";
import { madeUpRecording, qp } from "./support/captures.ts";
import { eventually, viewerSuite } from "./support/viewer.ts";

const test = viewerSuite("the viewer's exports of resources");
const GROWING = madeUpRecording([[9], [9, 10], [9, 10, 11]].map((lqpns) => ({ qps: lqpns.map((n) => qp(n, 7)) })));

async function openResources(viewer, file) {
  await viewer.open(file);
  await viewer.show("Resources");
}

/**
 * Keeps the workers from reading the file until a replay is cancelled, or until the returned function is called.
 * A replay that was merely started late could still end before its worker hears of the cancellation.
 */
async function holdReplay(viewer) {
  const inWorkers = (act) => Promise.all(viewer.page.workers().map((worker) => worker.evaluate(act)));
  await inWorkers(() => {
    const { arrayBuffer } = Blob.prototype;
    const released = new Promise((resolve) => globalThis.releaseReplay = resolve);
    Blob.prototype.arrayBuffer = function () {
      return released.then(() => arrayBuffer.call(this));
    };
    globalThis.addEventListener("message", ({ data }) => data.method === "cancel" && globalThis.releaseReplay());
  });
  return () => inWorkers(() => globalThis.releaseReplay());
}

function csvColumn(text, key) {
  const [keys, ...rows] = text.trimEnd().split("\n").map((line) => line.split(","));
  return rows.map((row) => row[keys.indexOf(key)]);
}

test("waits for the moment that was just typed, and names the file after it", async (viewer) => {
  await openResources(viewer, GROWING);
  await eventually(() => viewer.column("lqpn"), ["9", "10", "11"]);
  const release = await holdReplay(viewer);
  await viewer.find(".moment-text").fill("12:00:01");
  const exported = viewer.exported("CSV");
  await viewer.find(".export [aria-busy=true]").waitFor();
  await release();
  const { name, text } = await exported;
  assert.is(name, "capture-qp-20260301T120001.000Z.csv");
  assert.equal(csvColumn(text, "lqpn"), ["9", "10"]);
});

test("returns to the moment of the table when a replay is cancelled", async (viewer) => {
  await openResources(viewer, GROWING);
  await eventually(() => viewer.column("lqpn"), ["9", "10", "11"]);
  await holdReplay(viewer);
  await viewer.find(".moment-text").fill("+0s");
  await viewer.press("Enter");
  await viewer.button("Cancel").click();
  await eventually(() => viewer.find(".moment-text").inputValue(), "+2.000s");
  assert.is(await viewer.find(".range").textContent(), "12:00:02.000 UTC");
  const { name, text } = await viewer.exported("CSV");
  assert.equal([name, csvColumn(text, "lqpn")], ["capture-qp-20260301T120002.000Z.csv", ["9", "10", "11"]]);
});

test("writes memory keys in CSV with their 0x, and filters by their number", async (viewer) => {
  const path = fixturePath("nldev/linux-7.3/vendor-014-res-show-mr.pcap");
  const [{ rkey }] = JSON.parse((await cli(["-j", "resource", "show", "mr", "--from", path])).stdout);
  await openResources(viewer, path);
  await viewer.filter(`rkey=${parseInt(rkey, 16)}`);
  await eventually(async () => [...new Set(await viewer.column("rkey"))], [`0x${rkey}`]);
  assert.is(csvColumn((await viewer.exported("CSV")).text, "rkey")[0], `0x${rkey}`);
});

test("keeps every value of a driver's key that repeats", async (viewer) => {
  const driver = [5, 6].map((value) => ({ key: "idx", type: "u32", value }));
  await openResources(viewer, madeUpRecording([{ qps: [{ ...qp(9, 7), driver }, qp(10, 7)] }]));
  await viewer.filter("drv_idx=5");
  await eventually(() => viewer.column("lqpn"), ["9"]);
  assert.equal([await viewer.column("drv_idx"), await viewer.column("drv_idx (2)")], [["5"], ["6"]]);
  assert.match((await viewer.exported("CSV")).text, /,drv_idx,drv_idx \(2\)\n.*,5,6\n$/);
  assert.match((await viewer.exported("JSON")).text, '"drv_idx":5,"drv_idx":6}');
});

test("exports raw contexts as `resource show -r -j` prints them", async (viewer) => {
  const path = fixturePath("nldev/linux-7.3/vendor-007-res-show-qp-link-hns_0.pcap");
  const printed = JSON.parse((await cli(["-jr", "resource", "show", "qp", "link", "hns_0", "--from", path])).stdout);
  await openResources(viewer, path);
  await eventually(async () => (await viewer.column("ifname")).length, printed.length);
  assert.equal(JSON.parse((await viewer.exported("JSON")).text), printed);
});

test.run();
