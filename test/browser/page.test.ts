import { readFileSync } from "node:fs";
import * as assert from "uvu/assert";
import { concat } from "../../src/capture/chunks.ts";
import { encodeNetlink } from "../../src/mod.ts";
import { fileHeader, netlinkPacket } from "../../src/capture/write-pcapng.ts";
import { cli } from "../support/cli.ts";
import { fixture, fixturePath } from "../support/fixtures.ts";
import { madeUpRecording, qp, START } from "./support/captures.ts";
import { eventually, VIEWER_URL, viewerSuite } from "./support/viewer.ts";

const test = viewerSuite("the viewer's page");
const TABS = ["Overview", "Counters", "Resources", "Messages"];
const notices = (viewer) => async () => (await viewer.page.locator(".notice").allTextContents()).join("\n");

/** What `decode` says about these bytes, as the page sets it. */
async function explanation(bytes) {
  const { stderr } = await cli(["decode", "-"], { stdin: bytes });
  assert.ok(stderr);
  return stderr.replace(/^rdmamon: /gm, "").replaceAll("`", "").trim();
}

/** A small file that takes long to read: gzip members may follow each other. */
async function manyMessages(count) {
  const gzip = async (bytes) =>
    new Uint8Array(
      await new Response(new Blob([bytes]).stream().pipeThrough(new CompressionStream("gzip"))).arrayBuffer(),
    );
  const packet = netlinkPacket(START, true, encodeNetlink({ command: "SYS_GET" }));
  return concat([
    await gzip(fileHeader()),
    ...new Array(count / 10_000).fill(await gzip(concat(new Array(10_000).fill(packet)))),
  ]);
}

test("opens the bundled sample, and every view has something to show", async (viewer) => {
  await viewer.openSample();
  assert.ok(await viewer.find(".finding").count() > 0);
  for (const tab of TABS.slice(1)) {
    await viewer.show(tab);
    await eventually(async () => (await viewer.rows()).length > 2, true);
  }
  assert.is(await notices(viewer)(), "");
});

test("opens a dropped file", async (viewer) => {
  const dataTransfer = await viewer.page.evaluateHandle((bytes) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([Uint8Array.from(bytes)], "dropped.zst"));
    return transfer;
  }, [...fixture("containers/qp.pcapng.zst")]);
  await viewer.page.dispatchEvent("body", "drop", { dataTransfer });
  await eventually(() => viewer.find(".headline").textContent(), /^dropped.zst.*16 messages/);
});

test("opens a strace log", async (viewer) => {
  await viewer.open(fixturePath("recordings/rdma-res-show-qp.strace"));
  await viewer.press("3");
  const printed = readFileSync(fixturePath("recordings/rdma-res-show-qp.txt"), "utf8");
  await eventually(() => viewer.column("lqpn"), [...printed.matchAll(/lqpn (\d+)/g)].map(([, lqpn]) => lqpn));
});

test("has a policy that allows no connection, no inline script and no markup from strings", async (viewer) => {
  const policy = await viewer.page.locator("meta[http-equiv]").getAttribute("content");
  assert.match(policy, /^default-src 'none'; script-src 'sha256-[^']+' 'wasm-unsafe-eval'; .*connect-src 'none'/);
  assert.not.match(policy, /unsafe-inline|'unsafe-eval|\*|https?:/);
  assert.not.match(readFileSync(new URL(VIEWER_URL), "utf8"), /<(script|link|img)[^>]+(src|href)="(?!data:)/);
  const refusal = await viewer.page.evaluate(() => document.body.innerHTML = "<b>").catch(({ message }) => message);
  assert.match(refusal, "TrustedHTML");
  await eventually(() => viewer.faults.length, 1);
  viewer.faults.length = 0;
});

test("shows a damaged file up to the damage, with decode's explanation", async (viewer) => {
  const cut = fixture("containers/qp.pcapng").subarray(0, 3000);
  await viewer.open(cut);
  assert.is(await notices(viewer)(), `${await explanation(cut)} Everything before that is shown.`);
  await viewer.press("4");
  await eventually(() => viewer.column("Frame"), ["1", "2", "3", "4", "5", "6", "7", "8"]);
  assert.is(JSON.parse((await viewer.exported("JSON")).text).length, 8);
});

test("explains files that are no capture, or have no RDMA, as decode does", async (viewer) => {
  const nlmon = fixture("containers/qp-nanosecond.pcap").slice(0, 24 + 16 + 32);
  nlmon[24 + 16 + 15] = 0;
  for (const bytes of [new TextEncoder().encode("PK\x03\x04 a zip"), new Uint8Array(0), fileHeader(), nlmon]) {
    const wanted = await explanation(bytes);
    await viewer.open(bytes, "odd");
    await eventually(async () => (await notices(viewer)()).replace(/^odd: /, ""), wanted);
  }
  assert.match(await notices(viewer)(), "nlmon");
});

test("points at the bytes of a malformed message", async (viewer) => {
  const message = encodeNetlink({ command: "GET", attributes: { dev_index: 1, port_index: 1 } });
  message[24] = 200;
  await viewer.open(concat([fileHeader(), netlinkPacket(START, true, message)]));
  assert.match(await notices(viewer)(), "1 message is malformed");
  await viewer.press("4");
  await viewer.filter("malformed");
  await eventually(async () => (await viewer.find(".digits mark").allTextContents()).join(""), "c8000300");
});

test("keeps names from outside as text, in every view and export", async (viewer) => {
  const markup = "<img src=x onerror=alert(1)>", formula = "=cmd()";
  const sample = (count) => ({
    counters: { [markup]: count, out_of_seq_request: count * 1000 },
    qps: [qp(1, 7, "ERR"), qp(2, 8)],
    processes: { 7: markup, 8: formula },
  });
  await viewer.open(madeUpRecording([sample(0), sample(5)], { device: markup, hostname: markup }), markup);
  for (const tab of TABS) {
    await viewer.show(tab);
    await eventually(() => viewer.find(".view").textContent(), /<img src=x onerror=alert\(1\)>/);
    assert.is(await viewer.page.locator("img").count(), 0);
  }
  await viewer.show("Resources");
  await eventually(() => viewer.column("comm"), [markup, formula]);
  assert.equal(JSON.parse((await viewer.exported("JSON")).text).map(({ comm }) => comm), [markup, formula]);
  assert.match((await viewer.exported("CSV")).text, /,8,'=cmd\(\)\n/);
});

test("shows rows and progress while it reads, and keeps them when cancelled", async (viewer) => {
  await viewer.choose(await manyMessages(3_000_000));
  await viewer.show("Messages");
  await eventually(async () => (await viewer.rows())[0]?.Command, "SYS_GET");
  assert.match(await viewer.page.locator(".progress").textContent(), /^(Decoding|Replaying) \d+%/);
  await viewer.button("Cancel").click();
  await eventually(notices(viewer), /^Cancelled after [\d,]+ messages/);
  assert.ok((await viewer.rows()).length > 10);
  await viewer.open(fixturePath("containers/qp.pcapng"));
  await eventually(notices(viewer), "");
});

test("reaches the last row of a list that is taller than a page can be", async (viewer) => {
  await viewer.choose(await manyMessages(400_000));
  await viewer.press("4");
  await eventually(() => viewer.find(".count").first().textContent(), "400,000 messages");
  await viewer.press("End", "ArrowUp");
  await eventually(async () => (await viewer.selectedRow())?.Frame, "399999");
  const [list, row] = await Promise.all(
    [".grid", ".grid [aria-selected=true]"].map((one) => viewer.find(one).boundingBox()),
  );
  assert.ok(row.y > list.y && row.y + row.height <= list.y + list.height);
});

test("works from the keyboard alone", async (viewer) => {
  await viewer.press("Tab", "Enter");
  await viewer.settled();
  await viewer.press("1", "ArrowLeft", "/", ..."SYS_GET", "Enter");
  // Until the search has ended, there may be no row below the first.
  await eventually(() => viewer.find(".bar [role=status]").first().textContent(), /^3 of .* messages$/);
  await eventually(async () => (await viewer.selectedRow())?.Command, "SYS_GET");
  await viewer.press("ArrowDown");
  await eventually(async () => (await viewer.selectedRow())?.Direction, "reply");
  await viewer.press("?");
  assert.ok(await viewer.page.getByRole("dialog").isVisible());
  await viewer.press("Escape");
  assert.not.ok(await viewer.page.getByRole("dialog").isVisible());
});

test("follows the system between light and dark", async (viewer) => {
  const brightness = () =>
    viewer.page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  assert.ok(await brightness() > 200);
  await viewer.page.emulateMedia({ colorScheme: "dark" });
  assert.ok(await brightness() < 50);
});

test("fits a narrow window", async (viewer) => {
  await viewer.openSample();
  for (const tab of TABS) {
    await viewer.show(tab);
    const overflow = (view) => [document.documentElement, view].map((one) => one.scrollWidth - one.clientWidth);
    await eventually(() => viewer.find(".view").evaluate(overflow), [0, 0]);
  }
}, { viewport: { width: 360, height: 700 } });

test.run();
