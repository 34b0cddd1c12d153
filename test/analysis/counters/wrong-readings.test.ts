// No command, nor the exporter or the viewer, shows a number that comes from a wrong reading.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { measureSeries } from "../../../src/analysis/counters/measure.ts";
import { selectDevices } from "../../../src/analysis/counters/select.ts";
import { stepAsText } from "../../../src/ui/counters/text.ts";
import { Exporter } from "../../../src/ui/prometheus/exporter.ts";
import { printFrames } from "../../../src/ui/top/interactive.ts";
import { TopModel } from "../../../src/ui/top/monitor.ts";
import { HistoryService } from "../../../src/ui/viewer/history/service.ts";
import { cli } from "../../support/cli.ts";
import { fixture, fixturePath } from "../../support/fixtures.ts";
import { valuesOf } from "../../support/metrics.ts";
import { scriptedHost } from "../../support/scripted-host.ts";

const ZERO_ONCE = "faults/one-zero-reading.pcapng";

/** A host on which one counter has these values, a second apart. */
const reading = (path, values) =>
  scriptedHost(values.length, (n) => ({ counters: values[n] === undefined ? {} : { [path]: values[n] } }));
const spiking = () => reading("hw_counters/packet_seq_err", [10, 10, 54_331, 10, 10]);

async function scrapes(source) {
  const exporter = new Exporter(source, { ...await selectDevices(source, []), nodeExporterNames: false, processes: 0 });
  const texts = [];
  do texts.push((await exporter.scrape(60)).text); while (await source.advance(1));
  return texts;
}

test("counters that read zero once give no rate, no errors and no reset, and the reason is given", async () => {
  for (const command of [["counters"], ["counters", "--interval", "1"], ["top"]]) {
    const { stdout } = await cli([...command, "--from", fixturePath(ZERO_ONCE)]);
    assert.not.match(stdout, /[TP]b\/s|[TP]iB|\+14|reset/);
    assert.match(stdout, command[0] === "top" ? "implausible" : "No rate: a reading was taken back by the next");
  }
});

test("a capture's spike is never shown by counters or top", async () => {
  const reports = await Array.fromAsync(measureSeries(spiking(), { wants: () => true }, { interval: 1 }));
  const series = reports.map((report) => stepAsText(report, { show: "grew", explain: false })).join("");
  const source = spiking();
  let frames = "";
  const options = { seconds: 1, count: Infinity, marks: " .", signal: new AbortController().signal };
  await printFrames(source, await TopModel.open(source), options, (text) => frames += text);
  for (const text of [series, frames]) {
    assert.not.match(text, /54,?321|54.3k/);
    assert.match(text, "a reading was taken back by the next");
  }
});

test("the viewer charts no spike, and lists the reading that it left out", async () => {
  const service = new HistoryService(() => {});
  const { events } = await service.read(new Blob([fixture(ZERO_ONCE)]));
  const { throughput, errors, resets } = service.counterCharts(undefined);
  assert.is(throughput.series.length, 2);
  assert.not.ok(throughput.series.some(({ values }) => values.some((value) => value > 0)));
  assert.equal([errors.series, resets], [[], []]);
  assert.equal(events.map(({ text }) => text), [
    "No rate for port_rcv_errors and 1 more: a reading was taken back by the next",
  ]);
});

test("the exporter leaves out a fall until it is confirmed, and all ones always", async () => {
  const series = async (values) =>
    (await scrapes(reading("hw_counters/packet_seq_err", values)))
      .map((text) => valuesOf(text, "rdmamon_stat_total", { counter: "packet_seq_err" })[0]);
  assert.equal(await series([900, 0, 901]), ["900", undefined, "901"]);
  assert.equal(await series([900, 0, 1]), ["900", undefined, "1"]);
  assert.equal(await series([2 ** 32 - 1, 5, 2 ** 32 - 1]), [undefined, "5", undefined]);
  const bytes = await scrapes(reading("counters/port_xmit_data", [1e14, 0, 1e14]));
  assert.equal(bytes.map((text) => valuesOf(text, "rdmamon_port_transmit_bytes_total").length), [1, 0, 1]);
});

test("counters that vanish are a scrape error until they are back", async () => {
  const texts = await scrapes(reading("hw_counters/packet_seq_err", [1, undefined, undefined, 1]));
  assert.equal(texts.flatMap((text) => valuesOf(text, "rdmamon_scrape_errors")), ["0", "1", "1", "0"]);
});

test.run();
