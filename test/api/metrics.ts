// The name of every metric, with its type and labels where a fixture brings it out.
import { METRICS } from "../../src/ui/prometheus/metrics.ts";
import { cli } from "../support/cli.ts";
import { fixturePath } from "../support/fixtures.ts";
import { inCheckout } from "../support/markdown.ts";

const SOURCES = [
  ["--from", inCheckout("samples/fabric.pcapng.gz"), "--fabric"],
  ["--from", inCheckout("samples/incident.pcapng.gz"), "--at", "+20s"],
  ["--sysfs", fixturePath("sysfs/rxe-linux-7.3")],
];

export async function metrics() {
  const lines = Object.values(METRICS).map(({ name }) => name);
  for (const source of SOURCES) {
    const { stdout } = await cli(["export", "--once", "--node-exporter-names", "--processes", "5", ...source]);
    for (const [, name, type] of stdout.matchAll(/^# TYPE (\w+) (\w+)$/gm)) lines.push(`${name} is a ${type}`);
    for (const [, name, labels] of stdout.matchAll(/^(\w+)\{(.*)\} /gm)) {
      for (const [, label] of labels.matchAll(/(\w+)="(?:[^"\\]|\\.)*"/g)) lines.push(`${name} has the label ${label}`);
    }
  }
  return lines;
}
