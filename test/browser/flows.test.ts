import * as assert from "uvu/assert";
import { cli } from "../support/cli.ts";
import { fixturePath } from "../support/fixtures.ts";
import { captureOf, Op, Syndrome } from "../support/made-up-traffic.ts";
import { eventually, viewerSuite } from "./support/viewer.ts";

const test = viewerSuite("the viewer's flows");

const DEAD_PEER = fixturePath("flows/dead-peer.sender.pcap.gz");

const flowRows = (viewer) => viewer.find("[aria-label=Flows] .list-body .row:not(.pending)").allTextContents();
const packetTitle = (viewer) => viewer.find(".packet-title").textContent();
const chartLabel = (viewer) => viewer.find(".plot").getAttribute("aria-label");

async function openFlows(viewer, file) {
  await viewer.open(file);
  await viewer.show("Flows");
}

/** The point of the chart at these shares of its width and its height. */
async function pointAt(viewer, across, down) {
  const { x, y, width, height } = await viewer.find(".u-over").boundingBox();
  return [x + across * width, y + down * height];
}

test("the view starts on the troubled flow, with the cause's packet", async (viewer) => {
  await openFlows(viewer, DEAD_PEER);
  await eventually(() => chartLabel(viewer), "PSN against time: requests, responses, retransmitted, stalls");
  assert.match((await flowRows(viewer))[0], /^no_answer192\.0\.2\.139198/);
  assert.match(await viewer.find(".causes").textContent(), /QP 109.*The peer went silent/);
  await eventually(() => packetTitle(viewer), /^Frame 62.*RC_RDMA_WRITE_FIRST/);
  await viewer.find("[aria-label=Fields]").getByText("destination_qp: 109").click();
  await eventually(() => viewer.find(".digits mark").allTextContents(), ["00", "00", "6d"]);
});

test("the table is filtered, and exports what the command prints", async (viewer) => {
  await openFlows(viewer, DEAD_PEER);
  await eventually(async () => (await flowRows(viewer)).length, 3);
  const { flows } = JSON.parse((await cli(["flows", "-j", DEAD_PEER])).stdout);
  assert.equal(JSON.parse((await viewer.exported("JSON")).text), flows);
  await viewer.filter("qp=38");
  await eventually(() => viewer.find(".causes").textContent(), /QP 38 >.*No problem was found/);
  await viewer.filter("qp=7");
  await eventually(() => viewer.find(".overlay").textContent(), "No flow matches");
});

test("a finding leads to its flows", async (viewer) => {
  await viewer.open(DEAD_PEER);
  await viewer.find(".finding").getByRole("button", { name: "Flows" }).click();
  await eventually(() => viewer.find(".count").textContent(), "1 of 3 flows, 1 troubled");
});

test("a point of the chart and an event lead to their packets, across a wrap and a zoom", async (viewer) => {
  const write = (psn, time) => ({ opcode: Op.writeOnly, qp: 9, psn, asks: true, time });
  const nak = { opcode: Op.ack, from: 2, to: 1, qp: 5, psn: 0, syndrome: Syndrome.access, time: 500 };
  await openFlows(viewer, captureOf([write(0xffffff, 0), write(0, 100), write(1, 200), nak, write(2, 1000)]));
  await eventually(() => chartLabel(viewer), "PSN against time: requests, NAKs");
  // The chart leaves a margin of one PSN, and of 3% of the time.
  await viewer.page.mouse.click(...await pointAt(viewer, 0.972, 0.2));
  await eventually(() => packetTitle(viewer), /^Frame 5/);
  await viewer.find("[aria-label=Events]").getByText("refuses the key").click();
  await eventually(() => packetTitle(viewer), /^Frame 4.*ACKNOWLEDGE/);

  await viewer.page.mouse.move(...await pointAt(viewer, 0.4, 0.1));
  await viewer.page.mouse.down();
  await viewer.page.mouse.move(...await pointAt(viewer, 0.6, 0.1), { steps: 3 });
  await viewer.page.mouse.up();
  await eventually(() => chartLabel(viewer), "PSN against time: NAKs");
  await viewer.button("Show all").click();
  await eventually(() => chartLabel(viewer), "PSN against time: requests, NAKs");
});

test("a long flow is thinned out, and says so", async (viewer) => {
  const packets = Array.from({ length: 9000 }, (_, psn) => ({ opcode: Op.writeOnly, qp: 9, psn }));
  await openFlows(viewer, captureOf(packets));
  await eventually(() => viewer.find(".symbols").textContent(), /Thinned out/);
  assert.match(await viewer.find(".notes").textContent(), /no response/);
});

test("a recording of a host has no such view", async (viewer) => {
  await viewer.openSample();
  assert.is(await viewer.page.getByRole("tab", { name: "Flows" }).count(), 0);
});

test.run();
