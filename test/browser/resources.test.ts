import * as assert from "uvu/assert";
import { toHex } from "../../src/base/text/escape.ts";
import { concat } from "../../src/capture/chunks.ts";
import { netlinkPacket } from "../../src/capture/write-pcapng.ts";
import { encodeNetlink } from "../../src/mod.ts";
import { NLM_F_DUMP, NLM_F_MULTI, NLM_F_REQUEST } from "../../src/protocol/schema/netlink.ts";
import { cli } from "../support/cli.ts";
import { fixturePath } from "../support/fixtures.ts";
import { joined, madeUpRecording, qp, START } from "./support/captures.ts";
import { eventually, viewerSuite } from "./support/viewer.ts";

const test = viewerSuite("the viewer's resources");
const NLMSG_DONE = 3, EINVAL = 22;
const vendor = (name) => `nldev/linux-7.3/vendor-${name}.pcap`;

const processes = { 7: "trainer", 8: "storage" };
const LEAK = madeUpRecording([
  { processes, qps: [qp(9, 8)] },
  { qps: [qp(9, 8), qp(10, 7)] },
  { qps: [qp(9, 8), qp(10, 7), qp(100, 7, "ERR"), qp(11, 7)] },
]);

async function openResources(viewer, file) {
  await viewer.open(file);
  await viewer.press("3");
}

const outline = (viewer) => async () => (await viewer.rows()).map((row) => row.group?.join(" | ") ?? row.lqpn);
const TRAINER = "trainer (pid 7) | 3 QPs | 2 RTS, 1 ERR", STORAGE = "storage (pid 8) | 1 QP | 1 RTS";

test("groups by process, the largest first, and folds groups", async (viewer) => {
  await openResources(viewer, LEAK);
  await eventually(outline(viewer), [TRAINER, "10", "100", "11", STORAGE, "9"]);
  await viewer.press("ArrowDown", "Enter");
  await eventually(outline(viewer), [TRAINER, STORAGE, "9"]);
  await viewer.button("Fold all").click();
  await eventually(outline(viewer), [TRAINER, STORAGE]);
  await viewer.press("[");
  await eventually(outline(viewer), [STORAGE, "trainer (pid 7) | 1 QP | 1 RTS"]);
});

test("sorts numbers as numbers, and filters", async (viewer) => {
  await openResources(viewer, LEAK);
  await viewer.page.getByLabel("Group by process").uncheck();
  await viewer.button("lqpn").click();
  await eventually(outline(viewer), ["9", "10", "11", "100"]);
  await viewer.button("lqpn").click();
  await eventually(outline(viewer), ["100", "11", "10", "9"]);
  await viewer.filter("comm=trainer state!=err");
  await eventually(outline(viewer), ["11", "10"]);
});

test("finds the words of a group's heading, and opens a closed group that has a match", async (viewer) => {
  await openResources(viewer, LEAK);
  await viewer.button("Fold all").click();
  await eventually(outline(viewer), [TRAINER, STORAGE]);
  await viewer.filter('"storage (pid 8)"');
  await eventually(outline(viewer), [STORAGE, "9"]);
  await viewer.filter("lqpn=100");
  await eventually(outline(viewer), ["trainer (pid 7) | 1 QP | 1 ERR", "100"]);
  await viewer.filter("");
  await eventually(outline(viewer), [TRAINER, STORAGE]);
});

test("compares a key with its own column, not with one that ends in it", async (viewer) => {
  await openResources(viewer, fixturePath("recordings/qp-20010.pcap.gz"));
  await viewer.filter("state!=RTS");
  await eventually(() => viewer.find(".count[role=status]").textContent(), "4 of 20,010 rows");
});

test("shows the moment that is typed or stepped to", async (viewer) => {
  await openResources(viewer, LEAK);
  await eventually(() => viewer.column("lqpn"), ["10", "100", "11", "9"]);
  await viewer.press("[");
  await eventually(() => viewer.column("lqpn"), ["9", "10"]);
  for (const [typed, count] of [["+0.5s", 1], ["2026-03-01T12:00:02Z", 4], ["1", 2], ["12:00:02", 4]]) {
    await viewer.find(".moment-text").fill(typed);
    await viewer.press("Enter");
    await eventually(async () => (await viewer.column("lqpn")).length, count);
  }
  await viewer.find(".moment-text").fill("soon");
  await viewer.press("Enter");
  assert.match(await viewer.find(".range").textContent(), '"soon" is not a time');
});

test("exports the objects that `resource show` prints", async (viewer) => {
  const path = fixturePath(vendor("005-res-show-qp"));
  const printed = JSON.parse((await cli(["-jdd", "resource", "show", "qp", "--from", path])).stdout);
  await openResources(viewer, path);
  await viewer.page.getByLabel("Group by process").uncheck();
  await eventually(async () => (await viewer.rows())[0]?.lqpn, String(printed[0].lqpn));
  assert.equal(JSON.parse((await viewer.exported("JSON")).text), printed);
});

test("shows a row's driver details", async (viewer) => {
  await openResources(viewer, fixturePath(vendor("005-res-show-qp")));
  await viewer.filter("hns_0 lqpn=25");
  await eventually(() => viewer.column("lqpn"), ["25"]);
  const { drv_sq_wqe_cnt } = (await viewer.rows())[1];
  await viewer.press("Enter", "End");
  assert.match(await viewer.find("[aria-label='Driver details']").textContent(), `sq_wqe_cnt${drv_sq_wqe_cnt}`);
});

test("shows a raw context beside its resource, or alone", async (viewer) => {
  const single = vendor("028-res-show-cq-dev-mlx5_0-cqn-2");
  const words = ["-jr", "resource", "show", "cq", "dev", "mlx5_0", "cqn", "2", "--from", fixturePath(single)];
  const wanted = toHex(Uint8Array.from(JSON.parse((await cli(words)).stdout)[0].data.slice(0, 16)));
  const shown = async () => (await viewer.find(".digits").allTextContents()).join("").slice(0, 32);
  for (
    const [file, filter] of [[joined(vendor("008-res-show-cq"), single), "mlx5_0 cqn=2"], [fixturePath(single), ""]]
  ) {
    await openResources(viewer, file);
    await viewer.filter(filter);
    await eventually(() => viewer.column("ifname"), ["mlx5_0"]);
    await viewer.press("Enter", "End");
    await eventually(shown, wanted);
    await viewer.show("Overview");
  }
});

test("shows the first rows after a sort", async (viewer) => {
  await openResources(viewer, madeUpRecording([{ qps: Array.from({ length: 200 }, (_, i) => qp(i, 7)) }]));
  await eventually(async () => (await viewer.column("lqpn"))[0], "0");
  await viewer.press("End");
  await eventually(async () => (await viewer.selectedRow())?.lqpn, "199");
  await viewer.button("lqpn").click();
  await viewer.button("lqpn").click();
  await eventually(async () => (await viewer.column("lqpn"))[0], "199");
  assert.is(await viewer.find(".grid").evaluate((grid) => grid.scrollTop), 0);
});

test("opens on the dump that the kernel refused", async (viewer) => {
  const flags = NLM_F_REQUEST | NLM_F_DUMP;
  const request = encodeNetlink({ command: "RES_QP_GET_RAW", attributes: { dev_index: 0 }, seq: 99, flags });
  const refusal = new Uint8Array(Int32Array.of(20, NLMSG_DONE | NLM_F_MULTI << 16, 99, 0, -EINVAL).buffer);
  const exchange = [netlinkPacket(START, true, request), netlinkPacket(START, false, refusal)];
  await openResources(viewer, concat([madeUpRecording([{}]), ...exchange]));
  await eventually(() => viewer.find(".empty").textContent(), /^The kernel did not list the Raw QPs/);
});

test("does not pass a kind that was never dumped for an empty one", async (viewer) => {
  await openResources(viewer, fixturePath("recordings/timeline.pcap"));
  assert.match(await viewer.find(".empty").textContent(), "has no dump of QPs");
});

test.run();
