import * as assert from "uvu/assert";
import { decodeCapture } from "../../src/mod.ts";
import { toHex } from "../../src/base/text/escape.ts";
import { cli, jsonLines } from "../support/cli.ts";
import { fixture, fixturePath } from "../support/fixtures.ts";
import { madeUpRecording, qp } from "./support/captures.ts";
import { eventually, viewerSuite } from "./support/viewer.ts";

const test = viewerSuite("the viewer's messages");
const QPS = "containers/qp.pcapng";

async function openMessages(viewer, name) {
  await viewer.open(fixturePath(name));
  await viewer.press("4");
}

const selectedFrame = (viewer) => async () => (await viewer.selectedRow())?.Frame;
const markedBytes = (viewer) => async () => (await viewer.find(".digits mark").allTextContents()).join("");
const selectedField = (viewer) => async () => (await viewer.find(".tree [aria-selected=true]").allTextContents())[0];

test("lists every message, with its device", async (viewer) => {
  await openMessages(viewer, QPS);
  await eventually(async () => (await viewer.rows()).length, 16);
  assert.equal((await viewer.rows())[8], {
    Frame: "9",
    "Time (UTC)": "09:22:19.240832",
    Protocol: "nldev",
    Command: "RES_QP_GET",
    Direction: "reply",
    Where: "rxe0/1",
    Bytes: String((await Array.fromAsync(decodeCapture(fixture(QPS), { bytes: true })))[8].bytes.length),
    Contents: "res_qp=[19 rows]",
  });
});

test("filters by words and by fields at any depth, and shows the field that matched", async (viewer) => {
  await openMessages(viewer, QPS);
  const cases = {
    "RXE1 request": ["11", "14"],
    "res_qp_get -request where=rxe0,rxe1": ["6", "12"],
    "lqpn=1 port_index=1 -rxe0": ["12", "15"],
    "lqpn=170": [],
    "errno!=0": [],
    "(": [],
    "lqpn=18": ["6", "9"],
  };
  for (const [filter, frames] of Object.entries(cases)) {
    await viewer.filter(filter);
    await eventually(() => viewer.column("Frame"), frames);
  }
  await eventually(selectedField(viewer), "res_lqpn: 18");
  await eventually(markedBytes(viewer), "0800150012000000");
});

test("matches one QP of a dump at a time, and marks that QP", async (viewer) => {
  await viewer.open(madeUpRecording([{ qps: [qp(16, 7), qp(17, 7), qp(18, 7, "ERR")] }]));
  await viewer.show("Messages");
  await viewer.filter("lqpn=17 state=ERR");
  await eventually(() => viewer.find(".empty strong").textContent(), "No message matches");
  await viewer.filter("lqpn=17 state=RTS");
  await eventually(selectedField(viewer), "res_lqpn: 17");
});

test("finds an error by its name, and marks each field of the request that it echoes", async (viewer) => {
  await openMessages(viewer, "nldev/linux-7.3/rxe-078-dev-set-rxe1-name-rxe0.pcap");
  for (
    const [filter, bytes] of [["request.command=SET", "0214"], ["request.flags=5", "0500"], [
      "errno=EEXIST",
      "efffffff",
    ]]
  ) {
    await viewer.filter(filter);
    await eventually(markedBytes(viewer), bytes);
    assert.equal(await viewer.column("Frame"), ["6"]);
  }
});

test("marks a saturated counter in a MAD's tree", async (viewer) => {
  await openMessages(viewer, "mad/roce-pma.pcap");
  await viewer.filter("saturated=SymbolErrorCounter PortRcvErrors=258 -status!=0");
  await eventually(markedBytes(viewer), "ffff");
  await viewer.filter("SymbolErrorCounter=65535 PortRcvErrors=258");
  await eventually(selectedField(viewer), "SymbolErrorCounter: 65535▲ saturated");
  assert.not.match(await viewer.find(".tree").textContent(), "LinkErrorRecoveryCounter: 3▲");
});

test("gives no advice about options that the page lacks", async (viewer) => {
  await viewer.open(new TextEncoder().encode("some pasted text"));
  const notice = await viewer.page.locator(".notice").first().textContent();
  assert.match(notice, "use rdmamon decode --hex");
  assert.not.match(notice.replace(/rdmamon \w+ --\w+/g, ""), "--");
});

test("marks the bytes of the selected field, and selects the field of a clicked byte", async (viewer) => {
  await openMessages(viewer, QPS);
  await viewer.press("ArrowDown");
  await viewer.find(".tree").getByText("dev_name").click();
  await eventually(markedBytes(viewer), `09000200${toHex(new TextEncoder().encode("rxe0\0"))}`);
  await viewer.find(".digits [data-offset='9']").click();
  await eventually(selectedField(viewer), "seq: 1798190539");
  await eventually(markedBytes(viewer), toHex(new Uint8Array(Uint32Array.of(1798190539).buffer)));
});

test("walks the tree by keyboard", async (viewer) => {
  await openMessages(viewer, QPS);
  await viewer.press(..."12345".split("").map(() => "ArrowDown"));
  await eventually(() => viewer.find(".detail-title").textContent(), /^Frame 6/);
  await viewer.press("Enter");
  await eventually(() => viewer.find(".tree:focus").count(), 1);
  await viewer.press(
    "Home",
    "ArrowDown",
    "ArrowDown",
    "ArrowDown",
    "ArrowDown",
    "ArrowRight",
    "ArrowRight",
    "ArrowDown",
  );
  await eventually(selectedField(viewer), "res_lqpn: 17");
  await viewer.press("ArrowLeft", "ArrowLeft");
  await eventually(selectedField(viewer), /^res_qp_entryport_index=1 lqpn=17 /);
});

test("jumps between request and reply, also out of a filter", async (viewer) => {
  await openMessages(viewer, QPS);
  await viewer.filter("frame=10");
  await eventually(() => viewer.find(".detail-title").textContent(), /^Frame 10/);
  await viewer.button("Request in frame 8").click();
  await eventually(() => viewer.find(".detail-title").textContent(), /^Frame 8/);
  await viewer.press("r");
  await eventually(selectedFrame(viewer), "9");
  assert.equal((await viewer.rows(".related")).map(({ Frame }) => Frame), ["8", "9", "10"]);
});

test("pairs the replies to two sockets that use the same sequence number", async (viewer) => {
  await openMessages(viewer, "recordings/timeline.pcap");
  await eventually(async () => (await viewer.rows(".related")).map(({ Frame }) => Frame), ["1", "2", "7", "8"]);
});

test("shows MADs with their addresses, fields and partners", async (viewer) => {
  await openMessages(viewer, "mad/roce-pma.pcap");
  await viewer.filter("PortRcvErrors=258");
  await eventually(markedBytes(viewer), "0102");
  const { Frame, Command, Where } = await viewer.selectedRow();
  assert.equal([Frame, Command, Where], ["47", "PerfMgt GetResp PortCounters", "192.0.2.2 > 192.0.2.1"]);
  await viewer.press("Enter", "r");
  await eventually(selectedFrame(viewer), "46");
});

test("exports the filtered messages as decode prints them, and as CSV", async (viewer) => {
  await openMessages(viewer, QPS);
  await viewer.filter("direction=reply -DONE");
  await eventually(() => viewer.column("Frame"), ["2", "3", "6", "9", "12", "15"]);
  const { stdout } = await cli(["decode", "-j", fixturePath(QPS)]), json = await viewer.exported("JSON");
  const wanted = jsonLines(stdout).filter(({ direction, command }) => direction === "reply" && command !== "DONE");
  assert.is(json.name, "qp-messages.json");
  assert.equal(JSON.parse(json.text), wanted);
  assert.match(json.text, `"node_guid":${0xa00adefffe8b174en}`);
  const lines = (await viewer.exported("CSV")).text.trimEnd().split("\n");
  assert.is(lines[0], "frame,time,protocol,command,direction,where,bytes,contents");
  assert.equal(lines.slice(1).map((line) => Number(line.split(",")[0])), wanted.map(({ frame }) => frame));
});

test("keeps a selection that moves while a filter's answer is on its way", async (viewer) => {
  const direction = async () => (await viewer.selectedRow())?.Direction;
  await viewer.openSample();
  await viewer.show("Messages");
  await viewer.filter("SYS_GET");
  await eventually(() => viewer.find(".bar [role=status]").first().textContent(), /^3 of .* messages$/);
  await viewer.page.evaluate(() => {
    const post = Worker.prototype.postMessage;
    globalThis.held = [];
    globalThis.release = () => {
      Worker.prototype.postMessage = post;
      for (const send of globalThis.held) send();
    };
    Worker.prototype.postMessage = function (call) {
      if (call.method === "positionOf") globalThis.held.push(() => post.call(this, call));
      else post.call(this, call);
    };
  });
  await viewer.filter("SYS_GET ");
  await eventually(() => viewer.page.evaluate(() => globalThis.held.length > 0), true);
  await viewer.press("Enter", "ArrowDown");
  await eventually(direction, "reply");
  await viewer.page.evaluate(() => globalThis.release());
  // The same worker answers this after the calls that were held.
  await viewer.exported("CSV");
  assert.is(await direction(), "reply");
});

test.run();
