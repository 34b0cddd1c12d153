import { test } from "uvu";
import * as assert from "uvu/assert";
import { samplePorts } from "../../../src/analysis/counters/sample.ts";
import { measureWindow } from "../../../src/analysis/counters/measure.ts";
import { checkHealth } from "../../../src/analysis/health/check.ts";
import { parseThresholds } from "../../../src/analysis/health/threshold-file.ts";
import { reportAsText } from "../../../src/ui/counters/text.ts";
import { Exporter } from "../../../src/ui/prometheus/exporter.ts";
import { roceHost } from "../../support/ethernet-host.ts";
import { valuesOf } from "../../support/metrics.ts";

const GB = 1e9;
const brief = ({ findings }) => findings.map(({ severity, kind, device }) => `${severity} ${kind} ${device}`);
const textOf = ({ findings }) => findings.flatMap(({ summary, evidence }) => [summary, ...evidence]).join("\n");
const check = (ports, { samples = 6, thresholds = "", ...options } = {}) =>
  checkHealth(roceHost(samples, [ports].flat(), options), { thresholds: parseThresholds(thresholds, "f") });

const paused = (name, share) => ({ rates: { [name]: share * 1e6 } });
const sending = (roce, byPriority, settings = {}) => ({
  rates: {
    roce_sent: roce,
    ...Object.fromEntries(Object.entries(byPriority).map(([p, rate]) => [`tx_priority_bytes_prio${p}`, rate])),
  },
  ...settings,
});
const NO_PFC = { pfc: [] };

// Each row: what the host is, its ports, every finding, and what their text must hold.
const HOSTS = [
  ["an idle port", {}, []],
  ["corrected FEC blocks", { rates: { fec_corrected_blocks: 1e6, fec_corrected_bits: 1e7 } }, []],
  ["one uncorrectable block", { rates: { fec_uncorrectable_blocks: 0.2 } }, ["note link_error mlx5_0"]],
  ["many", { rates: { fec_uncorrectable_blocks: 30 } }, ["warning link_error mlx5_0"], /FEC.*rose by 150/s],
  ["noise without a link", [{}, { state: "DOWN", rates: { fec_uncorrectable_blocks: 30 } }], [
    "note port_down undefined",
  ]],
  ["a few pauses sent", paused("tx_pfc_duration_prio3", 0.05), ["note pause_sent mlx5_0"], /5\.0% of the time/],
  ["many", paused("tx_pfc_duration_prio3", 0.4), ["warning pause_sent mlx5_0"], /prio3 grew by 40\.0% of 5\.0 s/],
  ["without end", paused("tx_pause_duration", 0.99), ["critical pause_sent mlx5_0"], /pause storm/],
  ["two senders to one receiver", paused("rx_pfc_duration_prio3", 0.5), ["note pause_received mlx5_0"]],
  ["a storm from the switch", paused("rx_pfc_duration_prio3", 1), ["warning pause_received mlx5_0"], /storm from/],
  [
    "two priorities, each within the limit",
    { rates: { tx_pfc_duration_prio3: 0.15e6, tx_pfc_duration_prio4: 0.15e6 } },
    ["note pause_sent mlx5_0"],
  ],
  ["a stall", { rates: { pause_storm_warnings: 0.2 } }, ["warning pause_storm mlx5_0"]],
  ["a long stall", { rates: { pause_storm_errors: 0.2 } }, ["critical pause_storm mlx5_0"], /errors rose by 1/],
  ["a stall before the check", { rates: { pause_storm_errors: () => 4 } }, ["note past_errors mlx5_0"], /storms/],
  ["discards", { rates: { rx_discards: 500 } }, ["note loss mlx5_0"], /The adapter dropped/],

  ["RoCE with PFC, beside TCP and CNPs", sending(GB, { 0: 3 * GB, 3: 1.02 * GB, 6: 0.01 * GB }), []],
  ["TCP alone", sending(0, { 0: 3 * GB }), []],
  ["RoCE that stays in the adapter", sending(GB, { 0: 0.1 * GB }), []],
  ["the same, or not, beside much TCP", sending(GB, { 0: 5 * GB }), ["note lossy_priority mlx5_0"], /may be/],
  ["a few connects", sending(1000, { 0: 1000 }), []],
  ["a fabric without PFC", sending(GB, { 0: GB }, NO_PFC), []],
  ["RoCE in priority 0", sending(GB, { 0: 1.02 * GB }), ["warning lossy_priority mlx5_0"], /priority 0.*3.*DSCP 26/s],
  ["a third of it", sending(3 * GB, { 0: GB, 3: 2 * GB }), ["note lossy_priority mlx5_0"]],
  [
    "RoCE that arrives in priority 1",
    { rates: { roce_received: GB, rx_priority_bytes_prio1: GB } },
    ["warning lossy_priority mlx5_0"],
    /priority 1.*received/s,
  ],
  ["RoCE through a bond", sending(2 * GB, { 3: GB }, { adapters: ["eth0", "eth1"] }), []],

  ["one rail without PFC", [{}, NO_PFC, {}], ["warning pfc_mismatch mlx5_1"], /eth1 has no PFC.*priority 3/s],
  ["one of two", [NO_PFC, {}], ["note pfc_mismatch mlx5_0"]],
  ["one rail with more", [{}, { pfc: [3, 4] }, {}], ["note pfc_mismatch mlx5_1"]],
  ["a storage port of another model", [{}, {}, { ...NO_PFC, model: "MT4125" }], []],
];

HOSTS.forEach(([what, ports, expected, text], row) => {
  test(`${row}, ${what}: ${expected.join(", ") || "no finding"}`, async () => {
    const report = await check(ports);
    assert.equal(brief(report), expected);
    if (text) assert.match(textOf(report), text);
    assert.not.match(report.not_checked.join(), /pause|PFC|priority/);
  });
});

test("a short storm in a long window is found with its time, and a window under 2 s judges none", async () => {
  const storm = (seconds) => (Math.min(Math.max(seconds, 100), 112) - 100 + seconds / 1000) * 0.99e6;
  const report = await check({ rates: { tx_pfc_duration_prio3: storm } }, { samples: 600 });
  assert.equal(brief(report), ["critical pause_sent mlx5_0"]);
  assert.equal([report.findings[0].first - report.start, report.findings[0].last - report.start], [100_000, 115_000]);
  assert.equal(brief(await check(paused("tx_pfc_duration_prio3", 1), { samples: 2 })), ["note pause_sent mlx5_0"]);
});

test("a reading that the next takes back is no pause and no storm", async () => {
  const once = (value) => (seconds) => seconds === 2 ? value : 0;
  assert.equal(
    brief(await check({ rates: { tx_pfc_duration_prio3: once(1.5e6), pause_storm_errors: once(500) } })),
    [],
  );
});

test("each cause comes before what it explains", async () => {
  const losing = sending(GB, { 0: GB });
  const lossy = await check({ ...losing, rates: { ...losing.rates, packet_seq_err: 5000 } });
  assert.equal(lossy.findings.map(({ kind, cause }) => [kind, cause]), [
    ["lossy_priority", undefined],
    ["loss", "lossy_priority"],
  ]);
  const stalled = await check({ rates: { pause_storm_warnings: 1, tx_pfc_duration_prio3: 1e6 } });
  assert.equal(brief(stalled), ["critical pause_storm mlx5_0", "critical pause_sent mlx5_0"]);
});

test("a thresholds file raises each, turns it off, and knows the adapter's counters", async () => {
  const bond = { adapters: ["eth0", "eth1"] };
  for (
    const [port, thresholds, expected] of [
      [paused("tx_pfc_duration_prio3", 0.4), "pause_sent warning 45%", ["note pause_sent"]],
      [paused("rx_pfc_duration_prio3", 0.1), "pause_received critical 5%", ["critical pause_received"]],
      [paused("rx_pfc_duration_prio3", 0.9), "pause_received off", []],
      [paused("rx_pfc_duration_prio3", 0.9), "rx_pfc_duration_prio3 off", []],
      [{ rates: { pause_storm_errors: 1 } }, "pause_storm off", []],
      [{ rates: { pause_storm_warnings: 1 } }, "pause_storm_warnings off", []],
      [sending(GB, { 0: GB }), "lossy_priority note", ["note lossy_priority"]],
      [{ ...bond, rates: { fec_uncorrectable_blocks: 30 } }, "fec_uncorrectable_blocks off", []],
      [{ rates: { fec_uncorrectable_blocks: 30 } }, "link_error off", []],
      [{ ...bond, rates: { rx_priority_discards_prio3: 9 } }, "rx_priority_discards warning 0", ["warning loss"]],
    ]
  ) assert.equal(brief(await check(port, { thresholds })), expected.map((each) => `${each} mlx5_0`), thresholds);
});

test("what the adapter does not show is not checked", async () => {
  const notChecked = async (port) => (await check(port)).not_checked.join("\n");
  assert.match(await notChecked({ isHidden: true }), /^pauses and FEC on mlx5_0\/1.*^PFC on mlx5_0\/1/ms);
  const framesOnly = { only: ["rx_pfc_frames_prio3"], rates: { rx_pfc_frames_prio3: 10 } };
  assert.match(await notChecked(framesOnly), /^the time spent paused on.*^the priority that RoCE is in on/ms);
  assert.equal(brief(await check(framesOnly)), ["note pause_received mlx5_0"]);
});

test("a baseline covers the pauses and storms of a whole job", async () => {
  const port = {
    rates: { tx_pfc_duration_prio3: (s) => Math.min(s, 60) * 0.5e6, pause_storm_warnings: (s) => +(s > 9) },
  };
  const later = roceHost(102, [port]);
  for (let i = 0; i < 100; i++) await later.advance(1);
  const report = await checkHealth(later, { baseline: roceHost(1, [port]) });
  assert.equal(brief(report), ["warning pause_storm mlx5_0", "warning pause_sent mlx5_0"]);
  assert.match(textOf(report), "30.0% of 100.0 s");
});

test("two ports on one adapter count it once, on the adapter's own port", async () => {
  const rates = { pause_storm_errors: 1, tx_pfc_duration_prio3: 0.4e6, rx_crc_errors: 50 };
  const host = () => roceHost(6, [{ rates, adapters: ["eth9"], isSoftware: true }, { rates, adapters: ["eth9"] }]);
  assert.equal([...new Set((await checkHealth(host())).findings.map(({ device }) => device))], ["mlx5_1"]);
  const { text } = await new Exporter(host(), { wants: () => true, unmatched: () => [], processes: 0 }).scrape(60);
  assert.is(valuesOf(text, "rdmamon_netdev_stat_total", { counter: "rx_crc_errors" }).length, 1);
  const report = await measureWindow(host(), { wants: () => true }, { interval: 1 });
  assert.is(reportAsText(report, { show: "grew", explain: false }).match(/rx_crc_errors/g).length, 1);
  const { ports: [software] } = await samplePorts(host());
  assert.match(software.counters.at(-1).supersededBy, /^mlx5_1\/ports\/1\/netdev\/eth9\//);
});

test.run();
