// The main paths through each view. The other suites go into their details, in Chromium.
import * as assert from "uvu/assert";
import { fleetOf } from "../analysis/compare/fleet.ts";
import { cli } from "../support/cli.ts";
import { fixturePath } from "../support/fixtures.ts";
import { inCheckout } from "../support/markdown.ts";
import { withView } from "../support/view.ts";
import { firefoxSuite } from "./support/firefox.ts";
import { eventually, NARROW } from "./support/viewer.ts";

const test = firefoxSuite("the viewer in Firefox");
const SAMPLE = inCheckout("samples/incident.pcapng.gz");

async function firstLineOfCheck(path) {
  return (await cli(["check", "--from", path])).stdout.split("\n")[0];
}

test("has the verdict of check, and leads to a finding's evidence", async (viewer) => {
  await viewer.openSample();
  assert.equal(await viewer.texts(".verdict"), [await firstLineOfCheck(SAMPLE)]);
  await viewer.click(".finding .link", "Messages");
  await eventually(async () => (await viewer.selectedRow())?.Frame, "1221");
  await viewer.show("Overview");
  await viewer.click(".finding .link", "Counters");
  await eventually(async () => (await viewer.selectedRow())?.counter, "link_downed");
});

test("draws, zooms and exports counters", async (viewer) => {
  const growth = async () => (await viewer.rows()).find(({ counter }) => counter === "duplicate_request")?.growth;
  await viewer.openSample();
  await viewer.press("2");
  await eventually(growth, "1,285");
  assert.match(await viewer.exported("CSV"), "storage0/1,duplicate_request,1285,false");
  await viewer.dragChart(0.225, 0.36);
  await eventually(async () => Number(await growth()) < 1285, true);
  await eventually(async () => await viewer.lineHeight(0, 0.99) > 0.85, true);
});

test("filters resources, and exports what `resource show` prints", async (viewer) => {
  const path = fixturePath("nldev/linux-7.3/vendor-005-res-show-qp.pcap");
  const printed = JSON.parse((await cli(["-jdd", "resource", "show", "qp", "--from", path])).stdout);
  await viewer.open(path);
  await viewer.press("3");
  await eventually(async () => (await viewer.rows()).length > 2, true);
  await viewer.filter("hns_0 lqpn=25");
  await eventually(() => viewer.column("lqpn"), ["25"]);
  assert.equal(
    JSON.parse(await viewer.exported("JSON")),
    printed.filter(({ ifname, lqpn }) => ifname === "hns_0" && lqpn === 25),
  );
});

test("filters the messages of a zstd file, and marks a field's bytes", async (viewer) => {
  await viewer.open(fixturePath("containers/qp.pcapng.zst"));
  await viewer.press("4");
  await viewer.filter("lqpn=18");
  await eventually(() => viewer.column("Frame"), ["6", "9"]);
  await eventually(async () => (await viewer.texts(".digits mark")).join(""), "0800150012000000");
  await viewer.press("Enter", "r");
  await eventually(async () => (await viewer.selectedRow())?.Direction, "request");
});

test("judges a wire capture that `view` serves", (viewer) => {
  const path = fixturePath("flows/loss.sender.pcap.gz");
  return withView([path], {}, async ({ href }) => {
    await viewer.page.goto(href);
    await eventually(() => viewer.page.$$eval(".overview .verdict", (lines) => lines.map((line) => line.textContent)), [
      await firstLineOfCheck(path),
    ]);
    await viewer.show("Flows");
    await eventually(async () => (await viewer.rows()).length > 0, true);
  });
});

test("shows the verdict on a fabric, and on several hosts", async (viewer) => {
  await viewer.open(inCheckout("samples/fabric.pcapng.gz"));
  await eventually(async () => (await viewer.texts(".verdict"))[0], /^FABRIC WARNING: .*\(39 nodes, 56 links\)$/);
  await eventually(async () => (await viewer.column("severity")).filter(Boolean).length, 3);
  const paths = Object.entries(fleetOf(3)).map(([name, bytes]) => viewer.saved(name, bytes));
  await viewer.open(...paths);
  await eventually(() => viewer.texts("h1"), ["3 hosts"]);
});

test("fits a small window, and scrolls by keys", async (viewer) => {
  await viewer.openSample();
  await viewer.press("PageDown");
  await eventually(() => viewer.read(".view", ({ scrollTop }) => scrollTop > 300), [true]);
  for (const tab of ["Counters", "Resources", "Messages", "Overview"]) {
    await viewer.show(tab);
    await eventually(() => viewer.read(".view", (view) => view.scrollWidth - view.clientWidth), [0]);
  }
}, NARROW);

test.run();
