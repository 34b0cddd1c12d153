// The causes that lie with a job, each staged with a program that really fails, and judged live and from a recording.
import * as assert from "uvu/assert";
import * as guest from "./support/mod.ts";
import { cli, kernelSuite, olderThan, sh, softRoce, waitFor } from "./support/mod.ts";

const test = kernelSuite("check on failing jobs", { skip: olderThan("7.3") && "one kernel is enough" });
test.after.each(guest.resetScene);

const FILE = "/tmp/jobs.pcapng";
const JOB_FINDINGS = ["locked_memory", "job_gid_index", "connect_hangs", "no_uverbs"];

async function findingsOf(...args) {
  const { stdout, stderr } = await cli(["check", "-j", ...args]);
  assert.ok(stdout, stderr);
  return JSON.parse(stdout).findings.filter(({ kind }) => JOB_FINDINGS.includes(kind));
}

/** The findings of a live check, which those from a recording must equal. */
async function check(seconds = 0.2) {
  const [live, recorded] = await Promise.all([
    findingsOf("--window", `${seconds}`),
    cli([
      "record",
      FILE,
      "--overwrite",
      "--duration",
      `${seconds}`,
      "--resource-interval",
      "1",
      "--resource-budget",
      "100",
    ]),
  ]);
  assert.is(recorded.code, 0, recorded.stderr);
  const lines = (findings) => findings.map(({ severity, summary }) => `${severity}: ${summary}`);
  assert.equal(lines(await findingsOf("--from", FILE)), lines(live));
  return live;
}

async function startJob(prefix, steps, env) {
  const job = guest.start([...prefix, "hold", "rxe0", "name", "trainer", ...steps.split(" ")], { env });
  await job.waitForLine("ready");
  return job;
}

test("a job at its locked-memory limit is named, and one that may pass it is not", async () => {
  softRoce();
  const limited = ["prlimit", "--memlock=1048576"];
  await startJob(limited, "mrs 2 1048576");
  assert.equal(await check(), []);
  const job = await startJob([...limited, "setpriv", "--bounding-set=-ipc_lock"], "pin 65536");
  assert.match(job.stdout, "ibv_reg_mr failed: Cannot allocate memory");
  const [finding, ...others] = await check();
  assert.equal([finding.severity, finding.kind, others], ["warning", "locked_memory", []]);
  assert.match(finding.summary, `trainer (pid ${job.pid})`);
});

test("an empty or link-local GID index is named, and no other variable is recorded", async () => {
  softRoce();
  const startWith = (index) =>
    startJob([], "gid-from NCCL_IB_GID_INDEX", { NCCL_IB_GID_INDEX: index, TOKEN: "s3cret" });
  assert.is((await startWith("1")).stdout, "ready\n");
  assert.equal(await check(), []);
  for (const index of ["7", "0"]) assert.match((await startWith(index)).stdout, "ibv_modify_qp failed");
  const findings = await check();
  assert.equal(findings.map(({ severity, summary }) => `${severity} ${summary.replace(/^.* has /, "")}`).sort(), [
    "warning NCCL_IB_GID_INDEX=0, and that GID is link-local.",
    "warning NCCL_IB_GID_INDEX=7, and that GID is empty.",
  ]);
  assert.match(findings[0].evidence.join(), "1 (10.0.0.1, RoCE v2)");
  assert.not.match(Deno.readTextFileSync(FILE), /s3cret|TOKEN|PATH=/);
});

test("a connect that gets no answer hangs, and an established one does not", async () => {
  const { near, far } = guest.twoHosts();
  const { client } = await guest.startRping(far, { from: near });
  client.signal("SIGSTOP");
  sh(`ip neigh change ${far.address} dev ${near.netdev} nud permanent`);
  guest.setLoss(far, 100);
  const hanging = guest.start(["rping", "-c", "-a", far.address, "-p", "9"]);
  await waitFor("the connect", () => guest.rdma("res", "show", "cm_id", "pid", `${hanging.pid}`).includes("CONNECT"));
  const [finding, ...others] = await check(5);
  assert.equal([finding.severity, finding.summary, others], ["warning", `1 connect to ${far.address} hangs.`, []]);
  assert.match(finding.evidence[0], `rping (pid ${hanging.pid})`);
});

test("a missing device node is named, though the link is active", async () => {
  softRoce();
  softRoce();
  assert.equal(await check(), []);
  sh("rm /dev/infiniband/uverbs1");
  assert.not.equal(guest.run(["ibv_devinfo", "-d", "rxe1"]).code, 0);
  assert.match(guest.rdma("link", "show", "rxe1/1"), "ACTIVE");
  const findings = await check();
  assert.equal(findings.map(({ severity, device, evidence }) => [severity, device, evidence]), [
    ["warning", "rxe1", ["Opening /dev/infiniband/uverbs1 fails with ENOENT"]],
  ]);
  // This machine's /dev says nothing about a tree that is named.
  sh("ln -sfn /sys /tmp/other-sys");
  assert.equal(await findingsOf("--window", "0.2", "--sysfs", "/tmp/other-sys"), []);
});

test.run();
