import * as assert from "uvu/assert";
import { concat } from "../../src/capture/chunks.ts";
import { fatTree, hostName } from "../support/cabling.ts";
import { cli } from "../support/cli.ts";
import { fixturePath } from "../support/fixtures.ts";
import { MadeUpFabric } from "../support/made-up-fabric.ts";
import { inCheckout } from "../support/markdown.ts";
import { eventually, viewerSuite } from "./support/viewer.ts";

const test = viewerSuite("the viewer's Fabric view");
const SAMPLE = inCheckout("samples/fabric.pcapng.gz");

const texts = (viewer, selector) => viewer.find(selector).allTextContents();
const count = (viewer) => () => viewer.find(".bar .count").first().textContent();
const listed = (viewer) => viewer.find(".list-body .row:not(.pending)").first().waitFor();

async function openSweep(viewer, file = SAMPLE) {
  await viewer.choose(file);
  await viewer.find(".fabric-lists").waitFor();
  await listed(viewer);
}

test("a sweep opens on its fabric, with the verdict and the links of the command", async (viewer) => {
  await viewer.button("Open a sample fabric").click();
  await viewer.find(".fabric-lists").waitFor();
  await listed(viewer);
  const [firstLine] = (await cli(["fabric", "--from", SAMPLE])).stdout.split("\n");
  assert.equal(await texts(viewer, ".card .verdict"), [firstLine]);
  const { links } = JSON.parse((await cli(["fabric", "-j", "--from", SAMPLE])).stdout);
  const printed = links.map(({ ends: [from, to], width }) => `${from.name} ${to.name} ${to.port} ${width}`);
  const saved = JSON.parse((await viewer.exported("JSON")).text);
  assert.equal(
    saved.map((row) => `${row.from_name} ${row.to_name} ${row.to_port} ${row.width}`).sort(),
    printed.sort(),
  );
  assert.equal((await viewer.column("from")).slice(0, 4), ["leaf1/6", "leaf2/11", "leaf3/9", "leaf0/1"]);
});

test("the switches stand in tiers, and the bad links are marked", async (viewer) => {
  await openSweep(viewer);
  assert.equal(await texts(viewer, ".tier h2"), [
    "Spines 3 switches, 2 marked",
    "Leaves 4 switches, 32 hosts, 3 marked",
  ]);
  assert.equal(await texts(viewer, ".switch.warning .name"), ["spine0", "spine2", "leaf1", "leaf2", "leaf3"]);
  await eventually(() => viewer.find(".fabric-map path").count(), 12);
  assert.is(await viewer.find("path.bad").count(), 2);
});

test("the table filters, keeps to a chosen switch, and shows a link's counters", async (viewer) => {
  await openSweep(viewer);
  await viewer.filter("width=1X");
  await eventually(() => viewer.column("to"), ["spine2/5"]);
  await viewer.filter("errors!=0 spine0/7");
  await eventually(() => viewer.column("to"), ["spine0/7"]);
  const [keys, ...rows] = (await viewer.exported("CSV")).text.trimEnd().split("\n").map((line) => line.split(","));
  assert.equal(rows.map((row) => row[keys.indexOf("to")]), ["spine0/7"]);
  await viewer.filter("SymbolErrorCounter=48211");
  await eventually(() => viewer.column("to"), ["spine0/7"]);
  await viewer.press("Enter", "Home");
  await eventually(async () => (await texts(viewer, ".pane")).at(1), /^spine0\/7.*SymbolErrorCounter48,211/);
  await viewer.button("Links of leaf1").click();
  await eventually(count(viewer), "14 links");
  await viewer.button(/^Nodes/).click();
  await eventually(count(viewer), "12 nodes");
  await viewer.button("Stop listing only leaf1").click();
  await eventually(count(viewer), "39 nodes");
});

test("subnet MADs have their fields in Messages", async (viewer) => {
  await openSweep(viewer);
  await viewer.press("4");
  await viewer.filter("NodeDescription direction=reply leaf2");
  await eventually(async () => (await viewer.rows()).length, 1);
  await viewer.press("Enter");
  await eventually(() => viewer.find(".tree").textContent(), /NodeString.*leaf2/);
});

test("a capture without a sweep has no such tab", async (viewer) => {
  await viewer.open(fixturePath("mad/roce-pma.pcap"));
  await viewer.press("1", "ArrowLeft");
  assert.is(await viewer.page.getByRole("tab", { name: "Fabric" }).count(), 0);
  assert.is(await viewer.page.getByRole("tab", { selected: true }).count(), 1);
});

test("two sweeps make a window, and names stay text", async (viewer) => {
  const fabric = new MadeUpFabric(fatTree());
  const markup = fabric.nodes.get("leaf1").description = "<img src=x onerror=alert(1)>";
  const early = (await fabric.sweep()).capture;
  fabric.time += 10_000;
  fabric.port("leaf1", 7).counters.LinkDownedCounter = 1;
  await openSweep(viewer, concat([early, (await fabric.sweep()).capture]));
  assert.equal(await texts(viewer, ".switch.critical .name"), ["spine0", markup]);
  await viewer.press("/", "Enter", "Home");
  await eventually(async () => (await texts(viewer, ".pane")).at(0), /LinkDownedCounter1 \(\+1\)/);
  assert.is(await viewer.page.locator("img").count(), 0);
});

test("in a large tier the switches with trouble come first, and fit a narrow window", async (viewer) => {
  const cabling = fatTree({ leaves: 60, spines: 4, hosts: 2 }).setRate("leaf57", "spine3", "1xHDR");
  await openSweep(viewer, (await new MadeUpFabric(cabling.setRate("leaf41", hostName(82), "1xHDR")).sweep()).capture);
  assert.equal((await texts(viewer, ".small .name")).slice(0, 3), ["leaf41", "leaf57", "leaf0"]);
  await eventually(() => viewer.find(".fabric-map path").count(), 1);
  const overflow = (view) => [document.documentElement, view].map((one) => one.scrollWidth - one.clientWidth);
  assert.equal(await viewer.find(".view").evaluate(overflow), [0, 0]);
}, { viewport: { width: 360, height: 700 } });

test.run();
