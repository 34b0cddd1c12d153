import { execFileSync } from "node:child_process";
import { closeSync, openSync, rmSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { parseListen } from "../../../cli/commands/export-server.ts";
import { Exporter } from "../../../src/ui/prometheus/exporter.ts";
import { madeUpSource } from "../../support/made-up-source.ts";
import { cli } from "../../support/cli.ts";
import { valuesOf, withExporter } from "../../support/metrics.ts";
import { ACTIVE_PORT, inFolder, withSysfsTree } from "../../support/sysfs-tree.ts";

const sending = (port_xmit_data) => ({ ...ACTIVE_PORT, ...inFolder("counters", { port_xmit_data }) });
const sent = (text) => valuesOf(text, "rdmamon_port_transmit_bytes_total");
const OPTIONS = { wants: () => true, unmatched: () => [], nodeExporterNames: false, processes: 0 };

function serving(devices, use) {
  return withSysfsTree(
    devices,
    (tree) => withExporter(["--sysfs", tree.root], (exporter) => use({ ...tree, ...exporter })),
  );
}

test("it listens on the loopback unless told otherwise", () => {
  assert.equal([undefined, "80", ":80", "[::1]:80", "node7:80"].map((text) => parseListen(text)), [
    { host: "127.0.0.1", port: 14791 },
    { host: "127.0.0.1", port: 80 },
    { host: undefined, port: 80 },
    { host: "::1", port: 80 },
    { host: "node7", port: 80 },
  ]);
  for (const text of ["", "node7", "::1:80", ":65536"]) assert.throws(() => parseListen(text), /is not an address/);
});

test("each scrape reads afresh, and devices may come and go", () =>
  serving({ a: sending(1) }, async ({ scrape, write, path }) => {
    assert.equal(sent(await scrape()), ["4"]);
    write("a", sending(2));
    write("b", sending(3));
    assert.equal(sent(await scrape({ headers: { "accept-encoding": "identity" } })), ["8", "12"]);
    rmSync(path("a"), { recursive: true });
    assert.equal(sent(await scrape()), ["12"]);
  }));

test("it answers only for its metrics, and names a port that is taken", () =>
  serving({ a: sending(1) }, async ({ url, root }) => {
    const ask = async (path, method) => {
      const response = await fetch(new URL(path, url), { method });
      await response.text();
      return `${response.status} ${response.headers.get("content-type").includes("version=0.0.4")}`;
    };
    assert.equal([await ask("/metrics?a=b"), await ask("/"), await ask("/other"), await ask("/metrics", "POST")], [
      "200 true",
      "200 false",
      "404 false",
      "405 false",
    ]);
    const { code, stderr } = await cli(["export", "--sysfs", root, "--listen", new URL(url).port]);
    assert.is(code, 1);
    assert.match(stderr, "the port is in use");
  }));

test("a file that hangs costs only its device, within the client's time-out, and is told once", () =>
  serving({ a: sending(1), b: sending(2) }, async ({ scrape, path, log }) => {
    const fifo = path("a", "ports/1/counters/link_downed");
    execFileSync("mkfifo", [fifo]);
    try {
      for (let i = 0; i < 2; i++) {
        const text = await scrape({ headers: { "x-prometheus-scrape-timeout-seconds": "0.4" } });
        assert.equal(valuesOf(text, "rdmamon_port_transmit_bytes_total", { device: "b" }), ["8"]);
        assert.equal(valuesOf(text, "rdmamon_scrape_errors"), ["1", "0"]);
      }
      assert.is(log().match(/does not answer in time/g).length, 1);
    } finally {
      closeSync(openSync(fifo, "r+"));
    }
  }));

test("scrapes never pile up on a device, and it comes back when it answers", async () => {
  const { source, host } = madeUpSource([{ name: "a", files: sending(1) }, { name: "b", files: sending(2) }]);
  const exporter = new Exporter(source, OPTIONS), stall = Promise.withResolvers(), reads = [];
  host.beforeSysfs = (name, part) => part === "info" && reads.push(name) && name === "a" && stall.promise;
  for (let i = 0; i < 3; i++) {
    const scrapes = await Promise.all([exporter.scrape(0.01), exporter.scrape(0.01)]);
    assert.equal(scrapes.map(({ text }) => sent(text)), [["8"], ["8"]]);
  }
  assert.equal(reads, ["a", "b", "b", "b"]);
  stall.resolve();
  await new Promise((resolve) => setTimeout(resolve));
  assert.equal(sent((await exporter.scrape(1)).text), ["4", "8"]);
});

test("a scrape ends even if the devices cannot be listed", async () => {
  const { source } = madeUpSource([]);
  source.devices = () => new Promise(() => {});
  const { text, failure } = await new Exporter(source, OPTIONS).scrape(0.01);
  assert.equal([failure.code, valuesOf(text, "rdmamon_scrape_success")], ["timeout", ["0"]]);
});

test.run();
