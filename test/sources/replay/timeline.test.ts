import { suite } from "uvu";
import * as assert from "uvu/assert";
import { openCapture } from "../../../src/sources/replay/replay.ts";
import { cli } from "../../support/cli.ts";
import { fixture, fixturePath } from "../../support/fixtures.ts";
import { capture, counters, devices, event, exchange, failureOf, qp, qpDump, replayOf, START } from "./script.ts";

const test = suite("replay through time");

const names = async (replay) => (await replay.devices()).map(({ index, name }) => `${index}:${name}`);
const sent = async (replay) => {
  const { value, clock } = await replay.portCounters((await replay.devices())[0], 1);
  return [(clock - START) / 1000, Number(value[0].stat_hwcounter_entry_value)];
};
const polls = (...seconds) => seconds.map((second, i) => [second, devices("a"), counters(i)]);

async function walk(bytes, seconds, options = {}) {
  const replay = await openCapture(bytes, { position: "start", ...options }), samples = [];
  do samples.push(await sent(replay)); while (await replay.advance(seconds));
  return samples;
}

test("a device keeps its resources through a rename, and loses them when it is added again", async () => {
  const renamed = [devices("a"), qpDump([qp(4)]), event("RENAME", { dev_index: 0, dev_name: "b" })];
  const replay = await replayOf(renamed), [device] = await replay.devices();
  assert.equal([device.name, (await replay.resources("qp", device)).value], ["b", [qp(4)]]);
  const again = await replayOf(renamed, devices("", "b"));
  assert.equal(await names(again), ["1:b"]);
  assert.is((await failureOf(again.resources("qp", device))).code, "not_found");
  assert.is((await failureOf(again.resources("qp", (await again.devices())[0]))).code, "not_recorded");
});

test("changes count where the kernel accepted them", async () => {
  const replay = await replayOf(
    devices("a", "b", "c"),
    exchange("SYS_GET", {}, [{ sys_netns_mode: 1 }]),
    exchange("SET", { dev_index: 0, dev_name: "new" }, []),
    exchange("SET", { dev_index: 1, dev_name: "new" }, [], { errno: 17 }),
    exchange("SET", { dev_index: 1, dev_dim: 1 }, []),
    exchange("DELLINK", { dev_index: 2 }, []),
    exchange("SYS_SET", { sys_netns_mode: 0 }, []),
  );
  assert.equal([await names(replay), await replay.system()], [["0:new", "1:b"], { sys_netns_mode: 0 }]);
  assert.is((await replay.devices())[1].attributes.dev_dim, 1);
  assert.match((await failureOf(replay.change("DELLINK", {}))).message, "--from");
});

test("a port follows its netdev's events", async () => {
  const link = { dev_index: 0, port_index: 1 };
  const before = [
    devices("a"),
    exchange("PORT_GET", link, [{ ...link, port_state: "ACTIVE", ndev_index: 3, ndev_name: "eth0" }]),
  ];
  const netdevAfter = async (...events) => {
    const replay = await replayOf(before, events);
    return (await replay.port((await replay.devices())[0], 1)).value.ndev_name;
  };
  assert.is(await netdevAfter(event("NETDEV_RENAME", { ndev_index: 3, ndev_name: "up" })), "up");
  assert.is(await netdevAfter(event("NETDEV_DETACH", link)), undefined);
});

test("advance goes to the nearest sample, and at least to the next", async () => {
  const bytes = capture(polls(0, 1.02, 1.99, 3.01, 3.98, 5));
  assert.equal((await walk(bytes, 0)).map(([, value]) => value), [0, 1, 2, 3, 4, 5]);
  assert.equal((await walk(bytes, 1)).map(([, value]) => value), [0, 1, 2, 3, 4, 5]);
  assert.equal((await walk(bytes, 2)).map(([, value]) => value), [0, 2, 4, 5]);
  assert.equal((await walk(bytes, Infinity)).map(([, value]) => value), [0, 5]);
  assert.equal((await walk(bytes, 1, { since: "+2s", at: "+4s" })).map(([, value]) => value), [2, 3, 4]);
});

test("a device that goes between samples is still there in the last that read it", async () => {
  const bytes = capture(devices("a", "b"), counters(1), counters(1, 1), 1, devices("a"), counters(2));
  const replay = await openCapture(bytes, { position: "start" });
  assert.equal(await names(replay), ["0:a", "1:b"]);
  await replay.advance(1);
  assert.equal(await names(replay), ["0:a"]);
});

test("time that steps back in another program's capture does not stop the clock", async () => {
  assert.equal(await walk(capture(polls(0, 1, 2, -3600, -3599)), 0), [[0, 0], [1, 1], [2, 2], [3, 3], [4, 4]]);
});

test("moments outside the capture are refused", async () => {
  const bytes = capture(polls(0, 1));
  assert.match((await failureOf(openCapture(bytes, { at: "2020-01-01T00:00Z" }))).message, "before the capture starts");
  assert.match((await failureOf(openCapture(bytes, { position: "start", since: "+5s" }))).message, "earlier --since");
});

test("a real timeline gives each event once, whether stepped or listened to", async () => {
  const open = () => openCapture(fixture("recordings/timeline.pcap"), { position: "start" });
  const expected = ["RENAME", "UNREGISTER", "REGISTER", "NETDEV_ATTACH"], stepped = await open(), taken = [];
  assert.ok(await stepped.watchEvents());
  do taken.push(...await stepped.takeEvents()); while (await stepped.advance(1));
  assert.equal(taken.map(({ attributes }) => attributes.event_type), expected);
  assert.equal(await Array.fromAsync((await open()).events(new AbortController().signal)), taken);
});

test("PerfMgt replies are counter samples", async () => {
  const samples = await (await openCapture(fixture("mad/perfquery-erf.pcap"))).perfSamples();
  const { fields } = samples.find(({ value }) => value.attribute === 0x12).value;
  assert.type(fields.SymbolErrorCounter, "bigint");
  assert.not.ok("PortSelect" in fields);
});

test("a damaged capture gives the answer, and then the damage", async () => {
  const { code, stdout, stderr } = await cli(["--from", "-", "dev"], { stdin: capture(polls(0, 1)).subarray(0, -10) });
  assert.equal([code, stdout.slice(0, 5)], [1, "0: a:"]);
  assert.match(stderr, /cut short at frame \d+, byte offset \d+/);
});

test("options for a capture and for this host do not mix", async () => {
  const from = ["--from", fixturePath("containers/qp.pcap.gz")];
  assert.match((await cli(["dev", "--at", "+1s"])).stderr, "Add --from FILE");
  assert.match((await cli(["dev", ...from, "--write", "-"])).stderr, "Leave out one of them");
  assert.match((await cli(["info", "--sysfs", "/no/such"])).stderr, "there is no /no/such/class");
});

test.run();
