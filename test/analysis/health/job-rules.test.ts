import { suite } from "uvu";
import * as assert from "uvu/assert";
import { checkHealth } from "../../../src/analysis/health/check.ts";
import { RdmamonError } from "../../../src/base/errors.ts";
import { scriptedHost } from "../../support/scripted-host.ts";

const test = suite("check's rules for jobs");

const MIB = 2 ** 20;
const LINK_LOCAL = "fe80:0000:0000:0000:0000:00ff:fe00:0001";
const ROUTABLE = "0000:0000:0000:0000:0000:ffff:c000:0201";
const JOB_FINDINGS = ["locked_memory", "job_gid_index", "connect_hangs", "no_uverbs"];

function gidFiles(gids) {
  const slots = gids.flatMap((gid) => [[gid, "IB/RoCE v1"], [gid, "RoCE v2"]]);
  return Object.fromEntries(
    slots.flatMap(([gid, type], i) => [[`ports/1/gids/${i}`, gid], [`ports/1/gid_attrs/types/${i}`, type]]),
  );
}

const qp = (res_state = "RTS", res_type = "RC") => ({ res_lqpn: 19, res_pid: 7, port_index: 1, res_state, res_type });

/** Each device may also have `gids`, `verbs` and `linkLayer`. Pid 7 has `job`. */
async function judge(samples, sampleAt, { job, step } = {}) {
  const source = scriptedHost(samples, sampleAt, { step, processes: { 7: { name: "trainer", job } } });
  const { sysfs } = source;
  source.sysfs = async (name, part) => {
    const { gids, verbs, linkLayer = "Ethernet" } = [sampleAt(0)].flat()[Number(name.at(-1))];
    const reading = await sysfs(name, part);
    if (part === "info") return { ...reading, value: { ...reading.value, "ports/1/link_layer": linkLayer } };
    if (part === "counters") return reading;
    const value = { gids: gids && gidFiles(gids), verbs }[part];
    if (!value) throw new RdmamonError("not_recorded", "There is none.");
    return { ...reading, value };
  };
  const report = await checkHealth(source);
  const findings = report.findings.filter(({ kind }) => JOB_FINDINGS.includes(kind));
  const lines = findings.map(({ severity, device, summary }) => [severity, device, summary].filter(Boolean).join(" "));
  return { lines, findings, notChecked: report.not_checked.join("\n") };
}

test("locked memory is a warning near the limit, and a note where the limit is low", async () => {
  const withMemlock = (memlock) => judge(2, () => ({ resources: { qp: [qp()] } }), { job: { memlock } });
  const cases = [
    [{ limit: null, pinned: 900 * MIB }, /^$/],
    [{ limit: 1000 * MIB, pinned: 800 * MIB }, /^$/],
    [
      { limit: 1000 * MIB, pinned: 900 * MIB },
      /^warning trainer \(pid 7\) uses 90(\.0)?% of its locked-memory limit\.$/,
    ],
    [{ limit: 0, pinned: 0 }, /^warning .* uses 100/],
    [{ limit: 8 * MIB, pinned: 0 }, /^note .* limit of only 8/],
  ];
  for (const [memlock, expected] of cases) {
    const { lines, notChecked } = await withMemlock(memlock);
    assert.match(lines.join(), expected);
    assert.not.match(notChecked, "locked-memory");
  }
  assert.match((await withMemlock(undefined)).notChecked, "the locked-memory limits of some owners");
});

test("a job's GID index is judged on the RoCE ports that it uses", async () => {
  const used = { resources: { qp: [qp()] }, gids: [LINK_LOCAL, ROUTABLE] };
  const onlyOpened = { resources: { ctx: [{ res_pid: 7 }] }, gids: [LINK_LOCAL] };
  const withIndex = (index, ...devices) =>
    judge(2, () => devices, { job: { environment: { UCX_IB_GID_INDEX: index } } });
  const cases = [
    ["3", [used, onlyOpened], /^$/],
    ["-1", [used], /^$/],
    ["auto", [used], /^$/],
    ["0", [{ ...used, linkLayer: "InfiniBand" }], /^$/],
    ["4", [used], /^warning mlx5_0 trainer \(pid 7\) has UCX_IB_GID_INDEX=4, and that GID is empty\.$/],
    ["2", [used], /^warning .* is RoCE v1\.$/],
    ["1", [used], /^warning .* is link-local\.$/],
    ["0", [used], /^warning .* is link-local and RoCE v1\.$/],
    ["1", [onlyOpened], /^note .* is link-local\.$/],
    ["3", [onlyOpened], /^warning .* is empty\.$/],
  ];
  for (const [index, devices, expected] of cases) {
    assert.match((await withIndex(index, ...devices)).lines.join(), expected);
  }
  const withoutTable = await withIndex("4", { ...used, gids: undefined });
  assert.equal(withoutTable.lines, []);
  assert.match(withoutTable.notChecked, "there is no GID table");
  assert.match((await judge(2, () => used, { job: {} })).notChecked, "the GID index in some owners' environments");
});

function connecting(state, { type, sourcePort = 50000 } = {}) {
  const address = (text, port) => ({ family: "INET", address: text, port });
  const ends = { res_src_addr: address("192.0.2.1", sourcePort), res_dst_addr: address("192.0.2.2", 7174) };
  return {
    resources: { qp: [qp(state, type)], cm_id: [{ ...qp("CONNECT"), res_cm_idn: 0, ...ends }] },
    summary: [{ res_summary_entry_name: "cm_id", res_summary_entry_curr: 1n }],
  };
}

test("only a connect that stays pending hangs", async () => {
  const lines = async (...args) => (await judge(...args)).lines;
  assert.equal(await lines(6, () => connecting("INIT")), ["warning mlx5_0 1 connect to 192.0.2.2 hangs."]);
  assert.equal(await lines(2, () => connecting("INIT")), ["note mlx5_0 1 connect to 192.0.2.2 may hang."]);
  assert.equal(await lines(6, () => connecting("RTS")), []);
  assert.equal(await lines(6, (n) => connecting(n < 2 ? "INIT" : "RTS")), []);
  assert.equal(await lines(6, (n) => connecting("INIT", { sourcePort: 50000 + n })), []);
  // UCX connects through a UD QP that it never uses.
  assert.equal(await lines(6, () => connecting("INIT", { type: "UD" })), []);
});

test("in a recording, one dump and a steady count make a note", async () => {
  const { lines, findings } = await judge(3, (n) => connecting(n === 1 ? "INIT" : "ERR"), { step: 10 });
  assert.equal(lines, ["note mlx5_0 1 connect to 192.0.2.2 may hang."]);
  assert.match(findings[0].evidence[1], "had not changed for 10.0 s");
});

test("a uverbs device that cannot be opened warns, unless a container has others", async () => {
  const opens = (dev) => ({ verbs: { uverbs: "uverbs0", dev, open: "ok" } });
  const fails = (dev, error = "ENOENT") => ({ verbs: { uverbs: "uverbs1", dev, open: { error } } });
  const noClass = { uverbs: { error: "ENOENT" } };
  const cases = [
    [[opens("host")], /^$/],
    [[opens("host"), fails("host")], /^warning mlx5_1 [^,]*$/],
    [[fails("host", "EACCES")], /^warning mlx5_0/],
    [[opens("host"), { ...fails("host"), state: "DOWN" }], /^$/],
    [[fails("private")], /^warning mlx5_0/],
    [[opens("private"), fails("private")], /^note .* but not of mlx5_1\.$/],
    [[opens("host"), fails("host", "EPERM")], /^note /],
    [[{ verbs: { ...noClass, dev: "host" } }], /^warning mlx5_0/],
    [[{ verbs: { uverbs: "" } }], /^warning mlx5_0/],
  ];
  for (const [devices, expected] of cases) assert.match((await judge(2, () => devices)).lines.join(), expected);
  for (const verbs of [undefined, noClass, { uverbs: "uverbs0" }]) {
    const { lines, notChecked } = await judge(2, () => ({ verbs }));
    assert.equal(lines, []);
    assert.match(notChecked, "whether programs can open the devices");
  }
});

test("an error of any other name, when a uverbs device is opened, gets the general advice", async () => {
  for (const error of ["EIO", "constructor", "__proto__"]) {
    const { findings } = await judge(2, () => ({ verbs: { uverbs: "uverbs0", dev: "host", open: { error } } }));
    assert.is(findings[0].advice, "Look in `dmesg` for a fault of the driver.");
  }
});

test.run();
