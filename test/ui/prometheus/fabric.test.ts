import { test } from "uvu";
import * as assert from "uvu/assert";
import { FabricExporter } from "../../../src/ui/prometheus/fabric-exporter.ts";
import { FabricSeries, MAX_EXPORTED_LINKS } from "../../../src/ui/prometheus/fabric-series.ts";
import { fatTree, hostName } from "../../support/cabling.ts";
import { cli } from "../../support/cli.ts";
import { MadeUpFabric } from "../../support/made-up-fabric.ts";
import { inCheckout } from "../../support/markdown.ts";
import { valuesOf, withExporter } from "../../support/metrics.ts";

const SAMPLE = inCheckout("samples/fabric.pcapng.gz");
const UPLINK = { name: "leaf1", port: 7, peer_name: "spine0", peer_port: 2 };
const DOWNLINK = { name: "spine0", port: 2, peer_name: "leaf1", peer_port: 7 };

function exported() {
  const fabric = new MadeUpFabric(fatTree());
  const exporter = new FabricExporter(async () => ({ last: (await fabric.sweep()).sweep }));
  async function sweep() {
    fabric.time += 60_000;
    const { text } = await exporter.sweep();
    return Object.assign((name, labels) => valuesOf(text, `rdmamon_fabric_${name}`, labels), { text });
  }
  return { fabric, sweep };
}

test("each end has its counters under the names of both, and a full counter has no value", async () => {
  const { fabric, sweep } = exported();
  fabric.port("leaf1", 7).counters = { PortXmitData: 2n ** 62n + 1n, SymbolErrorCounter: 65535, PortXmitWait: 9 };
  fabric.port("spine0", 2).counters = { PortRcvErrors: 5 };
  const values = await sweep();
  assert.equal(values("transmit_bytes_total", UPLINK), [String(2n ** 64n + 4n)]);
  assert.equal(values("transmit_wait_ticks_total", UPLINK), ["9"]);
  assert.equal(values("errors_total", { ...DOWNLINK, counter: "PortRcvErrors" }), ["5"]);
  assert.equal(values("errors_total", { ...UPLINK, counter: "SymbolErrorCounter" }), []);
  assert.equal(values("saturated", { ...UPLINK, counter: "SymbolErrorCounter" }), ["1"]);
  assert.equal([values("link_rate_bytes_per_second", UPLINK), values("link_up").length], [["25000000000"], 32]);
  assert.equal([values("nodes", { type: "switch" }), values("status")], [["6"], ["1"]]);
});

test("growth is judged from one sweep to the next", async () => {
  const { fabric, sweep } = exported();
  assert.equal((await sweep())("findings"), []);
  fabric.port("spine0", 2).counters.SymbolErrorCounter = 500;
  assert.equal((await sweep())("findings", { ...UPLINK, kind: "link_error", severity: "critical" }), ["1"]);
  assert.equal((await sweep())("status"), ["0"]);
});

test("a link that went down stays at 0 until a port is cabled anew, and an unseen one has no value", async () => {
  const { fabric, sweep } = exported();
  await sweep();
  fabric.unplug("leaf1", 7);
  for (let i = 0; i < 2; i++) assert.equal((await sweep())("link_up", UPLINK), ["0"]);
  fabric.plug("leaf1", 9, "spine0", 2);
  fabric.nodes.get("leaf3").isSilent = true;
  const values = await sweep();
  assert.equal([values("link_up", UPLINK), values("link_up", { name: "leaf3" })], [[], []]);
  assert.equal(values("link_up", { ...UPLINK, port: 9 }), ["1"]);
});

test("odd names stay text, and twins give no series twice", async () => {
  const { fabric, sweep } = exported();
  fabric.nodes.get("leaf1").description = 'a"} 1\nb\\';
  const [original, twin] = [2, 3].map((host) => fabric.nodes.get(hostName(host)));
  Object.assign(twin, { guid: original.guid, description: original.description });
  const lines = (await sweep()).text.split("\n").filter((line) => line && !line.startsWith("#"));
  for (const line of lines) assert.match(line, /^rdmamon_fabric_\w+(\{(\w+="([^"\\]|\\[\\"])*",?)+\})? [\d.]+$/);
  assert.is(new Set(lines.map((line) => line.replace(/ \S+$/, ""))).size, lines.length);
});

test("scrapes start no sweep, and a failed sweep leaves no old values", async () => {
  const fabric = new MadeUpFabric(fatTree());
  let sweeps = 0;
  const exporter = new FabricExporter(async () => {
    if (++sweeps === 2) throw new Error("The port is gone.");
    return { last: (await fabric.sweep()).sweep };
  });
  exporter.sweep();
  for (let i = 0; i < 2; i++) assert.equal(valuesOf(await exporter.text(60), "rdmamon_fabric_sweep_success"), ["1"]);
  assert.is(sweeps, 1);
  assert.is((await exporter.sweep()).failure.message, "The port is gone.");
  assert.equal((await exporter.text(60)).match(/^rdmamon.*/gm), ["rdmamon_fabric_sweep_success 0"]);
});

test("sweeps go on after one that fails, and end with the work", async () => {
  const fabric = new MadeUpFabric(fatTree());
  let sweeps = 0;
  const exporter = new FabricExporter(async () => {
    if (++sweeps === 1) throw new Error("The port is gone.");
    return { last: (await fabric.sweep()).sweep };
  });
  const failures = [], work = Promise.withResolvers();
  await exporter.sweepDuring(() => work.promise, 0.001, ({ failure }) => {
    failures.push(failure?.message);
    if (failures.length === 2) work.resolve();
  });
  assert.equal([failures, sweeps], [["The port is gone.", undefined], 2]);
});

test("a fabric too large for a scrape is refused", () => {
  const topology = { links: new Array(MAX_EXPORTED_LINKS + 1) };
  assert.throws(() => new FabricSeries().text({ topology }), /32,769 links, and a scrape holds at most 32,768/);
});

test("a saved sweep is printed or served", async () => {
  const { stdout } = await cli(["export", "--once", "--fabric", "--from", SAMPLE]);
  assert.equal(valuesOf(stdout, "rdmamon_fabric_findings", { kind: "link_slow", name: "leaf2", port: 11 }), ["1"]);
  await withExporter(["--fabric", "--from", SAMPLE], async ({ scrape }) => assert.is(await scrape(), stdout));
});

test("options that do not go together are refused", async () => {
  const refusals = [
    [["--once", "--sweep-port", "mlx5_0"], "Add --fabric"],
    [["--fabric", "--sweep-interval", "10ms"], "at least 1s"],
    [["--fabric", "--once", "--sweep-interval", "5"], "--once sweeps once"],
    [["--fabric", "--from", SAMPLE, "--sweep-port", "mlx5_0"], "--sweep-port is for this host"],
    [["--fabric", "--from", inCheckout("samples/incident.pcapng.gz")], "holds no sweep"],
  ];
  for (const [args, why] of refusals) assert.match((await cli(["export", ...args])).stderr, why);
});

test.run();
