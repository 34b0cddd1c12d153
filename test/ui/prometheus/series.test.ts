import { mkdirSync, readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { METRICS } from "../../../src/ui/prometheus/metrics.ts";
import { cli } from "../../support/cli.ts";
import { fixturePath } from "../../support/fixtures.ts";
import { valuesOf } from "../../support/metrics.ts";
import { ACTIVE_PORT, inFolder, withSysfsTree } from "../../support/sysfs-tree.ts";

const RXE = fixturePath("sysfs/rxe-linux-7.3");
const once = async (...args) => (await cli(["export", "--once", ...args])).stdout;
const ofTree = (devices, ...args) => withSysfsTree(devices, ({ root }) => once("--sysfs", root, ...args));

test("a real tree gives bytes, speed and saturation, and no series for a stopped counter", async () => {
  const text = await once("--sysfs", RXE), port = { device: "rxe0", port: 1 };
  assert.equal(valuesOf(text, "rdmamon_port_transmit_bytes_total", port), ["4104"]);
  assert.equal(valuesOf(text, "rdmamon_port_rate_bytes_per_second", port), ["1250000000"]);
  assert.equal(valuesOf(text, "rdmamon_counter_saturated", { counter: "link_downed" }), ["1"]);
  assert.equal(valuesOf(text, "rdmamon_stat_total", { counter: "link_downed" }), ["300"]);
  assert.not.match(text, "node_infiniband");
});

test("--node-exporter-names gives every series that node_exporter gives", async () => {
  const series = (text) =>
    text.split("\n").filter((line) => /^node_infiniband_(?!lifespan)/.test(line)).map((line) =>
      line.replace(/\S+$/, Number)
    ).sort();
  assert.equal(
    series(await once("--sysfs", RXE, "--node-exporter-names")),
    series(readFileSync(`${RXE}/node_exporter.prom`, "utf8")),
  );
});

test("what is saturated or unknown is absent, not zero", async () => {
  const text = await ofTree({
    qib0: inFolder("counters", { port_xmit_data: 2 ** 32 - 1, port_rcv_data: "N/A (no PMA)" }),
  });
  for (const name of ["transmit_bytes_total", "receive_bytes_total", "rate_bytes_per_second", "up"]) {
    assert.not.match(text, `rdmamon_port_${name}`);
  }
});

test("a sum of 32-bit counters falls only to near zero, and a level is a gauge", async () => {
  const text = await ofTree({
    mlx5_0: inFolder("hw_counters", { rx_dct_connect: 2 ** 32 + 5, np_cnp_sent: 2n ** 60n + 1n }),
    mana_0: { ...ACTIVE_PORT, "hw_counters/current_rate": 40 },
  });
  assert.equal(valuesOf(text, "rdmamon_stat_total"), ["1152921504606846977", "5"]);
  assert.match(
    text,
    '# TYPE rdmamon_stat_level gauge\nrdmamon_stat_level{device="mana_0",counter="current_rate",group="driver"} 40\n',
  );
});

test("a sum by category counts each thing once", async () => {
  const text = await ofTree({
    rxe0: { ...inFolder("counters", { link_downed: 3 }), ...inFolder("hw_counters", { link_downed: 3 }) },
  });
  assert.equal(valuesOf(text, "rdmamon_stat_total", { category: "flap" }), ["3"]);
});

test("odd names stay inside their labels", async () => {
  const text = await ofTree({ 'a"} 1\nb\\': inFolder("hw_counters", { "RNR sent, twice": 1 }) });
  assert.match(text, String.raw`{device="a\"} 1\\x0ab\\",port="1",counter="RNR sent, twice",`);
});

test("an unreadable file costs only its own series, and is told", () =>
  withSysfsTree({ a: inFolder("counters", { link_downed: 1 }), b: ACTIVE_PORT }, async ({ root, path }) => {
    mkdirSync(path("a", "ports/1/counters/symbol_error"));
    const { code, stdout, stderr } = await cli(["export", "--once", "--sysfs", root]);
    assert.equal([code, valuesOf(stdout, "rdmamon_stat_total"), valuesOf(stdout, "rdmamon_scrape_errors")], [0, ["1"], [
      "1",
      "0",
    ]]);
    assert.match(stderr, "a: Cannot read symbol_error");
  }));

test("--device and --exclude choose devices", async () => {
  const text = await ofTree(
    { mlx5_0: ACTIVE_PORT, mlx5_1: ACTIVE_PORT, efa_0: ACTIVE_PORT },
    "--device",
    "mlx5_*",
    "--exclude",
    "mlx5_0",
  );
  assert.equal([...new Set(text.match(/device="\w+"/g))], ['device="mlx5_1"']);
});

test("a capture gives resources and their limits", async () => {
  const text = await once("--from", fixturePath("recordings/timeline.pcap")), qps = { device: "rxe1", resource: "qp" };
  assert.equal([valuesOf(text, "rdmamon_resources", qps), valuesOf(text, "rdmamon_resource_limit", qps)], [["1"], [
    "1048560",
  ]]);
});

test("series for processes are opt-in and bounded", async () => {
  const capture = ["--from", fixturePath("containers/qp.pcapng"), "--device", "rxe0"];
  assert.not.match(await once(...capture), "rdmamon_process");
  const all = valuesOf(await once(...capture, "--processes", "100"), "rdmamon_process_resources").map(Number);
  const one = await once(...capture, "--processes", "1");
  assert.ok(all.length > 1);
  assert.equal(valuesOf(one, "rdmamon_process_resources"), [`${Math.max(...all)}`]);
  assert.equal(valuesOf(one, "rdmamon_processes_omitted"), [`${all.length - 1}`]);
});

test("the manual lists every metric, and the examples use no other", () => {
  const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), "utf8");
  const names = Object.values(METRICS).map(({ name }) => name);
  for (const name of names) {
    const short = name.replace("rdmamon_fabric_", "");
    assert.match(read(short === name ? "docs/prometheus.md" : "docs/fabric-metrics.md"), `\`${short}\``);
  }
  const examples = ["alerts.yml", "fabric-alerts.yml", "grafana-dashboard.json"]
    .map((file) => read(`examples/prometheus/${file}`)).join("");
  for (const name of examples.match(/rdmamon_\w+/g)) assert.ok(names.includes(name), name);
});

test.run();
