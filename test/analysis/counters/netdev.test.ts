import { test } from "uvu";
import * as assert from "uvu/assert";
import { measureWindow } from "../../../src/analysis/counters/measure.ts";
import { samplePorts } from "../../../src/analysis/counters/sample.ts";
import { RdmamonError } from "../../../src/base/errors.ts";
import { reportAsObject } from "../../../src/ui/counters/data.ts";
import { reportAsText } from "../../../src/ui/counters/text.ts";
import { Exporter } from "../../../src/ui/prometheus/exporter.ts";
import { plainFrame } from "../../../src/ui/top/frame.ts";
import { TopModel } from "../../../src/ui/top/monitor.ts";
import { ethernetHost } from "../../support/ethernet-host.ts";
import { valuesOf } from "../../support/metrics.ts";

const rates = { rx_pfc_duration: 250_000, rx_crc_errors: 2, tx_priority_bytes: 1e9 };
const measured = (options) => measureWindow(ethernetHost(3, options), { wants: () => true }, { interval: 1 });

test("counters shows time paused as a share, bytes by priority, and errors with their meaning", async () => {
  const text = reportAsText(await measured({ rates }), { show: "grew", explain: false });
  assert.match(text, /rx_pfc_duration_prio3 +netdev .* 25\.0% of the time +Time for which the switch paused/);
  assert.match(text, /tx_priority_bytes_prio3 .* 8\.00 Gb\/s/);
  assert.match(text, /rx_crc_errors .* \+4 +2\/s .*cable/);
});

test("every counter of an adapter has a meaning, and each adapter of a bond its own counters", async () => {
  const [{ counters }] = reportAsObject(await measured({ adapters: ["eth0", "eth1"] }), true).ports;
  assert.equal(counters.filter(({ meaning }) => !meaning), []);
  const frames = counters.filter(({ name }) => name.includes("rx_pfc_frames"));
  assert.equal(frames.map(({ name, adapter, priority, growth }) => [name, adapter, priority, growth]), [
    ["eth0/rx_pfc_frames_prio3", "eth0", 3, 50_000n],
    ["eth1/rx_pfc_frames_prio3", "eth1", 3, 50_000n],
  ]);
});

test("top and the exporter show them too", async () => {
  const source = ethernetHost(3, { rates });
  const top = await TopModel.open(source);
  await source.advance(1);
  await top.sample();
  assert.match(plainFrame(top.snapshot, [], " ."), /rx_pfc_duration_prio3 .* 25\.0% of the time/);
  const { text } = await new Exporter(source, { wants: () => true, unmatched: () => [], processes: 0 }).scrape(60);
  const paused = { adapter: "eth0", direction: "received", priority: 3 };
  assert.equal(valuesOf(text, "rdmamon_netdev_paused_seconds_total", paused), ["0.25"]);
  assert.equal(valuesOf(text, "rdmamon_netdev_stat_total", { counter: "rx_crc_errors", category: "link_error" }), [
    "2",
  ]);
});

test("a netdev in another namespace is no error, and one that hangs costs only its own counters", async () => {
  for (const [code, errors] of [["not_found", []], ["timeout", ["Why."]]]) {
    const network = { counters: () => Promise.reject(new RdmamonError(code, "Why.")) };
    const { devices: [device] } = await samplePorts({ ...ethernetHost(1), network });
    assert.equal([device.errors, [...new Set(device.ports[0].counters.map(({ group }) => group))]], [errors, [
      "pma",
      "driver",
    ]]);
  }
});

test.run();
