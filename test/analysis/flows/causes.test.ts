// Each cause, and each odd kind of capture, on made-up traffic.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { fixture } from "../../support/fixtures.ts";
import { Op, pauseFrame, Syndrome, tooBigFrame } from "../../support/made-up-traffic.ts";
import { membersLike, reportOn } from "./support.ts";

const write = (psn, more) => ({ opcode: Op.writeOnly, qp: 9, psn, payload: 64, length: 64, asks: true, ...more });
const large = (psn) => write(psn, { payload: 4096, length: 4096 });
const ack = (psn, more) => ({ opcode: Op.ack, from: 2, to: 1, qp: 5, psn, ...more });
const nak = (psn, syndrome = Syndrome.sequence) => ack(psn, { syndrome });
const answered = (count, first = 0) =>
  Array.from({ length: count }, (_, i) => [write(first + i), ack(first + i)]).flat();
/** The packets again and again, 70 ms apart. */
const retried = (count, [first, ...rest]) =>
  Array.from({ length: count }, (_, i) => [{ ...first, time: 70_000 * (i + 1) }, ...rest]).flat();

async function assertFlow(packets, expected, summary) {
  const { flows } = await reportOn(packets);
  assert.is(flows.length, 1);
  assert.equal(membersLike(expected, flows[0]), expected);
  if (summary) assert.match(flows[0].causes[0].summary, summary);
  return flows[0];
}

test("a flow has its marking, MTU, goodput, latency and longest stall", async () => {
  const marking = { dscp: 26, vlan: 3 << 13 | 100, port: 51234 };
  const flow = await assertFlow([
    { ...marking, opcode: Op.writeFirst, qp: 9, psn: 0, payload: 2048, length: 3000, time: 0 },
    { ...marking, opcode: Op.writeLast, qp: 9, psn: 1, payload: 952, asks: true, time: 10 },
    ack(1, { time: 30 }),
    write(2, { time: 900, payload: 1000, length: 1000 }),
    ack(2, { time: 1000 }),
  ], {
    dscp: 26,
    vlan: 100,
    udp_source_port: 51234,
    mtu: 2048,
    bytes: 4000,
    goodput_bytes_per_second: 4e6,
    ack_latency: { samples: 2, min_ns: 20_000, mean_ns: 60_000, max_ns: 100_000 },
  });
  assert.equal([flow.longest_stall.duration_ns, flow.longest_stall.frame], [100_000, 4]);
});

test("loss is placed before or after the capture, among requests or responses", async () => {
  const read = (psn, length, address) => ({ opcode: Op.read, qp: 9, psn, length, address });
  const data = (opcode, psn) => ack(psn, { opcode, payload: 1024 });
  for (
    const [packets, summary] of [
      [[write(3), nak(2), write(2), write(3), ack(3)], /^A request was lost before the place/],
      [[write(2), write(3), nak(2), write(2), write(3), ack(3)], /^A request was lost after the place of capture \(/],
      [[write(2), ack(2), ...retried(1, [write(2), ack(2)])], /^A response was lost after the place/],
      [[write(2), ...retried(1, [write(2), ack(2)])], /^A request was lost after .*, or its response before it/],
      [[
        ...[read(2, 3072, 0), data(Op.readFirst, 2), data(Op.readLast, 4)],
        ...[read(3, 2048, 1024), data(Op.readFirst, 3), data(Op.readLast, 4)],
      ], /^A response was lost before the place/],
    ]
  ) await assertFlow([...answered(2), ...packets], { problems: ["loss"] }, summary);
});

test("a request that is overtaken is reordering, with or without a NAK", async () => {
  await assertFlow([...answered(2), write(3), write(2), ack(3)], { problems: ["reordering"], gaps: 1 });
  const naked = [write(3), write(2), nak(2), write(2), write(3), ack(3)];
  await assertFlow([...answered(2), ...naked], { problems: ["reordering"] });
});

test("rare loss is only a note", async () => {
  const { causes } = await assertFlow([...answered(3000), write(3001), nak(3000), ...answered(2, 3000)], {});
  assert.equal([causes[0].problem, causes[0].severity], ["loss", "note"]);
});

test("the sequence NAKs that follow an RNR NAK are no loss", async () => {
  const send = (psn) => write(psn, { opcode: Op.sendOnly });
  const packets = [send(0), send(1), nak(0, Syndrome.notReady), nak(0), ...retried(1, [send(0), send(1), ack(1)])];
  await assertFlow(packets, { problems: ["not_ready"], bytes: 128 }, /1 RNR NAK/);
});

test("a silent peer is named with the time of its last response", async () => {
  const since = /went silent after its response at 2023-11-14T22:13:20\.000400Z: PSN 2 was retried 3 times/;
  await assertFlow([...answered(2), write(2), ...retried(3, [write(2)])], { problems: ["no_answer"] }, since);
  await assertFlow([write(2), ...retried(7, [write(2)])], { problems: ["no_answer"] }, /never answered/);
});

test("a request that the end of the capture leaves unanswered is no fault", async () => {
  await assertFlow([...answered(2), write(2)], { problems: [], bytes: 128 });
});

test("a long wait that neither a response nor a retry ends is said to be unjudged", async () => {
  const other = (time) => [write(900, { qp: 19, time }), ack(900, { qp: 15 })];
  const remarksAfter = async (time) => (await reportOn([...answered(2), write(2), ...other(time)])).remarks;
  assert.match((await remarksAfter(30e6))[0], /last request of 1 flow.*neither answered nor retried/);
  assert.equal(await remarksAfter(5000), []);
});

test("trouble that a flow never got over is no note, however long the flow ran before", async () => {
  const again = (count, packets) =>
    Array.from({ length: count }, (_, i) => [{ ...packets[0], time: 2e6 + 8000 * i }, ...packets.slice(1)]).flat();
  const refused = [write(9000, { opcode: Op.sendOnly }), nak(9000, Syndrome.notReady)];
  const unheard = [write(9000), ack(9000)];
  for (const [packets, problem] of [[refused, "not_ready"], [unheard, "loss"]]) {
    const stuck = [...answered(9000), ...again(7, packets)];
    const { causes } = await assertFlow(stuck, { problems: [problem] }, /had not recovered/);
    assert.is(causes[0].severity, "warning");
    const recovered = await assertFlow([...stuck, ...problem === "loss" ? [] : [refused[0]], ...answered(1, 9001)], {});
    assert.equal(recovered.causes.map(({ severity }) => severity), ["note"]);
  }
});

test("a read whose data never all arrived is not delivered", async () => {
  const read = (psn, length, address = 0) => ({ opcode: Op.read, qp: 9, psn, length, address });
  const data = (opcode, psn, payload = 1024) => ack(psn, { opcode, payload });
  const delivered = { messages: { send: 0, write: 2, read: 0, atomic: 0 }, bytes: 128 };
  const withHole = [read(2, 3072), data(Op.readFirst, 2), data(Op.readLast, 4)];
  const { causes } = await assertFlow([...answered(2), ...withHole, ...retried(7, [read(3, 2048, 1024)])], {
    ...delivered,
    problems: ["no_answer", "loss"],
  });
  assert.match(causes[1].summary, /before the place of capture \(once\)/);
  // Of each read, only the short last packet passes.
  const tries = [read(2, 9000), read(5, 9000), data(Op.readLast, 4, 808), data(Op.readLast, 7, 808)];
  await assertFlow([...answered(2), ...tries, ...retried(7, tries)], { ...delivered, problems: ["path_mtu"] });
});

test("a packet that comes again just after its acknowledgement is a copy, without IP IDs too", async () => {
  const once = answered(10).map((packet, i) => ({ ...packet, time: 50 * (i >> 1) + 5 * (i & 1) }));
  for (const delay of [30, 400]) {
    const twice = [...once, ...once.map((packet) => ({ ...packet, time: packet.time + delay }))];
    await assertFlow(twice.sort((a, b) => a.time - b.time), { packets: 10, copies: 20, problems: [] });
  }
});

test("a quick retransmission is no copy where the packets before it came once", async () => {
  const packets = [
    ...answered(3),
    write(2, { time: 700 }),
    ack(2),
    ...answered(1, 3),
    write(3, { time: 5000 }),
    ack(3),
  ];
  await assertFlow(packets, { retransmitted: 2, copies: 0, problems: ["loss"] });
});

test("a response whose request the capture lacks is not given to another QP", async () => {
  const { flows } = await reportOn([write(10), ack(899, { qp: 6 }), ack(10), ...answered(2, 11)]);
  assert.equal(flows.map(({ source_qp, uncaptured, bytes }) => [source_qp, uncaptured, bytes]), [[5, 0, 192]]);
});

test("reads that were repaired at the very end are delivered, and their flow is not stuck", async () => {
  const read = (psn) => ({ opcode: Op.read, qp: 9, psn, length: 100, address: psn * 100 });
  const data = (psn) => ack(psn, { opcode: Op.readOnly, payload: 100 });
  const parts = [Op.writeFirst, Op.writeLast].map((opcode, i) => write(3 + i, { opcode, payload: 1024, length: 2048 }));
  const beforeWrite = [read(2), ...parts, ack(4), ...retried(1, [read(2), ...parts, data(2), ack(4)])];
  await assertFlow([...answered(2), ...beforeWrite], { bytes: 128 + 100 + 2048 });
  const repairs = [2, 3, 4].flatMap((psn) => [...[2, 3, 4, 5].slice(psn - 2).map(read), data(psn), data(5)]);
  const { causes } = await assertFlow([...answered(2), ...[2, 3, 4, 5].map(read), data(5), ...repairs], { bytes: 528 });
  assert.not.match(causes[0].summary, "not recovered");
});

test("responses that a mirror delivers just before their requests are paired", async () => {
  const message = (psn) => [
    { opcode: Op.writeFirst, qp: 9, psn, payload: 1024, length: 1100 },
    ack(psn + 1),
    { opcode: Op.writeLast, qp: 9, psn: psn + 1, payload: 76, asks: true },
  ];
  await assertFlow([0, 2, 4].flatMap(message), { source_qp: 5, bytes: 3300, problems: [] });
});

test("a capture's first request can be overtaken too", async () => {
  await assertFlow([write(1, { time: 0 }), write(0, { time: 2 }), write(3), write(2), ack(3)], {
    problems: ["reordering"],
  });
});

test("a refusal names the request, and what follows it is no further problem", async () => {
  for (const [syndrome, problem] of [[0x61, "invalid_request"], [0x62, "remote_access"], [0x63, "remote_operation"]]) {
    const packets = [...answered(2), write(2), write(3), nak(2, syndrome), ...retried(3, [write(2)])];
    const { causes } = await assertFlow(packets, { problems: [problem], bytes: 128 }, /RC_RDMA_WRITE_ONLY in frame 5/);
    assert.is(causes[0].frame, 7);
    assert.not.match(causes[0].summary, /MTU/);
  }
});

test("the MTU is the suspect where only a large packet is invalid", async () => {
  const packets = [...answered(2), large(2), nak(2, Syndrome.invalid)];
  await assertFlow(packets, { problems: ["invalid_request"] }, /MTUs probably differ/);
});

test("a router's complaint shows a path's MTU, however little it quotes", async () => {
  for (const quoted of [128, 28]) {
    const packets = [...answered(2), large(2), { frame: tooBigFrame({ from: 1, ...large(2) }, 1500, quoted) }];
    await assertFlow(packets, { problems: ["path_mtu"], packets: 3 }, /10\.0\.0\.254 dropped .* MTU of 1500/);
  }
});

test("without a complaint, large packets that never arrive point at the path's MTU", async () => {
  await assertFlow([...answered(2), large(2), ...retried(4, [large(2)])], { problems: ["path_mtu"] }, /probably/);
  const tries = [large(2), write(3)];
  await assertFlow([...answered(2), ...tries, nak(2), ...retried(4, tries)], { problems: ["path_mtu"] });
  // The small packet would have drawn a NAK from a peer that lives.
  await assertFlow([...answered(2), ...tries, ...retried(4, tries)], { problems: ["no_answer"] });
});

test("a path that carries another QP's large packets is not too small", async () => {
  const problemsBeside = async (port) => {
    const other = [{ ...large(900), qp: 19, port }, ack(900, { qp: 15, port })];
    return (await reportOn([...other, ...answered(2), large(2), ...retried(4, [large(2)])])).flows[0].problems;
  };
  assert.equal(await problemsBeside(50000), ["no_answer"]);
  // Another UDP port may be hashed to another link.
  assert.equal(await problemsBeside(50001), ["path_mtu"]);
});

test("a PSN that is used for other data is no retransmission's", async () => {
  await assertFlow(fixture("flows/psn-reused.pcap"), { problems: ["psn_reused"] }, /PSN 102/);
  const packets = [...answered(2), write(1, { address: 0x9000 }), ack(1)];
  await assertFlow(packets, { problems: ["psn_reused"] }, /frame 3 had used it/);
});

test("marks and CNPs are congestion, unless they are rare", async () => {
  const cnp = ack(0, { opcode: Op.cnp });
  await assertFlow([...answered(9), cnp], { problems: ["congestion"], cnps: 1 }, /1 CNP/);
  await assertFlow([...answered(9), write(9, { marked: true })], { problems: ["congestion"], ecn_marked: 1 });
  await assertFlow([...answered(500), write(500, { marked: true }), cnp], { problems: [], ecn_marked: 1, cnps: 1 });
});

test("pauses trouble the flows of their priority, and a pause of the link all", async () => {
  for (const [priority, problems] of [[3, ["paused"]], [5, []], [undefined, ["paused"]]]) {
    const pauses = [{ frame: pauseFrame(priority) }, { frame: pauseFrame(priority, 0) }];
    const { flows, pauses: [{ frames }] } = await reportOn([write(0, { dscp: 26 }), ...pauses, ack(0)]);
    assert.equal([flows[0].problems, frames], [problems, 1]);
  }
});

test("trouble on one port, or between one pair of hosts, points at a path", async () => {
  const flow = (qp, host, isLossy) => {
    const lost = [write(3), nak(2), ...answered(2, 2)];
    return [...answered(2), ...isLossy ? lost : answered(2, 2), ...answered(1, 4)].map((packet) => (
      { ...packet, ...packet.from ? { from: host } : { to: host }, qp: packet.qp + 10 * qp, port: 50000 + qp }
    ));
  };
  const pathsOf = async (describe) => {
    const { suspect_paths } = await reportOn(Array.from({ length: 12 }, (_, i) => flow(i, ...describe(i))).flat());
    return suspect_paths.map(({ hosts, udp_source_port }) => [hosts, udp_source_port]);
  };
  assert.equal(await pathsOf((i) => [2, i === 4]), [[["10.0.0.1", "10.0.0.2"], 50004]]);
  assert.equal(await pathsOf((i) => [i < 3 ? 7 : 2, i < 3]), [[["10.0.0.1", "10.0.0.7"], null]]);
  assert.equal(await pathsOf((i) => [2 + i % 3, i % 2 === 0]), []);
});

test("an acknowledged packet that was never seen is the capture's loss", async () => {
  const { flows, remarks } = await reportOn([...answered(2), write(3), ack(3)]);
  assert.equal([flows[0].problems, flows[0].gaps, flows[0].uncaptured], [[], 1, 1]);
  assert.match(remarks[0], /1 packet that the capture itself dropped/);
});

test("the responses alone still show a refusal", async () => {
  const expected = { source: "10.0.0.1", source_qp: 5, destination_qp: null, problems: ["remote_access"] };
  await assertFlow([ack(1), nak(2, Syndrome.access)], expected);
});

test("a QP number that is used anew is another flow", async () => {
  const { flows } = await reportOn([...answered(3), ...answered(2, 0x700000)]);
  assert.equal(flows.map(({ packets, problems }) => [packets, problems]), [[3, []], [2, []]]);
});

test("so is one that a later job uses with nearby PSNs", async () => {
  const outcome = async (first, second) =>
    (await reportOn([...first, { ...second[0], time: 60e6 }, ...second.slice(1)])).flows
      .map(({ source_qp, bytes, problems }) => [source_qp, bytes, problems]);
  const fromOtherQp = answered(2).map((packet) => ({ ...packet, port: 51000, ...packet.from && { qp: 6 } }));
  assert.equal(await outcome(answered(3), fromOtherQp), [[5, 192, []], [6, 128, []]]);
  const dead = [...answered(3), write(3), ...retried(7, [write(3)])];
  assert.equal(await outcome(dead, answered(2, 200_000)), [[5, 192, ["no_answer"]], [5, 128, []]]);
  // An adapter that tries another path after a timeout still retries the same request.
  const rerouted = [write(3, { port: 51000 }), ack(3)];
  assert.equal(await outcome([...answered(3), write(3)], rerouted), [[5, 256, ["loss"]]]);
  assert.equal(await outcome(answered(4), rerouted), [[5, 256, ["loss"]]]);
  // A capture can miss a stretch of a sound flow.
  assert.equal(await outcome(answered(3), answered(2, 6000)), [[5, 320, []]]);
});

test("UD has a flow for each sender and no sequence, and UC loses whole messages", async () => {
  const datagram = (sourceQp, psn) => ({ opcode: Op.ud | Op.sendOnly, qp: 9, sourceQp, psn, payload: 100 });
  const { flows } = await reportOn([datagram(5, 1), datagram(6, 1), datagram(5, 40)]);
  assert.equal(flows.map(({ source_qp, bytes, problems }) => [source_qp, bytes, problems]), [[5, 200, []], [
    6,
    100,
    [],
  ]]);
  const part = (opcode, psn) => ({ opcode: Op.uc | opcode, qp: 9, psn, payload: 1024 });
  const packets = [part(Op.sendFirst, 0), part(Op.sendLast, 2), part(Op.sendFirst, 3), part(Op.sendLast, 4)];
  await assertFlow(packets, { transport: "UC", bytes: 2048, problems: ["loss"] }, /UC never retransmits/);
});

test("XRC is followed as RC is", async () => {
  const packets = [...answered(2), write(3), nak(2), ...answered(2, 2)];
  const inXrc = packets.map((packet) => ({ ...packet, opcode: packet.opcode | Op.xrc }));
  await assertFlow(inXrc, { transport: "XRC", bytes: 256, problems: ["loss"] });
});

test.run();
