import { test } from "uvu";
import * as assert from "uvu/assert";
import { perfGet } from "../../src/protocol/mad/gets.ts";
import { MadClient } from "../../src/sources/mad-client.ts";
import { seeded } from "../support/random.ts";

/** Answers in a random order, but for the LIDs in `silent`, and notes the most that was ever in flight. */
function shufflingPort(silent = []) {
  const random = seeded(1);
  const pending = [];
  const port = {
    sent: [],
    mostInFlight: 0,
    mostToOneNode: 0,
    send(mad, { lid }) {
      port.sent.push(lid);
      pending.push({ mad: mad.slice(), from: { lid }, hasTimedOut: silent.includes(lid) });
      port.mostInFlight = Math.max(port.mostInFlight, pending.length);
      port.mostToOneNode = Math.max(port.mostToOneNode, pending.filter(({ from }) => from.lid === lid).length);
    },
    receive() {
      const [received] = pending.splice(random.below(pending.length), 1);
      if (!received.hasTimedOut) received.mad[3] = 0x81;
      return Promise.resolve(received);
    },
  };
  return port;
}

/** Asks each of 10 nodes for 40 ports, and returns what became of each request. */
async function askAll(client, onReply = () => {}) {
  const outcomes = [];
  for (let lid = 1; lid <= 10; lid++) {
    const node = {};
    for (let number = 1; number <= 40; number++) {
      client.submit(node, {
        address: { lid },
        encode: (tid) => perfGet(0x12, number, tid),
        onReply: ({ mad, from }) => onReply(outcomes.push(from.lid === lid && mad[65] === number ? "own" : "other")),
        onTimeout: () => outcomes.push(`lost ${lid}`),
      });
    }
  }
  await client.drain();
  return outcomes;
}

const count = (list, value) => list.filter((each) => each === value).length;

test("each request gets its own reply, within the limits on what is in flight", async () => {
  const port = shufflingPort();
  const outcomes = await askAll(new MadClient(port, { timeout: 5, retries: 2, maxInFlight: 7 }));
  assert.equal([count(outcomes, "own"), port.mostInFlight, port.mostToOneNode], [400, 7, 2]);
});

test("a node that does not answer is given up, and costs no other node anything", async () => {
  const port = shufflingPort([3]);
  const outcomes = await askAll(new MadClient(port, { timeout: 5, retries: 2 }));
  assert.equal([count(outcomes, "own"), count(outcomes, "lost 3")], [360, 40]);
  assert.ok(count(port.sent, 3) <= 7 * 3, `${count(port.sent, 3)} MADs went to the silent node`);
});

test("an abort stops the sending", async () => {
  const controller = new AbortController();
  const client = new MadClient(shufflingPort(), { timeout: 5, retries: 2 }, controller.signal);
  const outcomes = await askAll(client, (answered) => answered === 10 && controller.abort());
  assert.is(outcomes.length, 10);
});

test.run();
