import { test } from "uvu";
import * as assert from "uvu/assert";
import { decodeMad } from "../../../src/protocol/core/mad.ts";
import { answerPerfMgt } from "../../../src/protocol/mad/agent.ts";
import { mad } from "../../support/fabric.ts";
import { seeded } from "../../support/random.ts";
import { big } from "../../support/wire.ts";

const TOTALS = {
  transmitBytes: 4107n,
  receiveBytes: 2n ** 64n - 1n,
  transmitPackets: 3n,
  receivePackets: 4n,
  linkDowned: 300n,
};
const tid = 0x1122334455667788n;
const answer = (options) => answerPerfMgt(mad({ tid, ...options }), TOTALS);

test("ClassPortInfo announces extended width", () => {
  assert.equal(answer({ attribute: 1 }), mad({ method: 0x81, tid, attribute: 1, at: { 64: [1, 1, 2, 0] } }));
});

test("PortCounters has only LinkDownedCounter, which stops at 255", () => {
  assert.equal(answer({ at: { 65: 1, 68: 9 } }), mad({ method: 0x81, tid, at: { 65: 1, 71: 255 } }));
});

test("PortCountersExtended has words and packets", () => {
  const at = { 72: [1026, 2n ** 62n - 1n, 3, 4].map(big.u64) };
  assert.equal(answer({ attribute: 0x1d }), mad({ method: 0x81, tid, attribute: 0x1d, at }));
});

test("what it lacks is refused with a proper header", () => {
  assert.equal(answer({ attribute: 0x15 }), mad({ method: 0x81, tid, attribute: 0x15, status: 0x000c }));
  assert.equal(answer({ method: 2 }), mad({ method: 0x81, tid, status: 0x0008 }));
  assert.equal(answer({ method: 0x12 }), mad({ method: 0x92, tid, status: 0x0008 }));
  assert.equal(answer({ version: 2 }), mad({ method: 0x81, tid, status: 0x0004 }));
});

test("a response or another class gets no reply", () => {
  for (const options of [{ method: 0x81 }, { method: 7 }, { madClass: 3 }]) assert.is(answer(options), undefined);
});

test("any bytes get a sound reply or none, and a reply never gets one", () => {
  const random = seeded(2);
  let replies = 0;
  for (let round = 0; round < 5000; round++) {
    const request = random.bytes(random.chance(0.5) ? 256 : random.below(400));
    if (request.length > 18 && random.chance(0.7)) request.set([1, 4, 1, random.pick([1, 1, request[3]])]);
    if (request.length > 18 && random.chance(0.7)) request.set([0, random.pick([1, 0x12, 0x1d])], 16);
    const reply = answerPerfMgt(request, TOTALS);
    if (!reply) continue;
    replies++;
    assert.equal([decodeMad(reply).error, reply.slice(8, 18)], [undefined, request.slice(8, 18)]);
    assert.is(answerPerfMgt(reply, TOTALS), undefined);
  }
  assert.ok(replies > 2000);
});

test.run();
