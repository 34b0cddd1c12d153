// Simulated connections, captured in each of the ways that captures come. What truly happened is known.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { Syndrome } from "../../support/made-up-traffic.ts";
import { seeded } from "../../support/random.ts";
import { randomConnection, simulate } from "./simulation.ts";
import { membersLike, reportOn } from "./support.ts";

const SEEDS = 20;
const PLACES = ["request before", "request after", "response before", "response after"];

const isRequest = ({ from }) => from === 1;
const byTime = (packets) => packets.toSorted((a, b) => a.time - b.time);

/** The counts of packets, straight from their definitions. */
function countsOf(packets) {
  const requests = packets.filter(isRequest);
  let due = requests[0].slot, retransmitted = 0, gaps = 0;
  for (const { slot, span } of requests) {
    if (slot < due) retransmitted++;
    if (slot > due) gaps++;
    due = Math.max(due, slot + span);
  }
  const naks = (wanted) => packets.filter(({ syndrome }) => syndrome === wanted).length;
  return {
    packets: requests.length,
    retransmitted,
    gaps,
    naks: {
      sequence: naks(Syndrome.sequence),
      not_ready: naks(Syndrome.notReady),
      invalid_request: 0,
      remote_access: 0,
      remote_operation: 0,
    },
  };
}

function deliveryOf({ messages, sourceQp }) {
  const count = (wanted) => messages.filter(({ verb }) => verb === wanted).length;
  return {
    source_qp: sourceQp,
    messages: { send: count("send"), write: count("write"), read: count("read"), atomic: count("atomic") },
    bytes: messages.reduce((sum, { bytes }) => sum + bytes, 0),
  };
}

/** A run that lost something at `places` and had to retransmit. */
function lossyRun(random, connection, places = PLACES) {
  for (;;) {
    const run = simulate({ ...connection, loses: (place) => places.includes(place) && random.chance(0.03) });
    if (countsOf(run.packets).retransmitted > 0) return run.packets;
    connection.messages.push({ verb: "write", bytes: 3 * connection.mtu });
  }
}

/** `scene` returns the packets of a capture, and what is expected of the flow to each QP from 100 on. */
function property(name, scene) {
  test(name, async () => {
    for (let seed = 1; seed <= SEEDS; seed++) {
      const random = seeded(seed);
      const { packets, expected, snap = 128 } = scene(random, randomConnection(random));
      const { flows } = await reportOn(packets, { snap });
      flows.sort((a, b) => a.destination_qp - b.destination_qp);
      assert.equal(flows.map((flow, i) => membersLike(expected[i] ?? {}, flow)), expected, `seed ${seed}`);
    }
  });
}

/** Without IP IDs or responses, a prompt retransmission of a capture's first request looks like a second sighting. */
const withIpIds = (connection) => ({ ...connection, hasIpIds: true });

property("a sound connection has no problem, and all its messages", (_, connection) => {
  const { packets } = simulate(connection);
  return { packets, expected: [{ ...countsOf(packets), ...deliveryOf(connection), problems: [], uncaptured: 0 }] };
});

for (const places of [...PLACES.map((place) => [place]), PLACES]) {
  property(`loss is loss, and each message counts once: ${places.join(", ")}`, (random, connection) => {
    const packets = lossyRun(random, connection, places);
    return { packets, expected: [{ ...countsOf(packets), ...deliveryOf(connection), problems: ["loss"] }] };
  });
}

property("a receiver that is not ready is not loss", (random, connection) => {
  connection.messages.push({ verb: "send", bytes: 5000 }, { verb: "write", bytes: 5000 });
  const { packets, notReady } = simulate({ ...connection, isReady: () => random.chance(0.6) });
  const problems = notReady > 0 ? ["not_ready"] : [];
  return { packets, expected: [{ ...countsOf(packets), ...deliveryOf(connection), problems }] };
});

property("many QPs between two hosts stay apart", (random) => {
  const connections = Array.from({ length: 6 }, (_, i) => randomConnection(random, i));
  const runs = connections.map((each, i) => i % 2 ? lossyRun(random, each) : simulate(each).packets);
  const expected = runs.map((packets, i) => (
    { ...countsOf(packets), ...deliveryOf(connections[i]), problems: i % 2 ? ["loss"] : [] }
  ));
  return { packets: byTime(runs.flat()), expected };
});

for (const hasOnePort of [false, true]) {
  property(`QPs that start at the same PSN are sound, on ${hasOnePort ? "one port" : "their ports"}`, (random) => {
    const connections = Array.from({ length: 4 }, (_, i) => (
      { ...randomConnection(random, i), firstPsn: 0, ...hasOnePort && { port: 49152 } }
    ));
    const runs = connections.map((each) => simulate(each).packets);
    const expected = runs.map((packets, i) => (
      { ...countsOf(packets), ...!hasOnePort && deliveryOf(connections[i]), problems: [] }
    ));
    return { packets: byTime(runs.flat()), expected };
  });
}

for (const isLossy of [false, true]) {
  const kind = isLossy ? "lossy" : "sound", problems = isLossy ? ["loss"] : [];
  const run = (random, connection) => isLossy ? lossyRun(random, connection) : simulate(connection).packets;

  for (const ttl of [64, 63]) {
    property(`a ${kind} connection seen twice, the second time with TTL ${ttl}, counts once`, (random, connection) => {
      const packets = run(random, connection), delay = random.pick([0, 1, 7]);
      return {
        packets: byTime(packets.flatMap((packet) => [packet, { ...packet, ttl, time: packet.time + delay }])),
        expected: [{ ...countsOf(packets), ...deliveryOf(connection), problems }],
      };
    });
  }

  property(`the requests alone of a ${kind} connection`, (random, connection) => {
    const packets = run(random, isLossy ? withIpIds(connection) : connection).filter(isRequest);
    // How many PSNs a read covers is not always known, and so neither are the gaps.
    const { gaps: _, ...counts } = countsOf(packets);
    return { packets, expected: [{ ...counts, source_qp: null, bytes: 0, problems }] };
  });

  property(`a ${kind} connection cut after its base transport header`, (random, connection) => {
    return { packets: run(random, connection), snap: 54, expected: [{ problems }] };
  });
}

property("a start and an end in mid-flow are no problem", (random, connection) => {
  const all = simulate(connection).packets, last = all.findLastIndex(isRequest);
  const first = random.below(last), end = all.findIndex((packet, i) => i >= first && isRequest(packet)) + 1;
  const packets = all.slice(first, end + random.below(all.length));
  return { packets, expected: [{ ...countsOf(packets), problems: [] }] };
});

property("a start in the middle of a recovery invents nothing but loss", (random, connection) => {
  const all = lossyRun(random, withIpIds(connection));
  const due = (end) => Math.max(...all.slice(0, end).filter(isRequest).map(({ slot }) => slot));
  const lastRetry = all.findLastIndex((packet, i) => isRequest(packet) && packet.slot <= due(i));
  const packets = all.slice(random.below(lastRetry));
  const { packets: count, retransmitted } = countsOf(packets);
  return { packets, expected: [{ packets: count, retransmitted, ...retransmitted > 0 && { problems: ["loss"] } }] };
});

property("packets that the capture itself dropped are not loss", (random, connection) => {
  const packets = simulate(connection).packets.filter(() => !random.chance(0.1));
  return { packets, expected: [{ packets: countsOf(packets).packets, retransmitted: 0, problems: [] }] };
});

property("loss is found though the capture drops packets too", (random, connection) => {
  for (;;) {
    const packets = lossyRun(random, connection).filter(() => !random.chance(0.05));
    if (countsOf(packets).retransmitted > 0) return { packets, expected: [{ problems: ["loss"] }] };
  }
});

property("a peer that dies is silent, and not lossy", (random, connection) => {
  // A death between small packets and large ones looks like a path whose MTU is too small.
  connection.messages.unshift({ verb: "write", bytes: 2 * connection.mtu });
  let answers = 1 + random.below(8);
  const loses = (place) => place === "response before" && answers-- <= 0;
  const { packets } = simulate({ ...connection, loses, maxTimeouts: 7 });
  return { packets, expected: [{ ...countsOf(packets), problems: ["no_answer"] }] };
});

test.run();
