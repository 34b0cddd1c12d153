// The example alert rules and `check` judge the same made-up hosts, and must agree on each.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { fileURLToPath } from "node:url";
import * as assert from "uvu/assert";
import { checkHealth } from "../../../src/analysis/health/check.ts";
import { DRIVER_TABLES } from "../../../src/protocol/schema/counters/drivers.ts";
import { Exporter } from "../../../src/ui/prometheus/exporter.ts";
import { ethernetHost } from "../../support/ethernet-host.ts";
import { scriptedHost } from "../../support/scripted-host.ts";
import { hostSuite, run } from "../support/mod.ts";

const RULES = fileURLToPath(new URL("../../../examples/prometheus/alerts.yml", import.meta.url));
const MINUTES = 16;
const test = hostSuite("the alert rules", {
  skip: run(["which", "promtool"]).code !== 0 && "Debian's prometheus is not installed",
});

/** A host on which one counter grows at `rate` a second, beside so many packets sent and received a second. */
function growing(path, rate, sent, received = sent) {
  const rates = { [path]: rate };
  if (sent !== undefined) {
    rates["counters/port_xmit_packets"] = sent;
    rates["counters/port_rcv_packets"] = received;
    rates["counters/unicast_rcv_packets"] = received;
  }
  const at = (minute) => Object.entries(rates).map(([file, each]) => [file, Math.floor(each * minute * 60)]);
  const make = () => scriptedHost(MINUTES, (n) => ({ counters: Object.fromEntries(at(n)) }), { step: 60 });
  return { name: `${path} at ${rate}/s beside ${sent} and ${received} packets`, make };
}

function onAdapter(counter, rate) {
  return {
    name: `${counter} at ${rate}/s`,
    make: () => ethernetHost(MINUTES, { rates: { [counter]: rate }, step: 60 }),
  };
}

const driverCounters = (...categories) => [
  ...new Set(
    DRIVER_TABLES.flatMap(({ rows }) => Object.keys(rows).filter((name) => categories.includes(rows[name][0]))),
  ),
];

const HOSTS = [
  // The two directions differ a thousandfold, so that each counter must be held against its own.
  ...driverCounters("loss", "timeout").map((name) => growing(`hw_counters/${name}`, 20, 8e6, 8e3)),
  ...["packet_seq_err", "out_of_sequence", "roce_adp_retrans", "local_ack_timeout_err", "retrans_pkts"].flatMap((
    name,
  ) =>
    [[2, 8e6], [9, 800], [0.5, 50], [0.02, 1], [8000, 8e6], [0.5], [5], [500]].map((rates) =>
      growing(`hw_counters/${name}`, ...rates)
    )
  ),
  ...["np_cnp_sent", "np_ecn_marked_roce_packets", "rp_cnp_handled"].map((name) =>
    growing(`hw_counters/${name}`, 1e5, 8e6)
  ),
  growing("counters/port_xmit_wait", 2e6, 8e6),
  ...[
    "unrecoverable_err",
    "req_transport_retries_exceeded",
    "link_downed",
    "out_of_buffer",
    "rx_icrc_encapsulated",
    "req_cqe_error",
  ]
    .flatMap((name) => [0.1, 50].map((rate) => growing(`hw_counters/${name}`, rate, 8e6))),
  ...[0.01, 1].map((rate) => growing("counters/symbol_error", rate)),
  ...[0.02, 0.2].map((rate) => growing("counters/link_error_recovery", rate)),
  ...[2, 20].map((rate) => growing("counters/port_rcv_errors", rate)),
  growing("cm_rx_msgs/rej", 0.1),
  ...[2, 20].map((rate) => onAdapter("rx_crc_errors", rate)),
  ...[0.005, 1].map((rate) => onAdapter("fec_uncorrectable_blocks", rate)),
  ...["tx_pfc_duration", "rx_pfc_duration", "tx_pause_duration"].flatMap((name) =>
    [0.1e6, 0.3e6, 0.6e6, 0.95e6].map((rate) => onAdapter(name, rate))
  ),
  ...["pause_storm_warnings", "pause_storm_errors", "rx_discards"].map((name) => onAdapter(name, 0.1)),
  onAdapter("rx_pfc_frames", 1000),
  onAdapter("fec_corrected_blocks", 1e5),
];

/** What Prometheus would have scraped once a minute, without the findings. */
async function seriesOf(source, instance) {
  const exporter = new Exporter(source, { wants: () => true, unmatched: () => [], processes: 0 });
  const values = new Map();
  do {
    for (
      const [, name, labels, value] of (await exporter.scrape(60)).text.matchAll(/^(\w+_(?:total|up))\{(.*)\} (\S+)$/gm)
    ) {
      const series = `${name}{instance=${JSON.stringify(instance)},${labels}}`;
      values.set(series, [...values.get(series) ?? [], value]);
    }
  } while (await source.advance(60));
  return Array.from(values, ([series, each]) => ({ series, values: each.join(" ") }));
}

test("they fire, and with the same severity, exactly where check warns", async () => {
  const input_series = [];
  const exp_samples = [];
  for (const { name, make } of HOSTS) {
    input_series.push(...await seriesOf(make(), name));
    const { status } = await checkHealth(make());
    if (status !== "ok") {
      exp_samples.push({ labels: `{instance=${JSON.stringify(name)},severity="${status}"}`, value: 1 });
    }
  }
  assert.ok(exp_samples.length > HOSTS.length / 4 && exp_samples.length < HOSTS.length * 3 / 4);
  const query = {
    expr: 'group by (instance, severity) (ALERTS{alertstate="firing"})',
    eval_time: `${MINUTES - 1}m`,
    exp_samples,
  };
  const folder = mkdtempSync(`${tmpdir()}/rdmamon-alerts-`);
  try {
    const tests = [{ interval: "1m", input_series, promql_expr_test: [query] }];
    writeFileSync(`${folder}/test.yml`, JSON.stringify({ rule_files: [RULES], tests }));
    const { code, stdout, stderr } = run(["promtool", "test", "rules", `${folder}/test.yml`]);
    const listed = (side) => new RegExp(`${side}: (.*)`).exec(stdout + stderr)?.[1].match(/instance=[^}]*/g);
    assert.equal(listed("got"), listed("exp"));
    assert.is(code, 0, stdout + stderr);
  } finally {
    rmSync(folder, { recursive: true });
  }
});

test.run();
