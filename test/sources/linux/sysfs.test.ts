import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { LiveHost } from "../../../src/sources/linux/host.ts";
import { readProcesses } from "../../../src/sources/linux/processes.ts";
import { failureOf } from "../replay/script.ts";
import { withTree, writeFiles } from "./tree.ts";

const test = suite("sysfs and /proc");
withTree(test);

const hosts = [];
const open = (sysfs) => hosts[hosts.push(new LiveHost({ sysfs })) - 1];
test.after.each(() => Promise.all(hosts.splice(0).map((host) => host.close())));

const read = async (host, part, name = "rxe0") => (await host.sysfs(name, part)).value;

test("info has the link targets, the netdev and its MTU", async ({ sysfs, device }) => {
  writeFiles(sysfs, {
    "pci/0000:3b:00.0/numa_node": "1\n",
    "pci/0000:3b:00.0/net/ib0/dev_port": "0\n",
    "class/net/ib0/mtu": "2044\n",
    "class/infiniband/rxe0/node_desc": Uint8Array.of(0x61, 0xff, 10),
  });
  rmSync(`${device}/parent`);
  symlinkSync(`${sysfs}/pci/0000:3b:00.0`, `${device}/device`);
  symlinkSync("../../drivers/mlx5_core", `${device}/device/driver`);
  const files = await read(open(sysfs), "info");
  const wanted = ["device", "device/driver", "device/numa_node", "ports/1/netdev", "ports/1/netdev_mtu", "node_desc"];
  assert.equal(wanted.map((path) => files[path]), ["0000:3b:00.0", "mlx5_core", "1", "ib0", "2044", "a\\xff"]);
});

test("only the GID slots in use are kept, across gaps", async ({ sysfs, device }) => {
  const gid = "fe80:0000:0000:0000:0202:c9ff:fe00:0001";
  writeFiles(`${device}/ports/1`, {
    "gids/0": `0000${":0000".repeat(7)}\n`,
    "gids/10": `${gid}\n`,
    "gid_attrs/types/10": "RoCE v2\n",
  });
  assert.equal(await read(open(sysfs), "gids"), { "ports/1/gids/10": gid, "ports/1/gid_attrs/types/10": "RoCE v2" });
});

test("counters include the whole device's and an old kernel's", async ({ sysfs, device }) => {
  writeFiles(device, { "hw_counters/cmds": "3\n", "rxe0/2/cm_rx_msgs/rej": "4\n", "diag_counters/clear_diag": "" });
  const files = await read(open(sysfs), "counters");
  const wanted = [
    "hw_counters/cmds",
    "ports/2/cm_rx_msgs/rej",
    "ports/1/counters/link_downed",
    "diag_counters/clear_diag",
  ];
  assert.equal(wanted.map((path) => files[path]), ["3", "4", "255", undefined]);
});

test("a counter that fails is not read again at once", async ({ sysfs, device }) => {
  const host = open(sysfs), path = "ports/1/counters/broken";
  mkdirSync(`${device}/${path}`);
  assert.equal((await read(host, "counters"))[path], { error: "EISDIR" });
  rmSync(`${device}/${path}`, { recursive: true });
  writeFileSync(`${device}/${path}`, "1");
  const files = await read(host, "counters");
  assert.equal([files[path], files["ports/1/counters/link_downed"]], [{ error: "EISDIR" }, "255"]);
});

test("a file that hangs costs only itself, is not opened twice, and comes back", async ({ sysfs, device }) => {
  cpSync(device, `${device}-other`, { recursive: true });
  const host = open(sysfs), path = "ports/1/counters/hangs", order = [];
  execFileSync("mkfifo", [`${device}/${path}`]);
  const names = ["rxe0", "rxe0", "rxe0-other"];
  const [files] = await Promise.all(names.map((name) => read(host, "counters", name).finally(() => order.push(name))));
  assert.is(order[0], "rxe0-other");
  assert.equal([files[path], files["ports/1/counters/link_downed"]], [{ error: "ETIMEDOUT" }, "255"]);
  assert.equal((await read(host, "counters"))[path], { error: "ETIMEDOUT" });
  writeFileSync(`${device}/${path}`, "1");
  rmSync(`${device}/${path}`);
  writeFileSync(`${device}/${path}`, "2");
  let value;
  for (let tries = 0; tries < 200 && value !== "2"; tries++) value = (await read(host, "counters"))[path];
  assert.is(value, "2");
});

test("a file that starts to hang after many readings costs only itself too", async ({ sysfs, device }) => {
  cpSync(device, `${device}-other`, { recursive: true });
  const host = open(sysfs), path = "ports/1/counters/link_downed";
  const readBoth = () => Promise.all(["rxe0", "rxe0-other"].map((name) => read(host, "counters", name)));
  const [before] = await readBoth();
  for (let i = 0, end = Date.now() + 1000; i < 20 || Date.now() < end; i++) {
    assert.equal(await readBoth(), [before, before]);
  }
  rmSync(`${device}/${path}`);
  execFileSync("mkfifo", [`${device}/${path}`]);
  for (let i = 0; i < 3; i++) assert.equal(await readBoth(), [{ ...before, [path]: { error: "ETIMEDOUT" } }, before]);
  writeFileSync(`${device}/${path}`, "1");
});

test("after many readings, new values and new files still show", async ({ sysfs, device }) => {
  const host = open(sysfs), folder = "ports/1/counters";
  for (let i = 0, end = Date.now() + 1000; i < 40 || Date.now() < end; i++) await read(host, "counters");
  const values = { link_downed: "", symbol_error: "é", VL15_dropped: "a\0b", port_xmit_wait: "9".repeat(600) };
  writeFiles(`${device}/${folder}`, { ...values, added: "1" });
  rmSync(`${device}/${folder}/port_rcv_data`);
  const files = await read(host, "counters");
  for (const [name, value] of Object.entries({ ...values, port_rcv_data: undefined })) {
    assert.is(files[`${folder}/${name}`], value);
  }
  for (let i = 0; i < 7; i++) await read(host, "counters");
  assert.is((await read(host, "counters"))[`${folder}/added`], "1");
});

test("a copy of sysfs is never joined with this kernel's netlink", async ({ sysfs }) => {
  const host = open(sysfs);
  assert.match((await failureOf(host.devices())).message, "A copy of sysfs has no netlink");
  assert.is(await host.watchEvents(), false);
  assert.is((await failureOf(host.sysfs("gone", "info"))).code, "not_found");
});

test("a process has its leader and the tightest limit over it", ({ folder }) => {
  writeFiles(folder, {
    "proc/7/comm": "worker\n",
    "proc/7/status": "Name:\tworker\nTgid:\t5\n",
    "proc/7/cgroup": "0::/job/step\n",
    "cgroup/job/rdma.max": "my dev hca_handle=max hca_object=100 \n",
    "cgroup/job/rdma.current": "my dev hca_handle=1 hca_object=95 \n",
    "cgroup/job/step/rdma.max": "my dev hca_handle=2 hca_object=50 \n",
    "cgroup/job/step/rdma.current": "my dev hca_handle=1 hca_object=10 \n",
  });
  const roots = { proc: `${folder}/proc`, cgroupRoot: `${folder}/cgroup` };
  const limits = [
    { resource: "hca_handle", current: 1, max: 2, cgroup: "/job/step" },
    { resource: "hca_object", current: 95, max: 100, cgroup: "/job" },
  ];
  const expected = { name: "worker", tgid: 5, cgroup: "0::/job/step", rdmaLimits: { "my dev": limits } };
  assert.equal([...readProcesses([7, 8], true, roots)], [[7, expected]]);
  assert.equal([...readProcesses([7], false, roots)], [[7, { name: "worker" }]]);
});

test.run();
