import { suite } from "uvu";
import * as assert from "uvu/assert";
import { checkHealth } from "../../../src/analysis/health/check.ts";
import { openCapture } from "../../../src/sources/replay/replay.ts";
import { capture, exchange } from "../../sources/replay/script.ts";
import { link, networkSample } from "../../support/network-notes.ts";

const test = suite("check's rules for routes, neighbours and ARP");

const KINDS = ["arp_flux", "missing_route", "no_route", "neighbour_failed"];
const SUBNET = { destination: "10.0.0.0/24", table: 254 };
const VIA_GATEWAY = { destination: "10.9.0.0/16", gateway: "10.0.0.254", table: 254 };
const failed = (address, ageSeconds = 5, state = "FAILED") => ({ address, state, ageSeconds });

async function reportOf(notes) {
  return checkHealth(await openCapture(capture(0, { host: {} }, notes, 1, notes), { position: "start" }));
}

async function judge(ports, { rules, more = [] } = {}) {
  const { findings, not_checked } = await reportOf([...more, ...networkSample(ports, rules)]);
  assert.not.match(not_checked.join(), "routes");
  return findings.filter(({ kind }) => KINDS.includes(kind)).map(({ severity, kind }) => `${severity} ${kind}`).join();
}

/** mlx5_0 with a job's resources. */
function withJob({ peer, lookup, qpState }) {
  const device = { dev_index: 0, dev_name: "mlx5_0", port_index: 1 };
  const dump = (command, table, rows) =>
    exchange(command, { dev_index: 0 }, [{ ...device, [table]: rows }], { dump: true });
  const socket = (address) => ({ family: "INET", address, port: 7 });
  const owned = { res_pid: 7, port_index: 1 };
  const id = {
    ...owned,
    res_cm_idn: 1,
    res_state: "CONNECT",
    res_src_addr: socket("10.0.0.1"),
    res_dst_addr: socket(peer),
  };
  const question = { topic: "lookup", netdev: "eth0", source: "10.0.0.1", destination: peer };
  return {
    more: [
      exchange("GET", {}, [device], { dump: true }),
      dump("RES_QP_GET", "res_qp", [{ ...owned, res_lqpn: 9, res_type: "RC", res_state: qpState ?? "RTS" }]),
      dump("RES_CM_ID_GET", "res_cm_id", peer ? [id] : []),
      ...peer ? [{ network: { ...question, value: lookup ?? { netdev: "eth0", isLocal: false } } }] : [],
    ],
  };
}

test("ports in one subnet need ARP settings or source rules", async () => {
  const pair = (arp, second = {}) => [{ address: "10.0.0.1/24", arp }, { address: "10.0.0.2/24", arp, ...second }];
  const rules = [{ family: "INET", priority: 9, source: "10.0.0.2/32", table: 101 }];
  const wholeSubnet = [{ ...rules[0], source: "10.0.0.0/24" }];
  const cases = [
    [pair({}), [], "warning arp_flux"],
    [pair({}, { address: "10.0.7.2/16" }), [], "warning arp_flux"],
    [pair({ arpIgnore: 1 }, { arp: {} }), [], "warning arp_flux"],
    [pair({ arpIgnore: 3, rpFilter: 2 }), [], "warning arp_flux"],
    [pair({ arpIgnore: 1, rpFilter: 1 }), [], "warning arp_flux"],
    [pair({ arpFilter: 1 }), wholeSubnet, "warning arp_flux"],
    [pair({}), rules, "note arp_flux"],
    [pair({ arpIgnore: 1 }), [], ""],
    [pair({ arpIgnore: 2, rpFilter: 2 }), [], ""],
    [pair({ arpFilter: 1 }), rules, ""],
    [pair({ rpFilter: 1 }), rules, ""],
  ];
  for (const [ports, rules, expected] of cases) {
    assert.is(await judge(ports, { rules }), expected, JSON.stringify(ports));
  }
});

test("other subnets, VLANs and VRFs, one bond, a netdev without a carrier and IPv6 have no ARP flux", async () => {
  const first = { address: "10.0.0.1/24" }, second = (netdev) => ({ address: "10.0.0.2/24", netdev });
  const bonded = { ...first, netdev: { name: "bond0", adapters: [link("eth0"), link("eth1")] } };
  for (
    const ports of [
      [first, {}],
      [first, second({ name: "eth1.7", vlanId: 7 })],
      [first, second({ master: { name: "vrf1", kind: "vrf" } })],
      [first, second({ hasCarrier: false })],
      [bonded, bonded],
      [{ address: "2001:db8::1/64" }, { address: "2001:db8::2/64" }],
    ]
  ) assert.is(await judge(ports), "", JSON.stringify(ports));
});

test("a netdev without routes is a warning, and one without its like cards' gateway a note", async () => {
  assert.is(await judge([{ routes: [{ destination: "fe80::/64", table: 254 }] }]), "warning missing_route");
  assert.is(await judge([{ address: "10.0.0.1/32", routes: [] }]), "note missing_route");
  assert.is(await judge([{ routes: [{ ...SUBNET, table: 101 }] }]), "");
  const routed = { routes: [VIA_GATEWAY] };
  assert.is(await judge([routed, routed, {}]), "note missing_route");
  assert.is(await judge([routed, {}, {}]), "");
});

test("a netdev that only shares its name with the port's is not judged", async () => {
  assert.is(await judge([{ routes: [], netdev: { addresses: [{ address: "172.17.0.2", prefixLength: 16 }] } }]), "");
});

test("a failed neighbour is judged by where it lies, how old it is, and who needs it", async () => {
  const cases = [
    [failed("10.8.0.2"), {}, "warning no_route"],
    [failed("10.8.0.2", 900), {}, "note no_route"],
    [failed("10.9.0.2"), {}, ""],
    [failed("10.9.0.2"), { peer: "10.9.0.2" }, "warning no_route"],
    [failed("169.254.169.254"), {}, ""],
    [failed("10.0.0.254"), {}, "warning neighbour_failed"],
    [failed("10.0.0.254", 900), {}, "note neighbour_failed"],
    [failed("10.0.0.7"), { peer: "10.0.0.8" }, "note neighbour_failed"],
    [failed("10.0.0.7"), { peer: "10.0.0.7" }, "warning neighbour_failed"],
    [failed("10.0.0.7"), { qpState: "INIT" }, "warning neighbour_failed"],
    [failed("10.0.0.7", 100), { qpState: "INIT" }, "note neighbour_failed"],
    [failed("10.0.0.7", 0, "INCOMPLETE"), { peer: "10.0.0.7" }, ""],
    [failed("10.0.0.7", 2, "INCOMPLETE"), { peer: "10.0.0.7" }, "warning neighbour_failed"],
  ];
  for (const [neighbour, job, expected] of cases) {
    const port = { routes: [SUBNET, VIA_GATEWAY], neighbours: [neighbour] };
    assert.is(await judge([port], withJob(job)), expected, JSON.stringify([neighbour, job]));
  }
});

test("a connection's peer needs a route through its GID's netdev, unless it is this host", async () => {
  const withLookup = (lookup) => judge([{}], withJob({ peer: "10.9.0.2", lookup }));
  assert.is(await withLookup({ error: "ENETUNREACH" }), "warning no_route");
  assert.is(await withLookup({ netdev: "eno1", isLocal: false }), "warning no_route");
  assert.is(await withLookup({ netdev: "lo", isLocal: true }), "");
  assert.is(await withLookup({ netdev: "eth0", isLocal: false }), "");
});

test("a network that was not recorded, or hangs, is not checked", async () => {
  const notes = networkSample([{}]);
  const lacking = await reportOf(notes.filter(({ network }) => !network));
  assert.equal(lacking.not_checked.filter((line) => line.includes("ARP settings")), [
    "routes, neighbours and ARP settings: the network was not seen",
  ]);
  const hung = notes.map((note) => note.network ? { network: { ...note.network, error: { code: "timeout" } } } : note);
  assert.match((await reportOf(hung)).not_checked.join(), "eth0: the driver does not answer");
});

test.run();
