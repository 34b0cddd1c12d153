import { suite } from "uvu";
import * as assert from "uvu/assert";
import { RdmamonError } from "../../../src/base/errors.ts";
import { Survey } from "../../../src/sources/recording/survey.ts";

const test = suite("what record reads, and when");

/** A source that answers everything with nothing, and logs each question with its second. */
function loggingSource({ dumpMs = 0 } = {}) {
  const host = { clock: 0, names: ["a"], log: [] };
  const answers = {
    devices: () => host.names.map((name, index) => ({ name, index, ports: [1, 2] })),
    sysfsDevices: () => host.names,
    processes: () => new Map(),
    portCounters(_device, port) {
      if (port === 2) throw new RdmamonError("kernel", "There are none.");
      return { value: [{}] };
    },
    resources(kind) {
      if (kind === "qp") host.clock += dumpMs;
      return { value: [] };
    },
  };
  const ask = (method) => (...args) => {
    host.log.push({ method, args, second: Math.floor(host.clock / 1000) });
    return Promise.resolve().then(() => answers[method]?.(...args) ?? { value: {} });
  };
  const own = { now: () => ({ clock: host.clock }), network: new Proxy({}, { get: (_, method) => ask(method) }) };
  return { host, source: new Proxy(own, { get: (_, method) => own[method] ?? ask(method) }) };
}

async function sampleFor(seconds, survey, host) {
  for (let i = 0; i < seconds; i++) {
    const next = host.clock + 1000;
    await survey.sample(1);
    host.clock = Math.max(next, host.clock);
  }
}

const asked = ({ log }, method, word) => log.filter((entry) => entry.method === method && entry.args.includes(word));

test("slow dumps are spaced out to keep to their budget", async () => {
  for (const [dumpMs, seconds] of [[100, [0, 10, 20, 30]], [1500, [0, 15, 30]]]) {
    const { host, source } = loggingSource({ dumpMs });
    await sampleFor(32, new Survey(source, { resourceInterval: 10, resourceBudget: 0.1 }), host);
    const times = asked(host, "resources", "qp").map(({ second }) => second);
    assert.equal(times.map((second) => Math.round(second / 5) * 5), seconds);
  }
});

test("a new device is dumped at once, and the others are not dumped again", async () => {
  const { host, source } = loggingSource();
  const survey = new Survey(source, { resourceInterval: 10 });
  await sampleFor(2, survey, host);
  host.names = ["a", "b"];
  await sampleFor(2, survey, host);
  assert.equal(asked(host, "resources", "qp").map(({ second, args }) => [second, args[1].name]), [[0, "a"], [2, "b"]]);
});

test("it asks for driver QPs, and skips the hw_counters that netlink gave", async () => {
  const { host, source } = loggingSource();
  await sampleFor(2, new Survey(source, { resourceInterval: 10 }), host);
  assert.is(asked(host, "resources", "qp")[0].args[2].driverDetails, true);
  assert.is(asked(host, "resourceSummary", true).length, 2);
  assert.equal(asked(host, "sysfs", "counters")[0].args[2], { skipHwCountersOf: [1] });
});

test("the GIDs are read again at the end, unless the last sample had them", async () => {
  for (const [seconds, readings] of [[1, 1], [3, 2]]) {
    const { host, source } = loggingSource();
    const survey = new Survey(source, { resourceInterval: 10 });
    await sampleFor(seconds, survey, host);
    await survey.finish();
    assert.is(asked(host, "sysfs", "gids").length, readings);
  }
});

test.run();
