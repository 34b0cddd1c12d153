import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { decodeMad } from "../../../src/protocol/core/mad.ts";
import { answerPerfMgt } from "../../../src/protocol/mad/agent.ts";
import { encodeMad } from "../../../src/protocol/mad/encode.ts";
import { MadClient } from "../../../src/sources/mad-client.ts";
import { findPeer } from "../../../src/analysis/perf/peer.ts";
import { parseRemote, parseTarget } from "../../../src/analysis/perf/target.ts";
import { PerfQuery } from "../../../src/analysis/perf/query.ts";
import { PerfGrowthTracker } from "../../../src/analysis/perf/run.ts";
import { formatReading } from "../../../src/ui/perf/report.ts";
import { servePerfMgt } from "../../../src/analysis/perf/serve.ts";
import { RdmamonError } from "../../../src/base/errors.ts";
import { toHex } from "../../../src/base/text/escape.ts";
import { cli, jsonLines } from "../../support/cli.ts";
import { mad, pcap, roce } from "../../support/fabric.ts";
import { fixture, fixturePath } from "../../support/fixtures.ts";
import { big, fromHex } from "../../support/wire.ts";

/** A port behind which `respond` gives the MADs that come back. Like the kernel, it returns an unanswered request. */
function portWith(respond) {
  const sent = [], queue = [];
  return {
    sent,
    send(request) {
      const replies = respond(request, sent.push(request)).filter(Boolean);
      queue.push(...replies.map((mad) => ({ mad, hasTimedOut: false })));
      if (!replies.some((reply) => decodeMad(reply).tid === decodeMad(request).tid)) {
        queue.push({ mad: request, hasTimedOut: true });
      }
    },
    receive: () => Promise.resolve(queue.shift()),
  };
}

function queryOn(port, options = {}) {
  const clock = { now: 0 }, refusals = [];
  const query = new PerfQuery(new MadClient(port, { timeout: 5, retries: 2 }), { name: "lid:3", advice: "Look." }, {
    port: 1,
    now: () => ({ time: clock.now, clock: clock.now }),
    onRefusal: (text) => refusals.push(text),
    ...options,
  });
  return { query, clock, refusals };
}

/** An agent with these fields for each attribute, which refuses the others. */
const agentWith = (attributes) => (request) => {
  const { attribute_name, attribute, tid } = decodeMad(request), fields = attributes[attribute_name];
  return [encodeMad({ class: 4, method: 0x81, status: fields ? 0 : 0xc, attribute, tid, fields })];
};

const valuesOf = ({ counters }) => Object.fromEntries([...counters].map(([name, { value }]) => [name, value]));
const failureOf = (promise) => promise.then(() => assert.unreachable("it succeeded"), (error) => error);

test("it sends what perfquery sends, but for the transaction ID", async () => {
  const [plain, extended, errors, discards] = JSON.parse(new TextDecoder().decode(fixture("mad/perfquery.json")));
  const exchanges = [...plain.exchanges, ...[extended, errors, discards].map(({ exchanges }) => exchanges[1])];
  const withTid = (hex, request) => hex.slice(0, 16) + toHex(request.subarray(8, 16)) + hex.slice(32);
  const port = portWith((request, count) => [fromHex(withTid(exchanges[count - 1].response, request))]);
  const values = valuesOf(await queryOn(port, { details: true }).query.read());
  assert.equal(port.sent.map(toHex), exchanges.map(({ request }, i) => withTid(request, port.sent[i])));
  assert.equal([values.SymbolErrorCounter, values.PortXmitData], [8806n, 130729640077694745n]);
});

test("each counter comes from the widest attribute that the agent announces", async () => {
  const read = async (ClassPortInfo) => {
    const PortCounters = { PortXmitData: 1, LinkDownedCounter: 255 };
    const PortCountersExtended = { PortXmitData: 2n, PortUnicastRcvPkts: 3n, LinkDownedCounter: 300n };
    const port = portWith(agentWith({ ClassPortInfo, PortCounters, PortCountersExtended }));
    const { PortXmitData, PortUnicastRcvPkts, LinkDownedCounter } = valuesOf(await queryOn(port).query.read());
    return [PortXmitData, PortUnicastRcvPkts, LinkDownedCounter];
  };
  assert.equal(await read({}), [1n, undefined, 255n]);
  assert.equal(await read({ CapabilityMask: 0x400 }), [2n, undefined, 255n]);
  assert.equal(await read({ CapabilityMask: 0x200, CapabilityMask2: 2 }), [2n, 3n, 300n]);
});

test("PortXmitWait and QP1Dropped are shown and reset only with capability bits 12 and 15", async () => {
  const run = async (CapabilityMask) => {
    const PortCounters = { PortXmitWait: 7, QP1Dropped: 9 };
    const port = portWith(agentWith({ ClassPortInfo: { CapabilityMask }, PortCounters }));
    const { query } = queryOn(port);
    const { PortXmitWait, QP1Dropped } = valuesOf(await query.read());
    await query.reset(["SymbolErrorCounter", "PortXmitWait", "QP1Dropped"]);
    return [PortXmitWait, QP1Dropped, decodeMad(port.sent.at(-1)).resets];
  };
  assert.equal(await run(0), [undefined, undefined, ["SymbolErrorCounter"]]);
  assert.equal(await run(0x1000), [7n, undefined, ["SymbolErrorCounter", "PortXmitWait"]]);
  assert.equal(await run(0x8000), [undefined, 9n, ["SymbolErrorCounter", "QP1Dropped"]]);
});

test("a word is a LID, a GUID, a node or a device, and one that can be either gives both", () => {
  const meaning = (...words) => JSON.parse(JSON.stringify(parseTarget(words)));
  assert.equal(meaning("0x1f", "1-3,7"), { local: {}, remote: { lid: 31 }, ports: [1, 2, 3, 7] });
  assert.equal(meaning("0x200001"), { local: {}, node: "0x200001" });
  assert.equal(meaning("0002:c903:0000:1491", "2"), { local: {}, node: "0002:c903:0000:1491", ports: [2] });
  assert.equal(meaning("leaf2", "1-2"), { local: {}, node: "leaf2", ports: [1, 2] });
  assert.equal(meaning("MF0;a:MQM8700/U1"), { local: {}, node: "MF0;a:MQM8700/U1" });
  assert.equal(meaning("mlx5_0/1", "leaf2", "3"), {
    local: { device: "mlx5_0", number: 1 },
    node: "leaf2",
    ports: [3],
  });
  assert.equal(meaning("leaf2", "14"), {
    local: { device: "leaf2" },
    remote: { lid: 14 },
    otherwise: { local: {}, node: "leaf2", ports: [14] },
  });
});

test("an optional attribute that is refused is reported once, and the rest goes on", async () => {
  const port = portWith(agentWith({ ClassPortInfo: { CapabilityMask: 0x200 }, PortCounters: { PortXmitData: 7 } }));
  const { query, refusals } = queryOn(port);
  await query.read();
  assert.is(valuesOf(await query.read()).PortXmitData, 7n);
  assert.equal(refusals, ["lid:3 refused PortCountersExtended with status 0x000c (UNSUPPORTED_ATTRIBUTE)."]);
  assert.ok(port.sent.every((request) => request[3] === 1));
});

test("lost and busy replies are retried with the same bytes, and stray ones ignored", async () => {
  const port = portWith((request, count) => [
    mad({ method: 0x81, tid: 0, at: { 71: 9 } }),
    count === 2 && encodeMad({ ...decodeMad(request), method: 0x81, status: "BUSY" }),
    count > 2 && answerPerfMgt(request, { linkDowned: 4n }),
  ]);
  assert.is(valuesOf(await queryOn(port).query.read()).LinkDownedCounter, 4n);
  assert.equal([port.sent[1], port.sent[2]], [port.sent[0], port.sent[0]]);
  const { code, message } = await failureOf(queryOn(portWith(() => [])).query.read());
  assert.equal([code, message], ["timeout", "lid:3 did not answer ClassPortInfo in 3 tries of 5 ms. Look."]);
});

test("a saturated or reset counter has no rate", async () => {
  const attributes = {
    ClassPortInfo: {},
    PortCounters: { PortXmitData: 100, SymbolErrorCounter: 65000, PortRcvPkts: 5 },
  };
  const { query, clock } = queryOn(portWith(agentWith(attributes)));
  const readAt = (now, changes) => (clock.now = now, Object.assign(attributes.PortCounters, changes), query.read());
  const first = await readAt(0), second = await readAt(2000, { PortXmitData: 600, SymbolErrorCounter: 65535 });
  const tracker = new PerfGrowthTracker();
  tracker.update(first);
  const text = formatReading(second, tracker.update(second));
  assert.match(text, "PortXmitData:....................600  (+500, 8.00 kb/s)\n");
  assert.match(text, "SymbolErrorCounter:..............65535  (saturated at 16 bits; at least +535)\n");
  const afterReset = tracker.update(await readAt(3000, { PortXmitData: 900, SymbolErrorCounter: 0 }));
  assert.equal([afterReset.get("PortXmitData").status, afterReset.get("PortXmitData").rate], ["reset", undefined]);
});

test("on RoCE it sends from the nearest v2 GID of the peer's family", async () => {
  const gids = [
    ["fd00:1::1", "RoCE v1"],
    ["fe80::1", "RoCE v2"],
    ["::ffff:10.0.0.1", "RoCE v2"],
    ["fd00:2::1", "RoCE v2"],
    ["fd00:1::1", "RoCE v2"],
  ].map(([gid, type], index) => ({ index, gid, type }));
  const peerOf = (word, own = gids) =>
    findPeer(undefined, { device: "rxe0", number: 1, isEthernet: true }, word && parseRemote(word), own);
  const peers = await Promise.all(["FD00:1:0::9", "fe80::9", "10.0.0.9", undefined].map((word) => peerOf(word)));
  assert.equal(peers.map(({ name, address }) => `${name} ${address.global.index}`), [
    "fd00:1::9 4",
    "fe80::9 1",
    "10.0.0.9 2",
    "fd00:2::1 3",
  ]);
  assert.match((await failureOf(peerOf("3"))).message, "RoCE has no LIDs");
  assert.match((await failureOf(peerOf("10.0.0.9", gids.slice(0, 2)))).message, "no IPv4 GID");
});

test("the server answers where a request came from, and keeps silent while it cannot read its counters", async () => {
  const controller = new AbortController(), sent = [], troubles = [];
  const queue = [1, 2, 3].map((lid) => ({ mad: mad(), from: { lid } }));
  const port = { receive: () => Promise.resolve(queue.shift() ?? controller.abort()), send: (_, to) => sent.push(to) };
  const totals = () => queue.length > 0 ? Promise.reject(new RdmamonError("kernel", "Busy.")) : Promise.resolve({});
  const answered = await servePerfMgt(port, {
    totals,
    signal: controller.signal,
    onTrouble: (text) => troubles.push(text),
  });
  assert.equal([answered, sent, troubles], [1, [{ lid: 3 }], ["Busy."]]);
});

test("where no agent answers, sysfs stands in and is labelled, but never for a reset", async () => {
  const root = mkdtempSync(`${tmpdir()}/rdmamon-`);
  try {
    // Under a name that no real device has.
    cpSync(fixturePath("sysfs/rxe-linux-7.3/class/infiniband/rxe0"), `${root}/class/infiniband/copied0`, {
      recursive: true,
    });
    const { code, stdout, stderr } = await cli(["perf", "--sysfs", root, "copied0/1"]);
    assert.is(code, 0);
    assert.match(stdout, /^# Port counters from sysfs: copied0 port 1\n/);
    assert.match(stdout, "LinkDownedCounter:...............255  (saturated at 8 bits)\n");
    assert.match(stderr, "These are sysfs's values instead.");
    const reset = await cli(["perf", "--sysfs", root, "--reset", "copied0/1"]);
    assert.equal([reset.code, reset.stdout], [1, ""]);
  } finally {
    rmSync(root, { recursive: true });
  }
});

test("--from shows a capture's replies, and their rates", async () => {
  const [latest] = jsonLines(
    (await cli(["perf", "-j", "--from", fixturePath("mad/roce-pma.pcap"), "192.0.2.2"])).stdout,
  );
  assert.equal([latest.origin, latest.fields.PortXmitData, latest.bits.PortXmitData], ["capture", 1755, 64]);
  assert.equal(latest.saturated, ["SymbolErrorCounter", "ExcessiveBufferOverrunErrors"]);
  const reply = (words, second) => ({
    data: roce(mad({ method: 0x81, tid: second, at: { 65: 1, 88: big.u32(words) } })),
    seconds: 1_700_000_000 + second,
    fraction: 0,
  });
  const stdin = pcap(101, [reply(0, 0), reply(1000, 2), reply(1300, 5)]);
  const reports = jsonLines((await cli(["perf", "-j", "--from", "-", "--interval", "1"], { stdin })).stdout);
  assert.equal(reports.map(({ changes }) => changes.PortXmitData.rate), [500, 100]);
  assert.match((await cli(["perf", "--from", "-", "7"], { stdin })).stderr, "It has those of 192.0.2.1 port 1.");
});

test("--from heeds the capabilities in the capture", async () => {
  const counters = roce(mad({ method: 0x81, at: { 65: 1, 84: big.u16(9), 104: big.u32(7) } }));
  const withMask = async (mask) => {
    const stdin = pcap(101, [roce(mad({ method: 0x81, attribute: 1, at: { 66: big.u16(mask) } })), counters]);
    const [{ fields }] = jsonLines((await cli(["perf", "-j", "--from", "-"], { stdin })).stdout);
    return [fields.PortXmitWait, fields.QP1Dropped];
  };
  assert.equal([await withMask(0), await withMask(0x9000)], [[undefined, undefined], [7, 9]]);
});

test("a mistyped command line is refused before anything is sent", async () => {
  const refusals = [
    ["49152", "from 1 to 49151"],
    ["3 256", "not a port number"],
    ["3 8-2", "or a range such as 1-8"],
    ["3 1 1", 'does not expect "1"'],
    ["copied0 fe80::zz", "no LID, GID or IP address"],
    ["10.0.0.256", "is no DEV/PORT"],
    ["--counter SymbolErorCounter 3", 'Did you mean "SymbolErrorCounter"'],
    ["--reset --interval 1 3", "does not go with --interval"],
    ["--reset --from x", "does not go with --from"],
    ["--timeout 0 3", "at least 1ms"],
    ["serve", "takes one DEV/PORT"],
    ["serve --reset copied0/1", "is for queries"],
  ];
  for (const [line, message] of refusals) {
    const { code, stderr } = await cli(["perf", ...line.split(" ")]);
    assert.is(code, 1);
    assert.match(stderr, message);
  }
});

test.run();
