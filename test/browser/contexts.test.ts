import * as assert from "uvu/assert";
import { boundTo, rawDump, rawGet } from "../analysis/contexts/support.ts";
import { capture, devices, qp, qpDump } from "../sources/replay/script.ts";
import { hnsQp, mlx5Qp } from "../support/contexts.ts";
import { eventually, viewerSuite } from "./support/viewer.ts";

const test = viewerSuite("the viewer's raw contexts");

async function selectLastRow(viewer, ...steps) {
  await viewer.open(capture(...steps));
  await viewer.press("3");
  await eventually(async () => (await viewer.column("ifname")).length > 0, true);
  await viewer.filter("");
  await viewer.press("Enter", "End");
}

test("shows a QP's meaning and fields, marks a field's bytes, and finds a byte's field", async (viewer) => {
  const context = hnsQp({ dqpn: 0x123456, udpspn: 0xc001 });
  const row = qp(8, 1, { res_pid: 5, res_state: "RTS" });
  await selectLastRow(viewer, devices("roce0"), boundTo("roce0", "hns3"), qpDump([row]), rawGet(8, context));
  const tree = viewer.find("[aria-label='Fields of the context']");
  await eventually(async () => (await tree.textContent()).includes("peer: QP 1193046 at 192.0.2.8"), true);
  await viewer.find(".digits [data-offset='53']").click();
  await eventually(() => tree.locator("[aria-selected=true]").textContent(), "dqpn: 1193046");
  assert.equal(await viewer.find(".digits mark").allTextContents(), ["56", "34", "12"]);
  await tree.getByText("udpspn").click();
  await eventually(() => viewer.find(".digits mark").allTextContents(), ["01", "c0"]);
});

test("a dump's table has the numbers that mlx5's contexts hold, and one that fits no layout says why", async (viewer) => {
  await selectLastRow(viewer, devices("mlx5_0"), rawDump([mlx5Qp(77), mlx5Qp(78).subarray(0, 100)]));
  assert.equal(await viewer.column("number"), ["77", ""]);
  await eventually(async () => /Not decoded.*cut short/.test(await viewer.find(".detail").textContent()), true);
  await viewer.press("Home");
  await eventually(async () => (await viewer.find(".detail").textContent()).includes("met no dump"), true);
});

test.run();
