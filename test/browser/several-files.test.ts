import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { gzipSync } from "node:zlib";
import * as assert from "uvu/assert";
import { concat } from "../../src/capture/chunks.ts";
import { fleetOf, hostRecording } from "../analysis/compare/fleet.ts";
import { cli } from "../support/cli.ts";
import { mad, pcap, roce } from "../support/fabric.ts";
import { eventually, viewerSuite } from "./support/viewer.ts";

const test = viewerSuite("several files in the viewer");

const texts = (viewer, selector) => () => viewer.find(selector).allTextContents();
const notices = (viewer) => async () => (await viewer.page.locator(".notice").allTextContents()).join("\n");
const flapsAt = (at) => ({ odd: { counters: (second) => ({ link_downed: Number(second >= at) }) } });

async function inFolder(files, use) {
  const folder = mkdtempSync(`${tmpdir()}/rdmamon-`);
  try {
    for (const [name, bytes] of Object.entries(files)) {
      mkdirSync(`${folder}/${name}`.replace(/[^/]*$/, ""), { recursive: true });
      writeFileSync(`${folder}/${name}`, bytes);
    }
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const firstLineOf = (files, ...args) =>
  inFolder(files, async (folder) => (await cli([...args, folder])).stdout.split("\n")[0].replaceAll("`", ""));

test("many hosts are compared as `compare` does, and each can be opened", async (viewer) => {
  const files = fleetOf(6, { 2: flapsAt(4), 3: { odd: { firmware: "28.39.1002" } }, 5: flapsAt(2) });
  await viewer.chooseAll(files);
  await eventually(texts(viewer, ".card .verdict"), [await firstLineOf(files, "compare")]);
  assert.equal(await texts(viewer, ".fleet-timeline td .link")(), ["gpu5", "gpu2"]);
  assert.equal(await texts(viewer, ".host")(), ["gpu2 ⚠", "gpu5 ⚠", "gpu1", "gpu4", "gpu6", "gpu3 ⚠"]);
  await viewer.press("/", "3");
  await eventually(texts(viewer, ".host-group"), ["1 hostmlx5_1: firmware 28.39.1002gpu3 ⚠"]);
  await viewer.find(".host").click();
  await eventually(texts(viewer, "h1"), ["gpu3"]);
  await viewer.press("c");
  await eventually(texts(viewer, "h1"), ["6 hosts"]);
  await viewer.find(".fleet-timeline td .link").first().click();
  await eventually(texts(viewer, "h1"), ["gpu5"]);
  await viewer.button("← Compare").click();
  await eventually(texts(viewer, "h1"), ["6 hosts"]);
});

test("a dropped folder is compared, a spoilt file is a finding, and names stay text", async (viewer) => {
  const markup = "<img src=x onerror=alert(1)>";
  const files = { "a/node.pcapng": hostRecording("gpu1"), "b/node.pcapng": hostRecording(markup, flapsAt(2)) };
  await inFolder({ ...files, "c/node.pcapng": "", "README": "Notes" }, async (folder) => {
    const session = await viewer.page.context().newCDPSession(viewer.page);
    const data = { items: [], files: [folder], dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"]) {
      await session.send("Input.dispatchDragEvent", { type, x: 200, y: 200, data });
    }
    await eventually(texts(viewer, ".host"), [`${markup} ⚠`, "gpu1"]);
  });
  const found = (await texts(viewer, ".finding summary")()).join("\n");
  assert.match(found, "c/node.pcapng It could not be read.");
  assert.not.match(found, "README");
  assert.is(await viewer.page.locator("img").count(), 0);
});

test("a rotation is read in order as one, as --from does, also past a file that is cut", async (viewer) => {
  const part = (from) => hostRecording("gpu1", { from, seconds: 3, serial: 1, ...flapsAt(8) });
  const files = {
    "node.pcapng": part(8),
    "node.1.pcapng": part(4).slice(0, -9),
    "node.2.pcapng.gz": gzipSync(part(0)),
  };
  await viewer.chooseAll(files);
  const firstLine = await firstLineOf(files, "check", "--from");
  await eventually(texts(viewer, ".card .verdict"), [firstLine]);
  // The counter rises between two files.
  assert.match((await texts(viewer, ".finding summary")()).join("\n"), "mlx5_1/1 The link went down once.");
  assert.match(await viewer.find(".headline").textContent(), /^gpu1.*for 11 s/);
  assert.match(
    await notices(viewer)(),
    /^3 files are read as one, from node.2.pcapng.gz to node.pcapng.\nnode.1.pcapng: /,
  );
});

test("other files of one host can be compared instead", async (viewer) => {
  const after = hostRecording("gpu1", { from: 60, kernel: "6.9.0" });
  await viewer.chooseAll({ "after.pcapng": after, "before.pcapng": hostRecording("gpu1") });
  await viewer.button("Compare them instead").click();
  await eventually(texts(viewer, ".host"), ["gpu1 (before.pcapng) ⚠", "gpu1 (after.pcapng) ⚠"]);
});

test("a host is opened from a file that holds several", async (viewer) => {
  await viewer.chooseAll({ "all.pcapng": concat(Object.values(fleetOf(3))) });
  await viewer.button("Compare them").click();
  await viewer.button("Open gpu2").click();
  await eventually(texts(viewer, "h1"), ["gpu2"]);
});

test("pcaps of one kind are joined, and no file is dropped without a word", async (viewer) => {
  const at = (seconds, linkType = 101) => pcap(linkType, [{ data: roce(mad({ tid: seconds })), seconds }]);
  const text = new TextEncoder().encode("Notes");
  await viewer.chooseAll({ "a.pcap": at(1_700_000_009), "b.pcap": at(1_700_000_001), "notes.txt": text });
  await eventually(notices(viewer), /^2 files are read as one, from b.pcap to a.pcap.\nnotes.txt: .* It is left out./);
  await viewer.show("Messages");
  await eventually(() => viewer.column("Time (UTC)"), ["22:13:21.000000", "22:13:29.000000"]);
  await viewer.chooseAll({ "a.pcap": at(1), "b.pcap": at(2, 228) });
  await eventually(notices(viewer), /^a.pcap and b.pcap differ in format or link type/);
  await viewer.chooseAll({ "a.txt": text, "b.txt": text });
  await eventually(notices(viewer), /^None of the files can be read as a capture. a.txt: /);
});

test("the comparison fits a narrow window", async (viewer) => {
  await viewer.chooseAll(fleetOf(3, { 2: flapsAt(2) }));
  await viewer.find(".host").first().waitFor();
  const overflow = (view) => [document.documentElement, view].map((one) => one.scrollWidth - one.clientWidth);
  assert.equal(await viewer.find(".view").evaluate(overflow), [0, 0]);
}, { viewport: { width: 360, height: 700 } });

test.run();
