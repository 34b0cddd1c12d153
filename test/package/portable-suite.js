// The checks that the installed package must pass in every runtime. They use nothing but the web platform.
import * as rdmamon from "rdmamon";
import { check, readCounters } from "rdmamon/health";
import { readFabric } from "rdmamon/fabric";
import * as assert from "uvu/assert";
import sweep from "../../samples/fabric.pcapng.gz";
import gzipped from "../fixtures/containers/qp.pcap.gz";
import pcapng from "../fixtures/containers/qp.pcapng";
import zstd from "../fixtures/containers/qp.pcapng.zst";
import mads from "../fixtures/mad/perfquery-erf.pcap";
import strace from "../fixtures/recordings/rdma-res-show-qp.strace";
import timeline from "../fixtures/recordings/timeline.pcap";

async function decodeAll(input) {
  const messages = [];
  for await (const message of rdmamon.decodeCapture(input)) messages.push(message);
  return messages;
}

const qpsIn = async (input) => (await decodeAll(input)).flatMap((message) => message.attributes?.res_qp ?? []);

const CHECKS = {
  "exports what is promised, and no more"() {
    assert.equal(Object.keys(rdmamon).sort(), [
      "RdmamonError",
      "answerPerfMgt",
      "asNetworkMessage",
      "clampCounter",
      "counterDelta",
      "counterRate",
      "decodeCapture",
      "decodeGenericNetlink",
      "decodeMad",
      "decodeNetlink",
      "encodeMad",
      "encodeNetlink",
      "encodeNetworkMessage",
      "readState",
      "saturatingAdd",
      "wordsToBytes",
    ]);
  },
  async "decodes every kind of input, several at once"() {
    const inputs = [pcapng, new Blob([gzipped]), new Blob([zstd]).stream(), [pcapng.slice(0, 9), pcapng.slice(9)]];
    const [first, ...others] = await Promise.all(inputs.map(qpsIn));
    const states = new Map(first.map((qp) => [qp.res_lqpn, qp.res_state]));
    // expected.txt lists QPs 17 to 36, and QP 1 on both devices.
    assert.equal([states.size, states.get(22)], [21, "ERR"]);
    for (const qps of others) assert.equal(qps, first);
    assert.ok((await qpsIn(strace)).length > 0);
  },
  async "gives 64-bit values exactly"() {
    assert.is((await decodeAll(pcapng))[1].attributes.node_guid, 0xa00adefffe8b174en);
  },
  async "decodes MADs"() {
    assert.ok((await decodeAll(mads)).some((mad) => mad.saturated?.includes("LinkDownedCounter")));
  },
  async "errors carry a code and an offset"() {
    const error = await decodeAll(pcapng.subarray(0, 40)).catch((thrown) => thrown);
    assert.equal([error instanceof rdmamon.RdmamonError, error.code, typeof error.offset], [
      true,
      "truncated",
      "number",
    ]);
  },
  async "judges a saved sweep"() {
    const { status, links } = await readFabric(new Blob([sweep]));
    const slow = links.findLast(({ problems }) => problems.includes("link_slow"));
    assert.equal([status, slow.width, slow.ends.map(({ name }) => name)], ["warning", "1X", ["leaf2", "spine2"]]);
  },
  "encodes netlink"() {
    const attributes = { dev_name: "é", res_src_addr: { family: "INET6", address: "fe80::1", port: 1 } };
    assert.equal(
      rdmamon.decodeNetlink(rdmamon.encodeNetlink({ command: "SET", attributes }))[0].attributes,
      attributes,
    );
  },
  "answers PerfMgt"() {
    const request = rdmamon.encodeMad({ class: "PerfMgt", method: "Get", attribute: "PortCountersExtended" });
    assert.is(rdmamon.decodeMad(rdmamon.answerPerfMgt(request, { transmitBytes: 4104n })).fields.PortXmitData, 1026n);
  },
  "does counter arithmetic"() {
    assert.equal(rdmamon.counterDelta(250n, 255n, { bits: 8, kind: "saturating" }), {
      growth: 5n,
      status: "saturated",
    });
    assert.is(rdmamon.wordsToBytes(2n ** 64n - 1n), 2n ** 66n - 4n);
  },
  async "reads a capture's state at a moment"() {
    const namesAt = async (at) => (await (await rdmamon.readState(timeline, { at })).devices()).map(({ name }) => name);
    assert.equal([await namesAt("+5s"), await namesAt(undefined)], [["rxe0", "rxe1"], ["rxe1", "rxe0"]]);
    const state = await rdmamon.readState(timeline), [device] = await state.devices();
    assert.type((await state.counters(device, 1)).value.get("sent_pkts"), "bigint");
    assert.is((await state.resources("mr", device).catch((error) => error)).code, "not_recorded");
  },
  async "judges a capture"() {
    const { status, findings } = await check(timeline), { ports } = await readCounters(timeline);
    assert.equal([status, findings[0].kind], ["critical", "flap"]);
    assert.ok(ports[0].counters.some(({ growth, meaning }) => growth > 0n && meaning));
  },
};

const results = {};
for (const [name, check] of Object.entries(CHECKS)) {
  try {
    await check();
    results[name] = "ok";
  } catch (error) {
    results[name] = `${error.message} ${error.details ?? ""}`;
  }
}
console.log(JSON.stringify(results));
