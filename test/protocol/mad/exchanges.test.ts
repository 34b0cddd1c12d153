import { test } from "uvu";
import * as assert from "uvu/assert";
import { concat } from "../../../src/capture/chunks.ts";
import { summarize } from "../../../src/capture/summary.ts";
import { ConnectTracker } from "../../../src/protocol/mad/connects.ts";
import { cli, jsonLines } from "../../support/cli.ts";
import { datagram, localRoute, mad, pcap, roce } from "../../support/fabric.ts";
import { fixture, fixturePath } from "../../support/fixtures.ts";
import { big, decodeAll, join, little } from "../../support/wire.ts";

const BACK = { from: 2, to: 1 };
const ask = (tid, options, route) => roce(mad({ tid, ...options }), route);
const answer = (tid, options, route = BACK) => roce(mad({ tid, method: 0x81, ...options }), route);
const decode = async (packets, linkType = 101) => (await decodeAll(pcap(linkType, packets))).messages;
const summaryOf = async (packets, filter) => (await summarize(pcap(101, packets), filter)).summary;

test("a reply is paired by the lower half of its transaction ID, its class and both addresses", async () => {
  const messages = await decode([
    ask(5),
    ask(5, {}, { to: 3 }),
    answer(5, {}, { from: 3, to: 1 }),
    answer(5, { madClass: 5 }),
    answer(6),
    answer(0x200000005n),
  ]);
  assert.equal(messages.map(({ request_frame }) => request_frame), [undefined, undefined, 2, undefined, undefined, 1]);
  assert.is(messages[5].latency_ns, 50_000_000);
});

test("a request that is remembered does not disturb its neighbours in the table", async () => {
  const [request, reply] = [localRoute(datagram(mad())), localRoute(datagram(mad({ method: 0x81 })), BACK)]
    .map((packet) => little.pcapRecord(packet));
  const records = [little.pcapHeader(247)];
  function add(template, tid) {
    const record = template.slice();
    // The record's header, the packet's headers, and the lower half of the ID in the MAD.
    new DataView(record.buffer).setUint32(16 + 28 + 12, tid);
    records.push(record);
  }
  // Enough to fill the table, with a thousand waiting at a time.
  for (let tid = 0; tid < 41_000; tid++) {
    if (tid < 40_000) add(request, tid);
    if (tid >= 1000) add(reply, tid - 1000);
  }
  const { totals } = await summarize(concat(records));
  assert.equal([totals.malformed, totals.mads.requests, totals.mads.unanswered], [0, 40_000, 0]);
});

test("retries are counted, and latency runs from the last one", async () => {
  const messages = await decode([ask(5), ask(5), ask(5), answer(5)]);
  assert.equal(messages.map(({ retry }) => retry), [undefined, 1, 2, undefined]);
  assert.equal([messages[3].request_frame, messages[3].latency_ns], [1, 10_000_000]);
});

test("a transaction ID that is used again is no retry, nor is a packet seen on two interfaces", async () => {
  const messages = await decode([
    ask(5),
    { data: ask(5), fraction: 20 },
    answer(5),
    ask(5, { attribute: 0x1d }),
    answer(5, { attribute: 0x1d }),
    { data: ask(5, { attribute: 0x1d }), seconds: 1_700_000_100 },
  ]);
  assert.equal(messages.filter(({ retry }) => retry), []);
  assert.equal([messages[1].copy, messages[4].request_frame], [true, 4]);
});

test("unanswered requests are listed, whatever the filters show", async () => {
  const packets = [ask(1), ask(2, {}, { to: 9 }), ask(2, {}, { to: 9 }), answer(1), answer(1)];
  assert.equal((await summaryOf(packets)).mad_requests, {
    requests: 2,
    retries: 1,
    unanswered: 1,
    first_unanswered: [{ frame: 2, destination: "192.0.2.9", class: "PerfMgt", attribute: "PortCounters", tries: 2 }],
  });
  const { stdout, stderr } = await cli(["decode", "-j", "--since", "+25ms", "-"], { stdin: pcap(101, packets) });
  assert.is(jsonLines(stdout)[0].request_frame, 1);
  assert.match(stderr, "1 MAD request has no reply here (frame 2).");
});

test("directed routes, traps and segmented replies are paired too", async () => {
  const packet = (options, route) => localRoute(datagram(mad(options), { qp: 0 }), route);
  const table = { madClass: 3, attribute: 0x35, tid: 9 };
  const messages = await decode([
    packet({ madClass: 0x81, attribute: 0x15 }, { from: 4, to: 0xffff }),
    packet({ madClass: 0x81, attribute: 0x15, method: 0x81, status: 0x8000 }, { from: 0xffff, to: 0xffff }),
    packet({ madClass: 1, attribute: 2, method: 5 }),
    packet({ madClass: 1, attribute: 2, method: 7 }, BACK),
    packet({ ...table, method: 0x12 }),
    packet({ ...table, method: 0x92, at: { 24: [1, 1, 3] } }, BACK),
    packet({ ...table, method: 0x12, at: { 24: [1, 2, 1] } }),
    packet({ ...table, method: 0x92, at: { 24: [1, 1, 5] } }, BACK),
  ], 247);
  assert.equal(messages.map(({ request_frame }) => request_frame ?? 0), [0, 1, 0, 3, 0, 5, 0, 5]);
  assert.equal([messages[1].status_name, messages[6].direction, messages[7].fields], ["OK", undefined, {}]);
});

test("a storm of requests is counted in full, and the latest are still paired", async () => {
  const count = 100_000, record = little.pcapRecord(ask(0)), tidAt = record.length - 4 - 256 + 12;
  async function* storm() {
    yield little.pcapHeader(101);
    for (let tid = 1; tid <= count; tid += 1000) {
      const batch = join(Array(1000).fill(record)), view = new DataView(batch.buffer);
      for (let i = 0; i < 1000; i++) view.setUint32(i * record.length + tidAt, tid + i);
      yield batch;
    }
    yield little.pcapRecord(answer(count - 100));
  }
  const { requests, unanswered, first_unanswered } =
    (await summarize(storm(), { commands: ["cm"] })).summary.mad_requests;
  assert.equal([requests, unanswered, first_unanswered.length], [count, count - 1, 20]);
});

test("the extended error counters appear only if that agent announced them or is unknown", async () => {
  const info = (mask2, from) => answer(1, { attribute: 1, at: { 68: big.u32(mask2 << 5) } }, { from, to: 1 });
  const counters = (from) => answer(2, { attribute: 0x1d, at: { 136: big.u64(-1) } }, { from, to: 1 });
  const messages = (await decode([info(2, 2), info(0, 3), counters(2), counters(3), counters(4)])).slice(2);
  assert.equal(messages.map((m) => [m.fields.SymbolErrorCounter, m.saturated, m.unconfirmed_error_counters]), [
    [2n ** 64n - 1n, ["SymbolErrorCounter"], undefined],
    [undefined, [], undefined],
    [2n ** 64n - 1n, ["SymbolErrorCounter"], true],
  ]);
});

const [REQ, MRA, REJ, REP, RTU, DREQ, SIDR_REQ, SIDR_REP] = [0x10, 0x11, 0x12, 0x13, 0x14, 0x15, 0x17, 0x18];
const cm = (attribute, ids, at, route) =>
  roce(mad({ madClass: 7, method: 3, attribute, at: { 24: ids.map(big.u32), ...at } }), route);
const client = (attribute, at) => cm(attribute, [11, attribute === REQ ? 0 : 22], at);
const server = (attribute, at) => cm(attribute, [22, 11], at, BACK);
const because = (reason) => ({ 34: big.u16(reason) });

const CONNECTS = {
  "a handshake": [[client(REQ), server(REP), client(RTU)], { outcome: "established", tries: 1 }],
  "a lost RTU": [[client(REQ), server(REP), server(REP)], { outcome: "accepted" }],
  "a lost RTU and a disconnect": [[client(REQ), server(REP), server(DREQ)], { outcome: "established" }],
  "a reply that never arrives": [[client(REQ), server(REP), server(REP), server(REP)], {
    outcome: "accepted",
    why: "the server kept repeating its reply, so that or the client's RTU does not get through",
  }],
  "silence": [[client(REQ), client(REQ), client(REQ)], { outcome: "unanswered", tries: 3 }],
  "only an MRA": [[client(REQ), server(MRA)], {
    outcome: "unanswered",
    why: "the server asked for more time, then never decided",
  }],
  "a client that gives up": [[client(REQ), client(REJ, because(4))], {
    outcome: "unanswered",
    why: "the client gave up waiting",
  }],
  "a refusal": [[client(REQ), server(REJ, because(28))], {
    outcome: "rejected",
    rejected_by: "server",
    reason: "CONSUMER_DEFINED",
  }],
  "an unknown reason": [[client(REQ), server(REJ, because(99))], { outcome: "rejected", reason: 99 }],
  "a refused reply": [[client(REQ), server(REP), client(REJ, because(10))], {
    rejected_by: "client",
    reason: "STALE_CONN",
  }],
  "a refusal meant for another host": [[client(REQ), cm(REJ, [22, 11], because(8), { from: 2, to: 5 })], {
    outcome: "unanswered",
  }],
  "a datagram service": [[cm(SIDR_REQ, [11]), cm(SIDR_REP, [11], {}, BACK)], { outcome: "established" }],
  "a refused datagram service": [[cm(SIDR_REQ, [11]), cm(SIDR_REP, [11], { 28: 2 }, BACK)], { reason: "REJECTED" }],
};

for (const [name, [packets, expected]] of Object.entries(CONNECTS)) {
  test(`the outcome of a connect with ${name}`, async () => {
    const { list } = (await summaryOf(packets)).connects;
    assert.equal(list, [{ ...list[0], client: "192.0.2.1", ...expected }]);
  });
}

test("a recorded connect names both ends and why it failed", async () => {
  const { stdout } = await cli(["decode", "--summary", fixturePath("mad/roce-any-interface.pcap")]);
  assert.match(stdout, "Connects: 1 established, 1 rejected\n");
  assert.match(
    stdout,
    /192\.0\.2\.1:35623 > 192\.0\.2\.2:9 +rejected by the server: INVALID_SERVICE_ID \(nothing listens/,
  );
  const { list } = (await summarize(fixture("mad/roce-any-interface.pcap"))).summary.connects;
  assert.equal([list[1].client_qpn, list[1].server_qpn, list[1].path_mtu], [19, 18, 1024]);
});

test("a filter that hides the replies gives no outcomes", async () => {
  assert.equal((await summaryOf(CONNECTS["a handshake"][0], { commands: ["REQ"] })).connects.list, []);
});

test("very many connects are all counted, and early failures stay listed", () => {
  const tracker = new ConnectTracker();
  const add = (frame, attribute_name) =>
    tracker.add({ class: 7, frame, attribute_name, source: "a", destination: "b", fields: { LocalCommID: frame } });
  for (let frame = 1; frame <= 100_000; frame++) {
    add(frame, "REQ");
    if (frame !== 3) add(frame, "RTU");
  }
  const { outcomes, list } = tracker.summary();
  assert.equal([outcomes.established, outcomes.unanswered, list[0].frame], [99_999, 1, 3]);
  assert.ok(list.length <= 30_000);
});

test("Linux 7.3's zeroed replies appear, and are explained", async () => {
  const { code, stdout, stderr } = await cli(["decode", "-j", fixturePath("mad/roce-stock-rxe.pcap")]);
  assert.equal([code, jsonLines(stdout).at(-1).error.code], [0, "bad_header"]);
  assert.match(stderr, "2 MADs have a zeroed header");
});

test("--command takes mad, a class or an attribute, in either case", async () => {
  const count = async (names) =>
    jsonLines((await cli(["decode", "-j", "--command", names, fixturePath("containers/qp-beside-roce.pcapng")])).stdout)
      .map(({ attribute_name }) => attribute_name);
  assert.equal(new Set(await count("req,RTU")), new Set(["REQ", "RTU"]));
  assert.equal(await count("cm,perfmgt"), (await count("MAD")).filter(Boolean));
  assert.not((await count("nldev,GET")).some(Boolean));
  assert.match((await cli(["decode", "--command", "PortCountrs", "-"])).stderr, 'Did you mean "PortCounters"?');
});

test.run();
