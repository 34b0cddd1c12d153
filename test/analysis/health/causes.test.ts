import { test } from "uvu";
import * as assert from "uvu/assert";
import { parseThresholds } from "../../../src/analysis/health/threshold-file.ts";
import { formatReport } from "../../../src/ui/health/report-text.ts";
import { DISABLED, ipv4Gid, NO_GID, POLLING, ROCE, withAdapterTree } from "../../support/adapter-tree.ts";
import { cli } from "../../support/cli.ts";
import { afterJob, alarms, brief, check, flapped, SLOW, textOf } from "./tree-checks.ts";

const STORAGE = { ...ROCE, model: "MT4125", rate: "100 Gb/sec (4X EDR)", mtu: 1500 };
const ZERO_GUID = { node_guid: "0000:0000:0000:0000" };

/** Gives four rails their subnet manager's LID, and the second of them `oddLid`. */
function inSubnets(tree, usualLid, oddLid) {
  for (let i = 0; i < 4; i++) tree.port(`mlx5_${i}`, { sm_lid: `0x${i === 1 ? oddLid : usualLid}` });
  return tree;
}

/** A bridge's configuration space, in which ACS comes after another extended capability. */
function configWithAcs(control) {
  const config = new DataView(new ArrayBuffer(4096));
  config.setUint32(0x100, 0x1401_0001, true);
  config.setUint32(0x140, 0x0001_000d, true);
  config.setUint16(0x146, control, true);
  return { config: new Uint8Array(config.buffer) };
}

// Each row: what the host is, how it is made, every finding, and what their text must hold.
const HOSTS = [
  ["like InfiniBand cards", (t) => t.rails(4), []],
  ["like RoCE cards", (t) => t.rails(4, ROCE), []],
  ["a slow rail", (t) => t.rails(4, {}, SLOW), ["warning rate_mismatch mlx5_1"], /200 Gb\/s \(2X NDR\)/],
  ["two cards at two rates", (t) => t.rails(2, {}, SLOW), ["note rate_mismatch mlx5_1"]],
  ["one of two on one lane", (t) => t.rails(2, {}, { rate: "100 Gb/sec (1X NDR)" }), ["warning rate_mismatch mlx5_1"]],
  [
    "two of four that are slow in different ways",
    (t) => t.rails(3, {}, SLOW).add({ rate: "100 Gb/sec (4X EDR)" }),
    ["warning rate_mismatch mlx5_1", "warning rate_mismatch mlx5_3"],
  ],
  ...["4: PortConfigurationTraining", "6: LinkErrorRecovery"].map((
    physical,
  ) => [`one of four that stays in ${physical}`, (t) => t.rails(4, {}, { ...POLLING, physical }), [
    "warning port_down mlx5_1",
  ]]),
  ["one card that is faster", (t) => t.rails(4, SLOW, { rate: "400 Gb/sec (4X NDR)" }), ["note rate_mismatch mlx5_1"]],
  [
    "a storage port in another subnet",
    (t) => inSubnets(t.rails(4, {}, SLOW), 1, 7),
    ["note rate_mismatch mlx5_1"],
    /LID 7/,
  ],
  ["a slow rail in the same subnet", (t) => inSubnets(t.rails(4, {}, SLOW), 1, 1), ["warning rate_mismatch mlx5_1"]],
  [
    "a slow rail where each rail is a subnet",
    (t) => inSubnets(t.rails(4, {}, SLOW), 1, 7).port("mlx5_2", { sm_lid: "0x9" }),
    ["warning rate_mismatch mlx5_1"],
  ],
  [
    "one lane in another subnet",
    (t) => inSubnets(t.rails(4, {}, { rate: "100 Gb/sec (1X NDR)" }), 1, 7),
    ["warning rate_mismatch mlx5_1"],
  ],
  ["a storage port of another model", (t) => t.rails(4, ROCE).add(STORAGE), []],
  ["a storage port of another link layer", (t) => t.rails(4).add({ ...ROCE, ...SLOW }), ["note mixed_link_layers"]],
  ["a small MTU", (t) => t.rails(3, ROCE, { mtu: 1500 }), ["warning mtu_mismatch mlx5_1"], /1024.*4096.*eth1.*1500/s],
  ["two jumbo MTUs", (t) => t.rails(3, ROCE, { mtu: 4200 }), []],
  ["a port without an address", (t) => t.rails(3, ROCE, { gidIndex: null }), ["warning missing_gid mlx5_1"]],
  ["a spare second port", (t) => t.rails(2, ROCE, { gidIndex: null }), ["note missing_gid mlx5_1"]],
  [
    "an address that DHCP never gave",
    (t) => t.rails(3, ROCE).gid("mlx5_1", 2, "0000:0000:0000:0000:0000:ffff:a9fe:0102"),
    ["warning missing_gid mlx5_1"],
  ],
  ["IPv6 alone on one port", (t) => t.rails(3, ROCE).gid("mlx5_1", 2, "fd00:0000:0000:0000:0000:0000:0000:0001"), []],
  ["no address at all", (t) => t.rails(2, { ...ROCE, gidIndex: null }), ["note missing_gid"]],
  ["iWARP", (t) => t.add({ ...ROCE, gidIndex: null }).device("mlx5_0", { node_type: "4: RNIC" }), []],
  ["a GID elsewhere", (t) => t.rails(3, ROCE, { gidIndex: 4 }), ["note gid_index_mismatch mlx5_1"], /index 5.* at 3/],
  ["other firmware", (t) => t.rails(3, {}, { firmware: "28.36.1010" }), ["note firmware_mismatch mlx5_1"], /28\.36/],
  ["no GUID", (t) => t.add(ROCE).device("mlx5_0", ZERO_GUID), ["warning zero_guid mlx5_0"]],
  ["EFA without a GUID", (t) => t.add({ driver: "efa" }).device("mlx5_0", ZERO_GUID), []],
  [
    "a spare virtual function",
    (t) =>
      t.rails(3, ROCE).add({ ...ROCE, gidIndex: null }).makeVirtual("mlx5_3", "mlx5_0").device("mlx5_3", ZERO_GUID),
    ["note zero_guid"],
  ],
  [
    "a limited P_Key first",
    (t) => t.add().port("mlx5_0", { "pkeys/0": "0x7fff", "pkeys/1": "0x0000", "pkeys/2": "0x8012" }),
    ["note limited_pkey mlx5_0"],
    /0x8012 at index 2/,
  ],

  ["a narrow PCIe link", (t) => t.rails(2, {}, { pcie: [8, "32.0"] }), ["warning pcie_link mlx5_1"], /x8.*252 Gb\/s/s],
  ["a slow link above the switch", (t) => t.add({ uplink: [16, "8.0"] }), ["warning pcie_link mlx5_0"], /above.*:40:/s],
  ["an older slot", (t) => t.add({ ...SLOW, pcie: [16, "16.0"], slot: [16, "16.0"] }), []],
  ["an older slot under a fast port", (t) => t.add({ pcie: [16, "16.0"], slot: [16, "16.0"] }), [
    "note pcie_limit mlx5_0",
  ]],
  [
    "a card under a hypervisor's bridge",
    (t) => t.add({ ...SLOW, pcie: [16, "16.0"] }).pci("mlx5_0", 1, { vendor: "0x1b36" }),
    ["note pcie_limit mlx5_0"],
  ],
  ["ACS that redirects", (t) => t.add().pci("mlx5_0", 1, configWithAcs(0x1d)), ["note pcie_acs"], /0000:80:00\.0/],
  ["ACS that is off", (t) => t.add().pci("mlx5_0", 1, configWithAcs(0)), []],

  ["one of four that finds no link", (t) => t.rails(4, {}, POLLING), ["warning port_down mlx5_1"]],
  ["one of three that finds no link", (t) => t.rails(3, {}, POLLING), ["note port_down"]],
  ["two uncabled ports", (t) => t.rails(4).rails(2, POLLING), ["note port_down"]],
  ["a port that is switched off", (t) => t.rails(4, {}, DISABLED), ["note port_down"]],
  ["a RoCE port that never had a carrier", (t) => t.rails(2, ROCE, DISABLED), ["note port_down"]],
  [
    "one of four netdevs that is up without a carrier",
    (t) => t.rails(4, ROCE, DISABLED).write("class/net/eth1", { flags: "0x1003" }),
    ["warning port_down mlx5_1"],
  ],
  [
    "a port that has been up",
    (t) => t.rails(2, {}, POLLING).port("mlx5_1", { "counters/link_downed": 3 }),
    ["critical port_down mlx5_1", "note past_errors mlx5_1"],
  ],
  [
    "a netdev that has had a carrier",
    (t) => t.rails(2, ROCE, DISABLED).write("class/net/eth1", { flags: "0x1003", carrier_up_count: 1 }),
    ["critical port_down mlx5_1"],
  ],
  [
    "a netdev that someone took down",
    (t) => t.rails(2, ROCE, DISABLED).write("class/net/eth1", { flags: "0x1002", carrier_up_count: 1 }),
    ["note port_down"],
  ],
  [
    "errors from before",
    (t) => t.add().port("mlx5_0", { "counters/link_downed": 212, "hw_counters/req_transport_retries_exceeded": 4 }),
    ["note past_errors mlx5_0"],
    /flaps and exhausted retries.*212/s,
  ],
];

for (const [what, build, expected, text] of HOSTS) {
  test(`${what}: ${expected.join(", ") || "no finding"}`, async () => {
    const report = await check(build);
    assert.equal(brief(report), expected);
    if (text) assert.match(textOf(report), text);
  });
}

test("a GID that moves or goes is a fault, and a container's that comes and goes is not", async () => {
  const build = (tree) => tree.add(ROCE).gid("mlx5_0", 6, ipv4Gid(9), "pod1");
  const clear = (tree, index) => tree.port("mlx5_0", { [`gids/${index}`]: NO_GID, [`gids/${index + 1}`]: NO_GID });
  const moved = await check(build, (tree) => clear(tree, 2).gid("mlx5_0", 4, ipv4Gid(0)));
  assert.equal(brief(moved), ["warning gid_change mlx5_0"]);
  assert.match(textOf(moved), "198.18.0.1 (RoCE v2) moved from index 3 to 5");
  assert.match(textOf(await check(build, (tree) => clear(clear(tree, 2), 6))), "is gone from index 3");
  assert.equal(brief(await check(build, (tree) => clear(tree, 6).gid("mlx5_0", 4, ipv4Gid(8), "pod2"))), []);
});

test("PCIe errors are judged by their growth and their severity, at any hop", async () => {
  const totals = (hop, file, before, after, line = "BadTLP") => {
    const write = (count) => (tree) =>
      tree.pci("mlx5_0", hop, { [`aer_dev_${file}`]: `${line} ${count}\nTOTAL_ERR ${count}` });
    return check((tree) => write(before)(tree.add()), write(after)).then(brief);
  };
  assert.equal(await totals(0, "correctable", 900, 900), ["note past_errors mlx5_0"]);
  assert.equal(await totals(0, "correctable", 0, 1), ["note pcie_error mlx5_0"]);
  assert.equal(await totals(3, "correctable", 0, 90), ["warning pcie_error mlx5_0"]);
  assert.equal(await totals(0, "correctable", 0, 90, "NonFatalErr"), []);
  assert.equal(await totals(1, "nonfatal", 0, 1), ["warning pcie_error mlx5_0"]);
  assert.equal(await totals(0, "fatal", 0, 1), ["critical pcie_error mlx5_0"]);
});

test("what cannot be read is not checked", async () => {
  const { not_checked } = await check((tree) => {
    tree.add().pci("mlx5_0", 1, { max_link_speed: "Unknown", config: new Uint8Array(64) });
    tree.port("mlx5_0", { "pkeys/0": null });
  });
  for (const what of [/^the PCIe links of mlx5_0/m, /^PCIe errors/m, /^ACS .*root/m, /^the P_Keys of mlx5_0\/1/m]) {
    assert.match(not_checked.join("\n"), what);
  }
});

test("a cause comes first, as serious as the symptoms on its port, and the text gives them once", async () => {
  const report = await check((tree) => tree.rails(3, ROCE, { mtu: 1500 }), (tree) => {
    for (const name of ["mlx5_0", "mlx5_1"]) tree.port(name, { "hw_counters/req_transport_retries_exceeded": 1 });
  });
  assert.equal(brief(report), ["critical mtu_mismatch mlx5_1", "critical gave_up mlx5_1", "critical gave_up mlx5_0"]);
  assert.equal(report.findings.map(({ cause }) => cause), [undefined, "mtu_mismatch", undefined]);
  assert.match(report.findings[0].evidence.at(-1), /^Likely effect: .*req_transport_retries_exceeded rose by 1/);
  assert.not.match(formatReport(report), "mlx5_1/1: A connection");
});

test("a note is not blamed, but is named beside a symptom on its port", async () => {
  const report = await check((tree) => tree.rails(2).port("mlx5_1", { "pkeys/0": "0x7fff" }), (tree) => {
    for (const name of ["mlx5_0", "mlx5_1"]) tree.port(name, { "hw_counters/req_transport_retries_exceeded": 1 });
  });
  assert.equal(brief(report), ["critical gave_up mlx5_0", "critical gave_up mlx5_1", "note limited_pkey mlx5_1"]);
  assert.equal(report.findings.map(({ evidence }) => /^Possible cause: .*0x7fff/.test(evidence.at(-1))), [
    false,
    true,
    false,
  ]);
});

test("a thresholds file turns any rule off, raises it or lowers it", async () => {
  const under = (text) =>
    check((tree) => tree.rails(3, {}, { ...SLOW, firmware: "1" }), undefined, {
      thresholds: parseThresholds(text, "f"),
    })
      .then(brief);
  assert.equal(await under("rate_mismatch off\nfirmware_mismatch critical"), ["critical firmware_mismatch mlx5_1"]);
  assert.equal(await under("rate_mismatch note\nfirmware_mismatch warning any"), [
    "warning firmware_mismatch mlx5_1",
    "note rate_mismatch mlx5_1",
  ]);
});

test("the flaps of a bond's members are said to be unseen", async () => {
  const bonded = (tree) =>
    tree.add(ROCE).link("class/net/eth0/master", "class/net/bond0").write("class/net/bond0", {
      "bonding/slaves": "eth0 eth1",
    });
  assert.match((await check(bonded)).not_checked.join("\n"), /^flaps of a bond's single members on mlx5_0\/1/m);
  assert.not.match((await check((tree) => tree.add(ROCE))).not_checked.join("\n"), "bond");
});

test("a PCIe link above the card that shows no rate is not checked", async () => {
  const { not_checked } = await check((tree) => tree.add().pci("mlx5_0", 2, { current_link_width: null }));
  assert.match(not_checked.join("\n"), /^the PCIe links of mlx5_0/m);
});

test("a representor that goes down is no flap", async () => {
  const representor = "class/infiniband/mlx5_0/ports/2";
  const build = (tree) =>
    tree.add(ROCE).write(representor, {
      state: "4: ACTIVE",
      link_layer: "Ethernet",
      "hw_counters/vport_out_of_buffer": 0,
    });
  assert.equal(alarms(await check(build, (tree) => tree.write(representor, { state: "1: DOWN" }))), []);
});

test("a state that is empty, or unreadable in the only sample, is unknown", async () => {
  assert.equal(alarms(await check((tree) => tree.rails(2).port("mlx5_1", { state: "" }))), [
    "unknown unmeasured mlx5_1",
  ]);
  const report = await afterJob(flapped(0), (tree) => tree.port("mlx5_1", { state: null }), "--window", "0");
  assert.equal(alarms(report), ["unknown unmeasured mlx5_1"]);
});

test("a device whose ports cannot be listed is unknown", async () => {
  const report = await check((tree) => tree.rails(2).device("mlx5_1", { ports: "" }));
  assert.equal(brief(report), ["unknown unmeasured mlx5_1"]);
});

test("a recording gives the same causes, and info shows the evidence", () =>
  withAdapterTree(async (tree) => {
    tree.rails(3, {}, { uplink: [4, "2.5"], firmware: "1" }).port("mlx5_2", { "pkeys/0": "0x7fff" });
    const file = `${tree.root}/r.pcapng`;
    await cli(["record", file, "--sysfs", tree.root, "--interval", "0.01", "--duration", "0.05"]);
    const run = async (...args) => JSON.parse((await cli([...args, "-j"])).stdout);
    const live = await run("check", "--sysfs", tree.root, "--window", "0.02");
    assert.equal(brief(live), [
      "warning pcie_link mlx5_1",
      "note limited_pkey mlx5_2",
      "note firmware_mismatch mlx5_1",
    ]);
    assert.equal((await run("check", "--from", file)).findings, live.findings);
    const { stdout } = await cli(["info", "--from", file]);
    assert.match(stdout, /PCIe link +x16 at 32 GT\/s\n +narrowest hop +x4 at 2\.5 GT\/s \(can do x16 at 32 GT\/s\)/);
    assert.match(stdout, /P_Keys +0: 0x7fff \(limited\)/);
  }));

test.run();
