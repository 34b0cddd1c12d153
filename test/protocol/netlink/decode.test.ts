import { test } from "uvu";
import * as assert from "uvu/assert";
import { asNetworkMessage, decodeGenericNetlink, decodeNetlink } from "../../../src/mod.ts";
import { cli, jsonLines } from "../../support/cli.ts";
import { fixture, fixturePath } from "../../support/fixtures.ts";
import { big, decodeAll, fromHex, join, little, netlinkPacket } from "../../support/wire.ts";

const NEWLINK = 16, NEWADDR = 20, GETADDR = 22, NEWROUTE = 24, SETDCB = 79;
const { attribute, message, string, u16, u32 } = little;
const route = (...parts) => decodeNetlink(join(...parts), 0);
const link = (...attributes) => route(message(NEWLINK, {}, new Uint8Array(16), ...attributes))[0];

async function captured(name, command) {
  const { messages, error } = await decodeAll(fixture(`ethernet/${name}.pcap`));
  assert.is(error, undefined);
  assert.equal(messages.filter(({ error }) => error), []);
  return messages.filter((message) => message.command === command);
}

test("a link has what `ip link` printed", async () => {
  const { header, attributes } = (await captured("link", "NEWLINK")).at(-1);
  assert.equal(header.ifi_flags, ["UP", "BROADCAST", "RUNNING", "MULTICAST", "LOWER_UP"]);
  const { ifname, mtu, operstate, address, stats64 } = attributes;
  assert.equal([ifname, mtu, operstate, address, stats64.rx_bytes], ["pfc0", 9000, "UNKNOWN", "72:e8:bf:fb:a9:c7", 0n]);
  assert.is(attributes.unknown, undefined);
});

test("addresses, routes, rules and neighbours have what `ip` printed", async () => {
  const addresses = await captured("address", "NEWADDR");
  assert.equal(
    addresses.filter(({ header }) => header.ifa_index === 3)
      .map(({ header, attributes }) => `${attributes.address}/${header.ifa_prefixlen} ${header.ifa_scope}`),
    ["192.0.2.7/24 UNIVERSE", "2001:db8::7/64 UNIVERSE", "fe80::70e8:bfff:fefb:a9c7/64 LINK"],
  );
  const { attributes } = (await captured("route", "NEWROUTE")).at(-1);
  assert.equal(attributes, { table: 254, dst: "198.51.100.0", priority: 310, gateway: "192.0.2.254", oif: 3 });
  const rule = (await captured("rule", "NEWRULE"))[1];
  assert.equal([rule.header.action, rule.attributes.src, rule.attributes.table], ["TO_TBL", "192.0.2.7", 101]);
  const failed = (await captured("neighbour", "NEWNEIGH")).find(({ attributes }) => attributes.dst === "192.0.2.99");
  assert.equal(failed.header.ndm_state, ["FAILED"]);
});

test("DCB has what `dcb` printed", async () => {
  const { pfc, ets, app_table } = (await captured("pfc", "GETDCB"))[1].attributes.ieee;
  assert.equal([pfc.pfc_en, pfc.delay, pfc.requests[3], pfc.indications[3]], [8, 7, 77123n, 5000000321n]);
  assert.equal([ets.tc_tx_bw.slice(0, 3), ets.tc_tsa.slice(1, 3)], [[13, 87, 0], ["ETS", "STRICT"]]);
  assert.equal(app_table.app.map(({ selector, protocol, priority }) => `${selector} ${protocol}:${priority}`).sort(), [
    "DSCP 26:3",
    "DSCP 48:6",
  ]);
});

test("ethtool's number is learnt from the capture, and its replies have what `ethtool` printed", async () => {
  const [, pause] = await captured("pause", "PAUSE_GET");
  assert.equal([pause.generic_family, pause.type, pause.header.cmd], ["ethtool", 23, 22]);
  assert.equal(pause.attributes.stats, { tx_frames: 4401n, rx_frames: 9902n });
  const [, fec] = await captured("fec", "FEC_GET");
  assert.equal([fec.attributes.active, fec.attributes.stats.corrected[4], fec.attributes.stats.uncorr], ["RS", 61021n, [
    313n,
  ]]);
  assert.is((await captured("link-state", "LINKSTATE_GET"))[1].attributes.ext_state, "NO_CABLE");
  const [refusal] = (await captured("link-state", "ERROR")).filter(({ errno }) => errno);
  assert.equal([refusal.errno_name, refusal.request.command], ["EOPNOTSUPP", "WOL_GET"]);
});

const newFamily = (id, name) => message(16, {}, 1, 2, u16(0), string(2, name), attribute(1, u16(id)));
const linkState = (id, ...attributes) => message(id, {}, 6, 1, u16(0), ...attributes);

test("a family whose number was not told, or which has no tables, stays bytes", () => {
  const [before, , , other, known] = decodeNetlink(
    join(linkState(40), newFamily(40, "ethtool"), newFamily(23, "nl80211"), linkState(23), linkState(40)),
    16,
  );
  assert.equal([before.generic_family, before.command, before.payload], [undefined, undefined, fromHex("06010000")]);
  assert.equal([other.generic_family, other.command, other.payload], ["nl80211", undefined, fromHex("06010000")]);
  assert.is(known.command, "LINKSTATE_GET");
  // One call does not leak into the next.
  assert.is(decodeNetlink(linkState(40), 16)[0].command, undefined);
  assert.is(decodeGenericNetlink(linkState(40), { ethtool: 40 })[0].command, "LINKSTATE_GET");
  assert.equal(route(message(36, {}, u32(7)))[0].payload, u32(7));
});

test("a filter by command or family does not hide ethtool's number from the decoder", async () => {
  const decode = async (name) =>
    jsonLines((await cli(["decode", "-j", "--command", name, fixturePath("ethernet/pause.pcap")])).stdout);
  assert.equal((await decode("pause_get")).map(({ frame }) => frame), [7, 8]);
  assert.equal((await decode("ethtool")).map(({ frame }) => frame), [7, 8]);
  assert.equal((await decode("route")).length, 0);
});

test("an earlier attribute, the payload's size or the address family selects how one is read", () => {
  const data = (kind) =>
    link(attribute(18, string(1, kind), attribute(2, attribute(1, u16(100))))).attributes.linkinfo.data;
  assert.equal(data("vlan"), { id: 100 });
  assert.equal(data("vlanx"), fromHex("06000100 64000000"));
  const substate = (state) =>
    decodeGenericNetlink(linkState(23, attribute(5, state), attribute(6, 2)), { ethtool: 23 })[0].attributes
      .ext_substate;
  assert.equal([0, 3, 4].map(substate), ["AN_ACK_NOT_RECEIVED", "BSI_UNSUPPORTED_RATE", 2]);
  assert.equal(route(message(SETDCB, {}, 0, 20, u16(0), attribute(13, 0)))[0].attributes, { ieee: 0 });
  const [bridge] = route(message(NEWLINK, {}, 7, new Uint8Array(15), attribute(26, attribute(2, u16(6), u16(1)))));
  assert.equal([bridge.error, bridge.attributes.af_spec], [undefined, fromHex("08000200 06000100")]);
});

for (const [name, order] of Object.entries({ little, big })) {
  test(`reads structs, network byte order and next hops from a ${name}-endian host`, () => {
    const hop = (index, gateway) =>
      join(order.u16(16), 0x84, 1, order.u32(index), order.attribute(5, 10, 0, 0, gateway));
    const [{ header, attributes }] = route(order.message(
      NEWROUTE,
      {},
      [2, 24, 0, 0, 254, 4, 0, 1],
      order.u32(0x200),
      order.attribute(29, big.u16(4791)),
      order.attribute(9, hop(3, 1), hop(4, 2)),
      order.attribute(18, order.u16(10), fromHex("fe80 0000 0000 0000 0000 0000 0000 0001")),
    ));
    assert.equal([header.rtm_family, header.rtm_protocol, header.rtm_flags], ["INET", "STATIC", ["CLONED"]]);
    assert.equal(attributes, {
      dport: 4791,
      multipath: [
        { rtnh_flags: ["ONLINK", 0x80], rtnh_hops: 1, rtnh_ifindex: 3, gateway: "10.0.0.1" },
        { rtnh_flags: ["ONLINK", 0x80], rtnh_hops: 1, rtnh_ifindex: 4, gateway: "10.0.0.2" },
      ],
      via: { rtvia_family: "INET6", rtvia_addr: "fe80::1" },
    });
  });
}

test("an older kernel's struct has the members that fit, and a newer one's keeps the rest", () => {
  const cache = (...words) =>
    route(message(NEWADDR, {}, new Uint8Array(8), attribute(6, words.map(u32))))[0].attributes;
  assert.equal(cache(1, 2), { cacheinfo: { ifa_prefered: 1, ifa_valid: 2 } });
  assert.equal(cache(1, 2, 3, 4, 5).cacheinfo, { ifa_prefered: 1, ifa_valid: 2, cstamp: 3, tstamp: 4, rest: u32(5) });
});

test("a repeated attribute is an array, and of any other the last counts", () => {
  const { attributes } = link(
    attribute(4, u32(1)),
    attribute(52, string(53, "a"), attribute(99), string(53, "b")),
    attribute(4, u32(2)),
  );
  assert.equal(attributes, {
    prop_list: { alt_ifname: ["a", "b"], unknown: [{ type: 99, data: new Uint8Array(0) }] },
    mtu: 2,
  });
});

test("what the kernel accepts in a request for a dump is not malformed", () => {
  const dump = (...body) => route(message(GETADDR, { flags: 0x301 }, ...body), new Uint8Array(100));
  assert.equal(dump(2, 0, 0, 0).map(({ error, header }) => [error, header.ifa_family]), [[undefined, "INET"]]);
  const [old] = dump(new Uint8Array(16), attribute(29, u32(1)));
  assert.equal([old.error, old.payload.length], [undefined, 16]);
});

test("a malformed message says where, and keeps what can be read", () => {
  const { error, attributes } = link(
    string(3, "eth0"),
    attribute(22, attribute(1), attribute(1, attribute(8, attribute(1, 9)))),
  );
  assert.equal([error.code, error.path, attributes.ifname], [
    "bad_size",
    "vfinfo_list.info[1].stats.tx_packets",
    "eth0",
  ]);
  assert.is(route(message(NEWADDR, {}, 2, 24))[0].error.code, "bad_size");
  assert.is(route(message(NEWROUTE, {}, new Uint8Array(12), attribute(9, u16(4), u16(0))))[0].error.path, "multipath");
  let nested = attribute(4, u32(1));
  for (let i = 0; i < 40; i++) nested = attribute(9, u16(8 + nested.length), new Uint8Array(6), nested);
  assert.is(route(message(NEWROUTE, {}, new Uint8Array(12), nested))[0].error.code, "too_deep");
});

test("text shows the command, the struct's name and the attributes", async () => {
  const capture = join(
    little.pcapHeader(),
    little.pcapRecord(netlinkPacket(message(NEWADDR, {}, 2, 24, 0x80, 0, u32(3), attribute(1, 10, 0, 0, 1)), 0)),
  );
  assert.match(
    (await cli(["decode", "-"], { stdin: capture })).stdout,
    /netlink NEWADDR family=0 .* ifaddrmsg=\{ifa_family=INET ifa_prefixlen=24 ifa_flags=\[PERMANENT\] .*\} address=10.0.0.1\n/,
  );
  assert.match(
    (await cli(["decode", "--tree", "-"], { stdin: capture })).stdout,
    "\n  ifaddrmsg\n    ifa_family: INET\n",
  );
});

test("asNetworkMessage takes every netlink family but RDMA", () => {
  const decoded = link();
  assert.is(asNetworkMessage(decoded), decoded);
  assert.is(asNetworkMessage(decodeNetlink(message(4 << 10))[0]), undefined);
  assert.is(asNetworkMessage(decodeNetlink(little.nldev(1))[0]), undefined);
});

test.run();
