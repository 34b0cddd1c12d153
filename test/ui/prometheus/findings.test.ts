import { test } from "uvu";
import * as assert from "uvu/assert";
import { Exporter } from "../../../src/ui/prometheus/exporter.ts";
import { cli } from "../../support/cli.ts";
import { valuesOf } from "../../support/metrics.ts";
import { scriptedHost } from "../../support/scripted-host.ts";
import { ACTIVE_PORT, withSysfsTree } from "../../support/sysfs-tree.ts";

const OPTIONS = { wants: () => true, unmatched: () => [], processes: 0, check: {} };

/** A scrape at each sample. A made-up source answers at once, so one turn of the timers lets the judging finish. */
async function scrapes(source, options = OPTIONS) {
  const exporter = new Exporter(source, options);
  const texts = [];
  do {
    texts.push((await exporter.scrape(60)).text);
    await new Promise((resolve) => setTimeout(resolve, 1));
  } while (await source.advance(1));
  return texts;
}

const withFlaps = (values) =>
  scriptedHost(values.length, (n) => ({ counters: { "counters/link_downed": values[n] } }), { step: 30 });
const statuses = (texts) => texts.map((text) => valuesOf(text, "rdmamon_check_status")[0] ?? "-").join("");

test("a flap is a finding for one minute, and there is no OK before growth has been seen", async () => {
  const texts = await scrapes(withFlaps([0, 0, 0, 1, 1, 1, 1, 1, 1, 1]));
  assert.is(statuses(texts), "----002200");
  const flap = { severity: "critical", kind: "flap", device: "mlx5_0", port: 1 };
  assert.equal(valuesOf(texts[6], "rdmamon_check_findings", flap), ["1"]);
});

test("a reading that the next scrape takes back is never judged", async () => {
  assert.match(statuses(await scrapes(withFlaps([0, 0, 255, 0, 0, 0, 0, 0]))), /^-+0+$/);
});

test("between two judgements a scrape reads no more than it does without findings, and no QPs are listed", async () => {
  const reads = async (check) => {
    const host = scriptedHost(10, () => ({ resources: {} }));
    const asked = [];
    const logged = (method) => (...args) => {
      asked.push(`${host.now().clock} ${method}`);
      return host[method](...args);
    };
    const methods = ["sysfs", "resources", "resourceSummary", "port", "portCounters"];
    await scrapes({ ...host, ...Object.fromEntries(methods.map((name) => [name, logged(name)])) }, {
      ...OPTIONS,
      check,
    });
    assert.not.match(asked.join(), "resources");
    return asked.filter((line) => !line.startsWith("0 "));
  };
  assert.equal(await reads({}), await reads(undefined));
});

test("--once has the findings that need no growth, by check's options", () =>
  withSysfsTree({ mlx5_0: ACTIVE_PORT }, async ({ root }) => {
    const once = async (...args) => (await cli(["export", "--once", "--sysfs", root, ...args])).stdout;
    const text = await once("--expect-rate", "400");
    assert.equal(valuesOf(text, "rdmamon_check_findings", { kind: "port_slow", device: "mlx5_0" }), ["1"]);
    assert.not.match(await once(), "port_slow");
    assert.not.match(await once("--no-check"), "rdmamon_check");
  }));

test.run();
