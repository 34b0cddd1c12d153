import { mkdirSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { cli } from "../../support/cli.ts";
import { fixturePath } from "../../support/fixtures.ts";
import { ACTIVE_PORT, inFolder, withSysfsTree } from "../../support/sysfs-tree.ts";

const LINK_LOCAL = "fe80:0000:0000:0000:0200:00ff:fe00:0001";
const MAPPED = "0000:0000:0000:0000:0000:ffff:c000:0201";
const DEVICES = {
  roce: {
    ...ACTIVE_PORT,
    "fw_ver": "28.41.1000",
    "device/uevent": "DRIVER=mlx5_core\nPCI_SLOT_NAME=0000:1a:00.0",
    "device/numa_node": 1,
    ...inFolder("gids", { 0: LINK_LOCAL, 2: "0000:0000:0000:0000:0000:0000:0000:0000", 10: MAPPED }),
    ...inFolder("gid_attrs/types", { 0: "IB/RoCE v1", 10: "RoCE v2" }),
    ...inFolder("gid_attrs/ndevs", { 0: "eth2", 10: "eth2.100" }),
  },
  ib: {
    "node_desc": "\x1b[2Jnode",
    "device/numa_node": -1,
    "ports/1/link_layer": "InfiniBand",
    "ports/1/lid": "0x12a",
    "ports/1/gids/0": LINK_LOCAL,
    "ports/1/gid_attrs/types/0": "IB/RoCE v1",
  },
};

function withHost(use) {
  return withSysfsTree(DEVICES, ({ root }) => {
    mkdirSync(join(root, "class/net/eth2"), { recursive: true });
    writeFileSync(join(root, "class/net/eth2/mtu"), "1500\n");
    return use((...args) => cli(["info", "--sysfs", root, ...args]), root);
  });
}

test("a RoCE device shows its place, its link and its GIDs with their addresses", () =>
  withHost(async (info) => {
    const [{ ports: [port], ...device }] = JSON.parse((await info("-j", "roce")).stdout);
    assert.equal(device, {
      host: hostname(),
      device: "roce",
      driver: "mlx5_core",
      firmware: "28.41.1000",
      pci_address: "0000:1a:00.0",
      numa_node: 1,
      errors: [],
    });
    assert.equal([port.rate_bytes_per_second, port.lanes, port.netdev, port.mtu, port.rdma_mtu], [
      12.5e9,
      "4X EDR",
      "eth2",
      1500,
      1024,
    ]);
    assert.equal(port.gids, [
      { index: 0, gid: LINK_LOCAL, address: "fe80::200:ff:fe00:1", type: "RoCE v1", netdev: "eth2" },
      { index: 10, gid: MAPPED, address: "192.0.2.1", type: "RoCE v2", netdev: "eth2.100" },
    ]);
    assert.match((await info("roce/1")).stdout, /10 +0000:\S+ +192\.0\.2\.1 +RoCE v2 +eth2\.100\n/);
  }));

test("an InfiniBand port shows its LID, and nothing that is unknown as known", () =>
  withHost(async (info) => {
    const { stdout } = await info("ib");
    assert.match(stdout, /speed +unknown\n +LID +298\n[^]*0001 +IB\n/);
    for (const text of ["NUMA", "\x1b", "RoCE"]) assert.not.match(stdout, text);
  }));

test("a recording holds all that it shows", () =>
  withHost(async (info, root) => {
    const file = join(root, "info.pcapng"), live = await info("--write", file);
    assert.is((await cli(["info", "--from", file])).stdout, live.stdout);
  }));

test("Soft-RoCE is known by its description, and a bare capture gives what netlink has", async () => {
  assert.match((await cli(["info", "--sysfs", fixturePath("sysfs/rxe-linux-7.3")])).stdout, /^rxe0\n +driver +rxe\n/);
  const { stdout } = await cli(["info", "rxe0", "--from", fixturePath("recordings/timeline.pcap")]);
  assert.match(stdout, /node GUID +4061:91ff:feee:9446\n[^]*netdev +va\n/);
});

test("a wrong device or port is named", () =>
  withHost(async (info) => {
    assert.match((await info("roc")).stderr, 'Did you mean "roce"?');
    assert.match((await info("roce/3")).stderr, "roce has no port 3");
  }));

test.run();
