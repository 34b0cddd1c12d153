// The scripts of examples/slurm under Debian's Slurm, on a node whose adapter is a made-up sysfs tree.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { waitFor } from "../kernel/support/wait.ts";
import { attempt, ROOT, scratchFolder, succeed } from "../support/package.ts";
import { ACTIVE_PORT, inFolder, withSysfsTree } from "../support/sysfs-tree.ts";
import { unpacked } from "./support.ts";

const test = suite("Slurm");
const ADAPTER = { ...ACTIVE_PORT, ...inFolder("counters", { link_downed: 7, symbol_error: 0, port_xmit_data: 0 }) };

/** The example's own lines, and the least that makes a cluster. */
function configuration(folder, healthCheckSeconds) {
  const example = readFileSync(join(ROOT, "examples/slurm/slurm.conf"), "utf8")
    .replaceAll("/etc/slurm/rdmamon", join(folder, "scripts"))
    .replace(/^HealthCheckInterval=.*/m, `HealthCheckInterval=${healthCheckSeconds}`);
  return `${example}
ClusterName=test
SlurmctldHost=node1(192.0.2.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
StateSaveLocation=${folder}/state
SlurmdSpoolDir=${folder}/spool
SlurmdParameters=config_overrides
NodeName=node1 NodeAddr=192.0.2.1 CPUs=1
PartitionName=all Nodes=node1 Default=YES
`;
}

function installScripts(folder, sysfs) {
  cpSync(join(unpacked(), "share/rdmamon/examples/slurm"), join(folder, "scripts"), { recursive: true });
  appendFileSync(
    join(folder, "scripts/settings.sh"),
    `export PATH="${unpacked()}/bin:$PATH" SLURM_CONF=${folder}/slurm.conf
    CHECK_OPTIONS="--sysfs ${sysfs} --window 0 --expect-ports 1" BASELINES=${folder}/baselines REPORTS=${folder}/reports\n`,
  );
}

function withCluster(name, healthCheckSeconds, use) {
  return withSysfsTree({ mlx5_0: ADAPTER }, async (tree) => {
    const folder = scratchFolder(name);
    for (const part of ["state", "spool"]) mkdirSync(join(folder, part));
    writeFileSync(join(folder, "slurm.conf"), configuration(folder, healthCheckSeconds));
    installScripts(folder, tree.root);

    const env = { ...Deno.env.toObject(), SLURM_CONF: join(folder, "slurm.conf") };
    // When the first process of a pid namespace ends, so do all the others.
    const namespaces = ["--net", "--uts", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"];
    const script = join(import.meta.dirname, "slurm-node.sh");
    const cluster = spawn("unshare", [...namespaces, "sh", script, folder], {
      env,
      stdio: ["pipe", "pipe", "inherit"],
    });
    const ended = once(cluster, "exit");
    const inside = ["--target", String(cluster.pid), "--net", "--uts"];
    const slurm = (...args) => succeed(folder, "nsenter", [...inside, ...args], { env });
    const node = () => attempt(folder, "nsenter", [...inside, "sinfo", "-h", "-o", "%T: %E"], { env }).stdout.trim();
    const waitForState = (state) => waitFor(`the node to be ${state}`, () => node().startsWith(`${state}:`), 90);
    try {
      await Promise.race([once(cluster.stdout, "data"), ended]);
      await waitForState("idle");
      await use({ ...tree, folder, slurm, node, waitForState });
    } finally {
      cluster.stdin.end();
      await ended;
    }
  });
}

test("a sound job leaves the node idle, and a flap during a job drains it", () =>
  withCluster("slurm-jobs", 0, async ({ path, folder, slurm, node, waitForState }) => {
    const baselines = join(folder, "baselines");
    assert.is(slurm("srun", "ls", baselines), "1.pcapng\n");
    await waitFor("the epilog", () => readdirSync(baselines).length === 0, 90);
    await waitForState("idle");
    assert.not(existsSync(join(folder, "reports")), "flaps before the job are not its own");

    slurm("srun", "sh", "-c", `echo 9 >${path("mlx5_0", "ports/1/counters/link_downed")}`);
    await waitForState("drained");
    assert.match(node(), /^drained: RDMA CRITICAL: mlx5_0\/1: The link went down (twice|2 times).* See .*job-2\.txt$/);
    assert.match(readFileSync(join(folder, "reports/job-2.txt"), "utf8"), /link_downed rose by 2/);
  }));

test("the health check drains a node whose port is down, and keeps an administrator's reason", () =>
  withCluster("slurm-health", 1, async ({ write, folder, slurm, node, waitForState }) => {
    slurm("scontrol", "update", "NodeName=node1", "State=DRAIN", "Reason=new disk");
    write("mlx5_0", { "ports/1/state": "1: DOWN", "ports/1/phys_state": "2: Polling" });
    // The report is written just before the node is drained, so a second one shows that the first check has ended.
    const report = join(folder, "reports/health-check.txt");
    for (let reports = 0; reports < 2; reports++) {
      await waitFor("a report", () => existsSync(report), 90);
      Deno.removeSync(report);
    }
    assert.is(node(), "drained: new disk");

    slurm("scontrol", "update", "NodeName=node1", "State=RESUME");
    await waitForState("drained");
    assert.match(node(), /^drained: RDMA CRITICAL: .*(active|down|DOWN)/);
  }));

test.run();
