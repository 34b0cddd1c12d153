// The live network, against a kernel that answers with the bytes that `ip`, `dcb` and `ethtool` got from a real one.
import { isDeepStrictEqual } from "node:util";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { decodeCapture, decodeGenericNetlink, decodeNetlink, encodeNetworkMessage } from "../../../src/mod.ts";
import { describeLinkDown, isLinkDownReason } from "../../../src/sources/link-down-reasons.ts";
import { LiveNetwork } from "../../../src/sources/linux/network/live-network.ts";
import { fixture } from "../../support/fixtures.ts";
import { ending } from "../replay/script.ts";

const test = suite("the live network");

const ETHTOOL = 23, DUMP = 0x300, EOPNOTSUPP = 95, ENODEV = 19;
const REAL_STRINGS = [...new TextDecoder().decode(fixture("ethernet/driver-strings.txt")).matchAll(/ (\w+): (\d+)/g)]
  .map(([, name, value]) => [name, BigInt(value)]);

const exchanges = [];
for (const name of "link address route rule route-get neighbour pfc pause fec link-state".split(" ")) {
  for await (const message of decodeCapture(fixture(`ethernet/${name}.pcap`))) {
    if (message.port_id === 0) exchanges.push({ request: message, replies: [] });
    else if (message.header) exchanges.at(-1).replies.push(message);
  }
}

/** A dump may add filters, which `ip` applies afterwards. Any other request must be the tool's own. */
function asksTheSame(ours, theirs) {
  const isDump = ({ flags }) => (flags & DUMP) === DUMP;
  if (ours.command !== theirs.command || isDump(ours) !== isDump(theirs)) return false;
  if (isDump(ours)) return true;
  if (ours.command === "GETLINK") {
    return ours.attributes.ifname === theirs.attributes.ifname && ours.header.ifi_index === theirs.header.ifi_index;
  }
  // Settings are read without the statistics, which `ethtool -I` adds.
  const expected = ours.command === "PAUSE_GET" && !ours.attributes.header.flags
    ? { header: { dev_name: "pfc0" } }
    : theirs.attributes;
  return isDeepStrictEqual([ours.header, ours.attributes], [theirs.header, expected]);
}

function ioctl(strings, bytes) {
  const words = new Uint32Array(bytes.buffer);
  if (words[0] === 0x37) words[4] = strings.length;
  if (words[0] === 0x1b) {
    words[2] = strings.length;
    strings.forEach(([name], i) => bytes.set(new TextEncoder().encode(name), 12 + 32 * i));
  }
  if (words[0] === 0x1d) {
    words[1] = strings.length;
    new BigUint64Array(bytes.buffer, 8).set(strings.map(([, value]) => value));
  }
  return true;
}

/** `kernel.before(request)` can delay a request, and `kernel.edit(reply)` change an answer. */
function liveNetwork(kernel = {}, timeoutMs = 5000) {
  Object.assign(kernel, { strings: REAL_STRINGS, asked: [], open: 0, ...kernel });
  const openSocket = (family) => {
    const waiting = [];
    kernel.open++;
    return {
      async send(bytes) {
        const [request] = family ? decodeGenericNetlink(bytes, { ethtool: ETHTOOL }) : decodeNetlink(bytes, 0);
        kernel.asked.push(request.command);
        await kernel.before?.(request);
        const known = exchanges.find((exchange) => asksTheSame(request, exchange.request));
        for (const reply of structuredClone(known?.replies ?? [])) {
          kernel.edit?.(reply);
          waiting.push(encodeNetworkMessage({ ...reply, seq: request.seq, flags: 0 }));
        }
        const errno = known ? 0 : request.command === "GETLINK" ? ENODEV : EOPNOTSUPP;
        waiting.push(ending({ seq: request.seq, port_id: 1, errno }));
      },
      receive: () => Promise.resolve(waiting.shift()),
      receiveNow: () => waiting.shift(),
      ethtool: (_, bytes) => Promise.resolve(kernel.asked.push("ioctl") && ioctl(kernel.strings, bytes)),
      close: () => kernel.open--,
    };
  };
  const network = new LiveNetwork({ openSocket, timeoutMs });
  const ask = async (topic, more = { netdev: "pfc0" }) => {
    const outcome = await network.answer({ topic, ...more });
    return outcome.value ?? outcome.error.code;
  };
  return { ask, network, kernel };
}

function byName([{ counters }]) {
  return Object.fromEntries(counters.map(({ name, priority = "", value }) => [`${name}${priority}`, value]));
}

test("a netdev has the addresses, pause, PFC and DSCP that the tools print", async () => {
  const { mtu, addresses, adapters: [adapter] } = await liveNetwork().ask("netdev");
  assert.equal([mtu, addresses[0]], [9000, { address: "192.0.2.7", prefixLength: 24 }]);
  assert.ok(addresses.some(({ address }) => address === "2001:db8::7"));
  assert.equal([adapter.pause, adapter.pfcPriorities, adapter.downReason], [{ rx: true, tx: false }, [3], undefined]);
  assert.equal(adapter.dscpPriorities, [{ dscp: 26, priority: 3 }, { dscp: 48, priority: 6 }]);
});

test("a link without a carrier has ethtool's reason", async () => {
  const edit = ({ header }) => header.ifi_flags &&= ["UP"];
  assert.is((await liveNetwork({ edit }).ask("netdev")).adapters[0].downReason, "no cable");
  const reason = describeLinkDown("LINK_LOGICAL_MISMATCH", "LLM_RS_FEC_IS_NOT_LOCKED");
  assert.is(reason, "link logical mismatch, RS FEC is not locked");
  assert.equal([reason, describeLinkDown(99), "no cable at Acme"].map(isLinkDownReason), [true, true, false]);
});

test("routes, rules and neighbours are those that `ip` prints", async () => {
  const { ask } = liveNetwork();
  assert.equal((await ask("routes")).map(Object.values), [
    ["192.0.2.0/24", undefined, 254],
    ["198.51.100.0/24", "192.0.2.254", 254],
  ]);
  assert.equal(Object.values((await ask("rules", {}))[1]), ["INET", 32765, "192.0.2.7/32", undefined, 101]);
  assert.equal((await ask("neighbours")).map(({ address, state }) => [address, state]), [["192.0.2.99", "FAILED"]]);
  const query = { source: "192.0.2.7", destination: "198.51.100.1" };
  assert.equal(await ask("lookup", query), { netdev: "pfc0", gateway: "192.0.2.254", isLocal: false });
  assert.equal(await ask("lookup", { ...query, destination: "203.0.113.1" }), { error: "EOPNOTSUPP" });
});

test("counters come from the strings, and from netlink only where those lack them", async () => {
  const { ask, kernel } = liveNetwork();
  assert.equal(byName(await ask("counters")), {
    rx_pfc_frames3: 5_000_000_321n,
    rx_pfc_duration3: 900n,
    tx_pfc_frames3: 77_123n,
    tx_pfc_duration3: 450n,
    tx_priority_bytes0: 1000n,
    tx_priority_bytes3: 8_000_000n,
    rx_priority_discards3: 0n,
    rx_discards: 6n,
    rx_crc_errors: 2n,
    pause_storm_errors: 0n,
    rx_pause_frames: 9902n,
    tx_pause_frames: 4401n,
    fec_corrected_blocks: 244_042n,
    fec_uncorrectable_blocks: 313n,
  });
  kernel.asked = [];
  await ask("counters");
  assert.equal(kernel.asked, ["ioctl", "PAUSE_GET", "FEC_GET"]);
});

test("when the driver's strings change, no value gets another's name", async () => {
  const { ask, kernel } = liveNetwork();
  await ask("counters");
  kernel.strings = [...Array.from({ length: 5000 }, (_, i) => [`rx${i}_packets`, 1n]), ["rx_discards_phy", 9n]];
  const counters = byName(await ask("counters"));
  assert.equal([counters.rx_discards, counters.rx_pfc_duration3], [9n, undefined]);
  assert.equal([counters.rx_pfc_frames3, counters.tx_pfc_frames3], [5_000_000_321n, 77_123n], "DCB stands in");
});

test("a netdev that is not here, or cannot be, is not found", async () => {
  const { ask } = liveNetwork();
  for (const netdev of ["eth9", "", "pfc0\0x", "../all", "x".repeat(16)]) {
    assert.is(await ask("netdev", { netdev }), "not_found");
  }
});

test("a driver that hangs costs one wait and one thread, and holds up no other netdev", async () => {
  let resume;
  const hang = new Promise((resolve) => resume = resolve);
  const { ask, network, kernel } = liveNetwork(
    { before: ({ attributes }) => attributes.ifname === "stuck0" && hang },
    500,
  );
  const stuck = { netdev: "stuck0" };
  const waiting = [ask("counters", stuck), ask("netdev", stuck)];
  assert.is((await ask("routes")).length, 2);
  assert.equal(await Promise.all(waiting), ["timeout", "timeout"]);
  assert.is(kernel.asked.filter((command) => command === "GETLINK").length, 2);
  resume();
  await new Promise((resolve) => setTimeout(resolve));
  assert.is(await ask("netdev", stuck), "not_found");
  network.close();
  assert.is(kernel.open, 0);
});

test.run();
