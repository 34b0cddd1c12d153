import { test } from "uvu";
import * as assert from "uvu/assert";
import { summarize } from "../../../src/capture/summary.ts";
import { cli, jsonLines } from "../../support/cli.ts";
import * as fabric from "../../support/fabric.ts";
import { fixture, fixturePath } from "../../support/fixtures.ts";
import { seeded } from "../../support/random.ts";
import { big, decodeAll, join, little, netlinkPacket } from "../../support/wire.ts";

const { cooked, cookedV2, datagram, erf, ethernet, ipv4, ipv6, localRoute, mad, pcap, transport, udp, vlan } = fabric;
const REPLY = mad({ method: 0x81, at: { 65: 1, 68: big.u16(513), 104: big.u32(9) } });
const MAD = datagram(REPLY), V4 = ipv4(udp(MAD)), V6 = ipv6(udp(MAD)), GLOBAL = ipv6(MAD, { next: 0x1b });

const OVER_V4 = { carrier: "roce_v2", source: "192.0.2.1", destination: "192.0.2.2" };
const OVER_V6 = { carrier: "roce_v2", source: "fd00::1", destination: "fd00::2" };
const OVER_V1 = { ...OVER_V6, carrier: "roce_v1" };
const BY_LID = { carrier: "infiniband", source: "lid:1", destination: "lid:2", source_lid: 1, destination_lid: 2 };

const ENCAPSULATIONS = {
  "Ethernet and IPv4": [1, ethernet(0x0800, V4), OVER_V4],
  "Ethernet and IPv6": [1, ethernet(0x86dd, V6), OVER_V6],
  "a VLAN tag": [1, ethernet(0x8100, vlan(100, 0x0800, V4)), { ...OVER_V4, vlan: 100 }],
  "two VLAN tags": [1, ethernet(0x88a8, vlan(5, 0x8100, vlan(0, 0x86dd, V6))), { ...OVER_V6, vlan: 0 }],
  "IPv4 options": [101, ipv4(udp(MAD), { options: [1, 1, 1, 0] }), OVER_V4],
  "IPv6 extension headers": [
    101,
    ipv6(join(60, new Uint8Array(7), 17, 1, new Uint8Array(14), udp(MAD)), { next: 0 }),
    OVER_V6,
  ],
  "Linux cooked v1": [113, cooked(0x0800, V4), OVER_V4],
  "Linux cooked v1 and a VLAN tag": [113, cooked(0x8100, vlan(7, 0x86dd, V6)), { ...OVER_V6, vlan: 7 }],
  "Linux cooked v2": [276, cookedV2(0x86dd, V6), OVER_V6],
  "raw IP of link type 12": [12, V4, OVER_V4],
  "raw IPv4": [228, V4, OVER_V4],
  "raw IPv6": [229, V6, OVER_V6],
  "RoCE v1": [1, ethernet(0x8915, GLOBAL), OVER_V1],
  "RoCE v1 in a VLAN, cooked": [276, cookedV2(0x8100, vlan(9, 0x8915, GLOBAL)), { ...OVER_V1, vlan: 9 }],
  "link type 247": [247, localRoute(MAD), BY_LID],
  "link type 247 with a global header": [
    247,
    localRoute(GLOBAL, { next: 3 }),
    { ...BY_LID, source: "fd00::1", destination: "fd00::2" },
  ],
  "ERF": [197, erf(localRoute(MAD)), BY_LID],
  "ERF with extension headers": [197, erf(localRoute(MAD), { extensions: join(0x81, new Uint8Array(15)) }), BY_LID],
  "ERF and Ethernet": [197, erf(join(0, 0, ethernet(0x0800, V4)), { type: 2 }), OVER_V4],
  "a redirected QP": [101, ipv4(udp(datagram(REPLY, { qp: 77 }))), OVER_V4],
};

const routeOf = ({ carrier, source, destination, vlan, source_lid, destination_lid }) =>
  JSON.parse(JSON.stringify({ carrier, source, destination, vlan, source_lid, destination_lid }));

for (const [name, [linkType, packet, route]] of Object.entries(ENCAPSULATIONS)) {
  test(`finds a MAD in ${name}`, async () => {
    const { messages: [message, ...others] } = await decodeAll(pcap(linkType, [packet]), { bytes: true });
    assert.equal(routeOf(message), route);
    assert.equal([message.fields.SymbolErrorCounter, message.fields.PortXmitWait], [513, 9]);
    assert.equal([message.bytes, message.error, others], [REPLY, undefined, []]);
  });

  test(`gives what is left of ${name} cut at any byte`, async () => {
    const cuts = Array.from(packet, (_, size) => ({ data: packet.subarray(0, size), original: packet.length }));
    const { messages, error } = await decodeAll(pcap(linkType, cuts), { bytes: true });
    assert.is(error, undefined);
    assert.ok(messages.length > 256);
    for (const { bytes, error, fields, frame } of messages) {
      assert.equal(bytes, REPLY.slice(0, bytes.length));
      assert.is(error?.code, bytes.length < 256 ? "cut_short" : undefined, `frame ${frame}`);
      assert.is(fields.PortXmitWait, bytes.length < 108 ? undefined : 9);
    }
  });
}

test("what only looks like a MAD is passed over", async () => {
  const { messages } = await decodeAll(pcap(101, [
    ipv4(udp(MAD, 4790)),
    ipv4(udp(MAD), { protocol: 6 }),
    ipv4(udp(MAD), { fragment: 185 }),
    ipv6(join(17, 0, big.u16(185 << 3), big.u32(1), udp(MAD)), { next: 44 }),
    ipv6(join(17, 255, udp(MAD)), { next: 0 }),
    ipv4(udp(datagram(REPLY, { qp: 20, qkey: 0x11111111 }))),
    ipv4(udp(transport(0x04, REPLY, { qp: 1 }))),
    join(0x41, V4.subarray(1)),
  ]));
  assert.equal(messages, []);
  assert.equal((await decodeAll(pcap(247, [localRoute(MAD, { next: 0 })]))).messages, []);
  assert.equal((await decodeAll(pcap(197, [erf(localRoute(MAD), { type: 1 })]))).messages, []);
});

test("a short MAD does not take in the CRC or Ethernet's padding", async () => {
  const packet = ethernet(0x0800, join(ipv4(udp(datagram(REPLY.subarray(0, 68)))), new Uint8Array(300).fill(0xee)));
  const { messages: [{ bytes, error, fields }] } = await decodeAll(pcap(1, [packet]), { bytes: true });
  assert.equal([bytes.length, error.code, error.offset], [68, "bad_length", 68]);
  assert.equal(fields, { PortSelect: 1, CounterSelect: 0 });
});

test("netlink and MADs in one file come in capture order", async () => {
  const file = join(
    little.section(),
    little.interface(253),
    little.interface(1),
    little.enhancedPacket(1, 1, ethernet(0x8100, vlan(3, 0x0800, V4))),
    little.enhancedPacket(0, 2, netlinkPacket(little.nldev(1))),
    little.enhancedPacket(1, 3, ethernet(0x0800, V4)),
  );
  const { messages } = await decodeAll(file);
  assert.equal(messages.map(({ protocol, vlan }) => [protocol, vlan]), [["mad", 3], ["nldev", undefined], [
    "mad",
    undefined,
  ]]);
});

test("the summary counts the other packets by opcode, with CNPs, NAKs and ECN marks", async () => {
  const packet = (opcode, payload = [], hosts) => ipv4(udp(transport(opcode, payload)), hosts);
  const file = pcap(101, [
    packet(0x0a, [], { ecn: 3 }),
    packet(0x0a, [], { ecn: 2 }),
    ipv6(udp(transport(0x0a, [])), { ecn: 3 }),
    ipv4(udp(transport(0x04, [], { flags: 0x80 }))),
    ...[0x1f, 0x60, 0x60, 0x62, 0x2c].map((syndrome) => packet(0x11, [syndrome, 0, 0, 1])),
    packet(0x81, new Uint8Array(16)),
    packet(0xf5),
    V4,
  ]);
  const { transport: counted } = (await summarize(file)).summary;
  assert.equal(counted.opcodes.map(({ name, packets }) => `${name} ${packets}`), [
    "RC_SEND_ONLY 1",
    "RC_RDMA_WRITE_ONLY 3",
    "RC_ACKNOWLEDGE 5",
    "CNP 1",
    "opcode 0xf5 1",
  ]);
  assert.equal([counted.packets, counted.cnps, counted.ecn_marked], [12, 1, 3]);
  assert.equal(counted.naks, { PSN_SEQUENCE_ERROR: 2, REMOTE_ACCESS_ERROR: 1, RECEIVER_NOT_READY: 1 });
  assert.match(
    (await cli(["decode", "--summary", "-"], { stdin: file })).stdout,
    /CNPs +1\n +ECN marks +3\n +NAKs +4\n/,
  );
});

test("RoCE without MADs is not called a capture without RDMA", async () => {
  const { code, stderr } = await cli(["decode", "-"], { stdin: pcap(101, [ipv4(udp(transport(4, [])))]) });
  assert.is(code, 0);
  assert.match(stderr, /^rdmamon: There are no MADs among the 1 RoCE or InfiniBand packet\. .*\n$/);
});

test("the headers in the recordings equal tshark's", async () => {
  for (const [name, rows] of Object.entries(JSON.parse(new TextDecoder().decode(fixture("mad/tshark.json"))))) {
    const messages = jsonLines((await cli(["decode", "-j", fixturePath(`mad/${name}`)])).stdout);
    assert.equal(
      messages.map((message) => Object.fromEntries(Object.keys(rows[0]).map((key) => [key, message[key]]))),
      rows,
    );
  }
});

test("damaged packets of every kind give valid output in every format", async () => {
  const random = seeded(4);
  const body = () =>
    mad({
      madClass: random.pick([3, 4, 4, 7, 7, 0x81, 0x30]),
      method: random.pick([1, 2, 3, 3, 0x81, 0x81]),
      attribute: random.pick([1, 0x10, 0x12, 0x13, 0x17, 0x1d, 0x35]),
      at: { 24: random.bytes(232), ...random.chance(0.5) && { 32: big.u64(0x1061c06) } },
    });
  for (const [linkType, packet] of Object.values(ENCAPSULATIONS)) {
    const start = packet.findIndex((_, i) => REPLY.subarray(0, 18).every((byte, j) => packet[i + j] === byte));
    const file = pcap(
      linkType,
      Array.from({ length: 100 }, () => {
        const copy = packet.slice();
        copy.set(body(), start);
        for (let i = random.below(3); i > 0; i--) copy[random.below(start + 24)] = random.below(256);
        return random.chance(0.2) ? copy.subarray(0, 1 + random.below(copy.length)) : copy;
      }),
    );
    const { messages } = await decodeAll(file);
    assert.ok(messages.length > 30);
    assert.is(jsonLines((await cli(["decode", "-j", "-"], { stdin: file })).stdout).length, messages.length);
    assert.is((await cli(["decode", "-"], { stdin: file })).stdout.split("\n").length, messages.length + 1);
    for (const flag of ["--tree", "--summary"]) assert.is((await cli(["decode", flag, "-"], { stdin: file })).code, 0);
  }
});

test.run();
