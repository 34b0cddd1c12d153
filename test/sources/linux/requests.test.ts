import { suite } from "uvu";
import * as assert from "uvu/assert";
import { decodeNetlink } from "../../../src/protocol/core/netlink.ts";
import { encodeNetlink } from "../../../src/protocol/nldev/encode.ts";
import { NLM_F_MULTI } from "../../../src/protocol/schema/netlink.ts";
import { HostClock } from "../../../src/sources/linux/clock.ts";
import { Requests } from "../../../src/sources/linux/requests.ts";

const test = suite("netlink requests to a kernel that misbehaves");

const dumpOf = (dev_index) => ({ command: "RES_SRQ_GET", attributes: { dev_index }, isDump: true });
const table = (seq, ...numbers) =>
  encodeNetlink({
    command: "RES_SRQ_GET",
    seq,
    flags: NLM_F_MULTI,
    attributes: { res_srq: numbers.map((res_srqn) => ({ res_srqn })) },
  });
const done = (seq) => new Uint8Array(Uint32Array.of(20, NLM_F_MULTI << 16 | 3, seq, 0, 0).buffer);
const numbersIn = ({ replies }) => replies.flatMap(({ res_srq = [] }) => res_srq.map(({ res_srqn }) => res_srqn));

/** `answer` is a generator of the datagrams, or of promises of them, for one request. */
function kernel(answer, timeoutMs = 60_000) {
  const sockets = [];
  function openSocket() {
    let datagrams;
    const socket = {
      isClosed: false,
      wasTruncated: false,
      send: (bytes) => Promise.resolve(void (datagrams = answer(decodeNetlink(bytes)[0], socket))),
      receive: () => Promise.resolve(datagrams.next().value),
      close: () => socket.isClosed = true,
    };
    sockets.push(socket);
    return socket;
  }
  return { sockets, requests: new Requests(new HostClock(), undefined, { openSocket, timeoutMs }) };
}

test("a dump of empty tables is given up, and the device still answers", async () => {
  let isEndless = true;
  const { requests, sockets } = kernel(function* ({ seq }) {
    yield table(seq, 1);
    while (isEndless) yield table(seq);
    yield done(seq);
  });
  assert.is((await requests.send(dumpOf(0))).refusal.noAnswer, "endless");
  assert.is(sockets[0].isClosed, true);
  isEndless = false;
  assert.equal(numbersIn(await requests.send(dumpOf(0))), [1]);
});

test("empty tables between rows are no fault", async () => {
  const { requests } = kernel(function* ({ seq }) {
    for (let i = 0; i < 10; i++) yield* [table(seq), table(seq), table(seq, i)];
    yield done(seq);
  });
  assert.is(numbersIn(await requests.send(dumpOf(0))).length, 10);
});

test("replies with another sequence number are passed over", async () => {
  const { requests } = kernel(function* ({ seq }) {
    yield* [table(seq + 1, 9), done(seq + 1), table(seq, 1), done(seq)];
  });
  assert.equal(numbersIn(await requests.send(dumpOf(0))), [1]);
});

test("a truncated datagram fails the request", async () => {
  const { requests } = kernel(function* ({ seq }, socket) {
    socket.wasTruncated = true;
    yield* [table(seq, 1), done(seq)];
  });
  assert.is((await requests.send(dumpOf(0))).refusal.noAnswer, "truncated");
});

test("hung devices cost only themselves until they hold every thread, and they come back", async () => {
  const { promise: recovery, resolve: recover } = Promise.withResolvers();
  const { requests } = kernel(function* ({ seq, attributes }) {
    yield attributes.dev_index < 20 ? recovery.then(() => done(seq)) : done(seq);
  }, 10);
  const outcomes = async (from, to) => {
    const indexes = Array.from({ length: to - from }, (_, i) => from + i);
    const responses = await Promise.all(indexes.map((index) => requests.send(dumpOf(index))));
    return responses.map(({ refusal }) => refusal?.noAnswer ?? "answered");
  };
  assert.equal(await outcomes(4, 1020), [...Array(16).fill("timeout"), ...Array(1000).fill("answered")]);
  assert.equal(await outcomes(0, 21), [...Array(20).fill("timeout"), "no_thread"]);
  recover();
  await new Promise((resolve) => setTimeout(resolve));
  assert.equal(await outcomes(0, 21), Array(21).fill("answered"));
});

test.run();
