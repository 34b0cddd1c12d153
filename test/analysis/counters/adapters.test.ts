// What real adapters do that Soft-RoCE does not. The trees follow the drivers' source, and their values are made up.
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { samplePorts } from "../../../src/analysis/counters/sample.ts";
import { cli } from "../../support/cli.ts";
import { madeUpSource } from "../../support/made-up-source.ts";
import { valuesOf } from "../../support/metrics.ts";
import { ACTIVE_PORT, inFolder, withSysfsTree } from "../../support/sysfs-tree.ts";

const scrape = async (root, ...args) => (await cli(["export", "--once", "--sysfs", root, ...args])).stdout;
const onNetdev = (name) => ({ ...ACTIVE_PORT, "ports/1/gid_attrs/ndevs/0": name });

function writeNetdev(root, name, files) {
  for (const [file, value] of Object.entries(files)) {
    const path = `${root}/class/net/${name}/${file}`;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `${value}\n`);
  }
}

async function countersOf(netlink) {
  const { ports: [port] } = await samplePorts(madeUpSource([{ index: 1, name: "dev", netlink }]).source);
  return { ...port, named: Object.fromEntries(port.counters.map((counter) => [counter.name, counter])) };
}

test("ionic has traffic, and its errors have their categories", async () => {
  const { traffic, named } = await countersOf({
    tx_rdma_ucast_bytes: 4001,
    req_tx_retry_excd_err: 0,
    resp_rx_outouf_seq: 0,
  });
  assert.is(traffic.transmit_bytes.value, 4001n);
  assert.equal([named.req_tx_retry_excd_err.category, named.resp_rx_outouf_seq.category], ["gave_up", "loss"]);
});

test("errors of the adapter itself are fatal", async () => {
  for (
    const name of ["no_completion_cmds", "unrecoverable_err", "res_rx_pci_err", "res_tx_pci_err", "general_hw_error"]
  ) {
    assert.is((await countersOf({ [name]: 0 })).named[name].category, "fatal", name);
  }
});

test("a counter knows its side and its kind of fault", async () => {
  const { named } = await countersOf({
    out_of_buffer: 0,
    rnr_nak_retry_err: 0,
    resp_local_length_error: 0,
    send_err: 0,
  });
  assert.equal(Object.values(named).map(({ side, fault }) => [side, fault]), [
    ["receiver", undefined],
    [undefined, undefined],
    ["receiver", "length"],
    [undefined, "send_refused"],
  ]);
});

test("sysfs is told which ports netlink has answered for", async () => {
  const { source } = madeUpSource([{ index: 1, name: "a", files: {}, netlink: { sent_pkts: 1 } }, {
    index: 2,
    name: "b",
    files: {},
  }]);
  const skipped = {};
  const sysfs = (name, part, query) => {
    if (part === "counters") skipped[name] = query.skipHwCountersOf;
    return source.sysfs(name, part);
  };
  await samplePorts({ ...source, sysfs });
  assert.equal(skipped, { a: [1], b: [] });
});

test("refused error counters leave the traffic, and are scrape errors", () =>
  withSysfsTree({ a: { ...ACTIVE_PORT, ...inFolder("counters", { port_xmit_data: 77 }) } }, async ({ root, path }) => {
    const refused = [
      "VL15_dropped",
      "excessive_buffer_overrun_errors",
      "link_downed",
      "link_error_recovery",
      "port_rcv_errors",
    ];
    for (const name of refused) mkdirSync(path("a", `ports/1/counters/${name}`));
    const text = await scrape(root);
    assert.equal([valuesOf(text, "rdmamon_port_transmit_bytes_total"), valuesOf(text, "rdmamon_scrape_errors")], [[
      "308",
    ], ["5"]]);
  }));

test("a folder that cannot be listed is a scrape error", async () => {
  for (const folder of ["ports", "ports/1/counters"]) {
    await withSysfsTree(
      { a: inFolder("counters", { link_downed: 0 }), b: ACTIVE_PORT },
      async ({ root, path, write }) => {
        rmSync(path("a", folder), { recursive: true });
        write("a", { [folder]: "" });
        assert.equal(valuesOf(await scrape(root), "rdmamon_scrape_errors"), ["1", "0"], folder);
      },
    );
  }
});

test("representors multiply neither traffic nor errors, with or without counters of their own", async () => {
  for (const [count, own] of [[2, { "hw_counters/vport_out_of_buffer": 0 }], [4, {}]]) {
    const files = { link_layer: "Ethernet", "counters/port_xmit_data": 1000, "counters/link_downed": 3, ...own };
    const device = { "ports/1/hw_counters/rx_dct_connect": 0 };
    for (let port = 1; port <= count; port++) {
      for (const [file, value] of Object.entries(files)) device[`ports/${port}/${file}`] = value;
    }
    const text = await withSysfsTree({ mlx5_0: device }, ({ root }) => scrape(root));
    assert.equal(valuesOf(text, "rdmamon_port_transmit_bytes_total"), ["4000"]);
    assert.equal(valuesOf(text, "rdmamon_stat_total", { category: "flap" }), ["3"]);
  }
});

test("the two ports of an ordinary adapter each have their traffic", async () => {
  const device = {
    "ports/1/hw_counters/rx_dct_connect": 0,
    "ports/1/counters/port_xmit_data": 1,
    "ports/2/counters/port_xmit_data": 2,
  };
  const text = await withSysfsTree({ mlx5_0: device }, ({ root }) => scrape(root));
  assert.equal(valuesOf(text, "rdmamon_port_transmit_bytes_total"), ["4", "8"]);
});

test("a port that spans a bond has the bond's speed, and a member of a software bond its own", () =>
  withSysfsTree({ a: onNetdev("bond0"), b: onNetdev("eth0") }, async ({ root }) => {
    const speeds = async () =>
      valuesOf(await scrape(root), "rdmamon_port_rate_bytes_per_second").map((bytes) => bytes / 125e6);
    writeNetdev(root, "bond0", { speed: 200000, "bonding/slaves": "eth0 eth1" });
    writeNetdev(root, "eth0", { speed: 100000, "device/infiniband/a/name": "" });
    symlinkSync("../bond0", `${root}/class/net/eth0/master`);
    assert.equal(await speeds(), [200, 200]);
    writeNetdev(root, "bond0", { speed: -1 });
    assert.equal(await speeds(), [100, 100]);
    writeNetdev(root, "bond0", { speed: 200000 });
    writeNetdev(root, "eth1", { "device/infiniband/b/name": "" });
    assert.equal(await speeds(), [100, 100]);
  }));

test("the netdev counts flaps where the driver does not, and each flap counts once", async () => {
  const cases = {
    "no link_downed": [inFolder("hw_counters", { cnpSent: 0 }), "7"],
    "a working one": [inFolder("counters", { link_downed: 2 }), "2"],
    "a saturated one": [inFolder("counters", { link_downed: 255 }), "7"],
    "bnxt_re's": [{ ...inFolder("counters", { link_downed: 0 }), ...inFolder("hw_counters", { np_cnp_pkts: 0 }) }, "7"],
    "bnxt_re's, with names that EFA has too": [{
      ...inFolder("counters", { link_downed: 0 }),
      ...inFolder("hw_counters", { tx_pkts: 0, rx_pkts: 0 }),
      "device/uevent": "DRIVER=bnxt_en",
    }, "7"],
  };
  for (const [label, [files, flaps]] of Object.entries(cases)) {
    await withSysfsTree({ a: { ...onNetdev("eth0"), ...files } }, async ({ root }) => {
      writeNetdev(root, "eth0", { carrier_down_count: 7 });
      assert.equal(valuesOf(await scrape(root), "rdmamon_stat_total", { category: "flap" }), [flaps], label);
    });
  }
});

test.run();
