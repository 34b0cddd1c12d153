import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import * as assert from "uvu/assert";
import { serveMetrics } from "../../../cli/commands/export-server.ts";
import { Exporter } from "../../../src/ui/prometheus/exporter.ts";
import { fixturePath } from "../../support/fixtures.ts";
import { withExporter } from "../../support/metrics.ts";
import { ethernetHost } from "../../support/ethernet-host.ts";
import { ACTIVE_PORT, inFolder, withSysfsTree } from "../../support/sysfs-tree.ts";
import { cli, hostSuite, output, run, start, waitFor } from "../support/mod.ts";

const EXAMPLES = fileURLToPath(new URL("../../../examples/prometheus/", import.meta.url));
const RXE = fixturePath("sysfs/rxe-linux-7.3");
const TIMELINE = fixturePath("recordings/timeline.pcap");
const test = hostSuite("Prometheus", {
  skip: run(["which", "promtool"]).code !== 0 && "Debian's prometheus is not installed",
});

function freePort() {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  listener.close();
  return listener.addr.port;
}

/** A port on which everything that the dashboard shows grows. */
function busyPort(tick) {
  return {
    ...ACTIVE_PORT,
    ...inFolder("counters", {
      port_xmit_data: tick * 1e6,
      port_rcv_data: tick * 1e6,
      port_xmit_packets: tick,
      port_rcv_packets: tick,
      link_downed: tick,
    }),
    ...inFolder("hw_counters", { out_of_sequence: tick, np_cnp_sent: tick, req_transport_retries_exceeded: tick }),
  };
}

test("promtool accepts the example configuration, and its rules pass their tests", () => {
  output(["promtool", "check", "config", "prometheus.yml"], { cwd: EXAMPLES });
  for (const tests of ["alerts.test.yml", "fabric-alerts.test.yml"]) {
    assert.match(output(["promtool", "test", "rules", tests], { cwd: EXAMPLES }), "SUCCESS");
  }
});

test("promtool finds nothing wrong with the metrics but the word counter in one name", async () => {
  for (
    const source of [["--sysfs", RXE], ["--from", TIMELINE], [
      "--from",
      fixturePath("containers/qp.pcapng"),
      "--processes",
      "5",
    ]]
  ) {
    const { stdout: input } = await cli(["export", "--once", "--node-exporter-names", ...source]);
    assert.match(input, "rdmamon_device_info");
    const { stdout, stderr } = run(["promtool", "check", "metrics"], { input });
    assert.is(
      (stdout + stderr).replace("rdmamon_counter_saturated metric name should not include type 'counter'\n", ""),
      "",
    );
  }
});

/** Runs `use` with a query function, on a Prometheus that scrapes these exporters with the example's rules. */
async function withPrometheus(folder, urls, use) {
  const address = `127.0.0.1:${freePort()}`;
  const config = readFileSync(`${EXAMPLES}prometheus.yml`, "utf8").replace("15s", "500ms\n  evaluation_interval: 500ms")
    .replace('["127.0.0.1:14791"]', JSON.stringify(urls.map((url) => new URL(url).host)));
  writeFileSync(`${folder}/prometheus.yml`, config);
  cpSync(`${EXAMPLES}alerts.yml`, `${folder}/alerts.yml`);
  const flags = [
    `--config.file=${folder}/prometheus.yml`,
    `--storage.tsdb.path=${folder}/data`,
    `--web.listen-address=${address}`,
  ];
  const prometheus = start(["prometheus", ...flags]);
  try {
    await prometheus.waitForLine("Server is ready");
    await use(async (query) => {
      const answer = await (await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`)).json();
      assert.is(answer.status, "success", `${query}: ${answer.error}`);
      return answer.data.result;
    });
  } finally {
    await prometheus.stop();
  }
}

/** Runs `use` with the URL of an exporter for a made-up RoCE adapter, on which every counter grows at each scrape. */
async function withEthernetExporter(use) {
  const source = ethernetHost(Infinity);
  const exporter = new Exporter(source, {
    wants: () => true,
    unmatched: () => [],
    processes: 0,
    check: { expectPorts: 2 },
  });
  const address = `127.0.0.1:${freePort()}`;
  const stop = new AbortController();
  const io = { interruption: () => stop.signal, stderr: { write() {} } };
  const serving = serveMetrics(io, address, async () => {
    await source.advance(1);
    return (await exporter.scrape(60)).text;
  });
  try {
    await use(`http://${address}`);
  } finally {
    stop.abort();
    await serving;
  }
}

test("Prometheus scrapes the exporter, every query of the dashboard has data, and a flap raises its alert", () => {
  const { panels } = JSON.parse(readFileSync(`${EXAMPLES}grafana-dashboard.json`, "utf8"));
  const queries = panels.flatMap(({ targets }) => targets)
    .map(({ expr }) => expr.replaceAll("$__rate_interval", "1m").replace(/\$(instance|device)/g, ".*"));
  return withSysfsTree({ 'odd "name"': busyPort(0) }, ({ root, write }) => {
    let tick = 0;
    const check = async (query) => {
      for (const text of [...queries, 'ALERTS{alertname="RdmaLinkFlapped",alertstate="firing"}']) {
        await waitFor(`data for ${text}`, async () => {
          write('odd "name"', busyPort(Math.floor(tick++ / 5)));
          return (await query(text)).length > 0;
        });
      }
      assert.equal((await query("up")).map(({ value }) => value[1]), ["1", "1", "1"]);
      assert.is((await query('rdmamon_port_rate_bytes_per_second{device!="mlx5_0"}'))[0].metric.device, 'odd "name"');
    };
    return withExporter(
      ["--sysfs", root],
      (live) =>
        withExporter(
          ["--from", TIMELINE],
          (replay) => withEthernetExporter((url) => withPrometheus(root, [live.url, replay.url, url], check)),
        ),
    );
  });
});

test.run();
