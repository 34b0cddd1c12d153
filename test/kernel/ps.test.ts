import * as assert from "uvu/assert";
import { cli, jsonLines } from "../support/cli.ts";
import * as guest from "./support/mod.ts";
import { hold, kernel, kernelSuite, sh, softRoce, start } from "./support/mod.ts";

const test = kernelSuite("ps");
test.after.each(guest.resetScene);
const onlyNewest = { skip: kernel !== "newest" && "one kernel is enough" };

async function owners(...args: string[]) {
  const { code, stdout, stderr } = await cli(["ps", "-j", ...args]);
  assert.equal([code, stderr], [0, ""]);
  return jsonLines(stdout).at(-1).owners;
}

test("a process has its totals and its Slurm job, and the kernel a row of its own", async () => {
  const link = softRoce();
  const steps = "name trainer pds 2 cqs 3 mrs 2 8192 qps 2 rc rts qps 1 uc err srq 1";
  const { pid } = await hold(link, `${steps} listen ${link.address} 4000`);
  const cgroup = "/system.slice/slurmstepd.scope/job_4242/step_0";
  sh(`mkdir -p /sys/fs/cgroup${cgroup}; echo ${pid} > /sys/fs/cgroup${cgroup}/cgroup.procs`);
  const [trainer, core, ...others] = await owners();
  const { qps, qp_states, cqs, mrs, mr_bytes, srqs, workload } = trainer;
  assert.equal([trainer.pid, trainer.name, trainer.cgroup], [pid, "trainer", cgroup]);
  assert.equal({ qps, qp_states, cqs, mrs, mr_bytes, srqs, workload }, {
    ...{ qps: 4, qp_states: { RTS: 2, ERR: 1, INIT: 1 }, cqs: 4, mrs: 2, mr_bytes: 16384, srqs: 1 },
    workload: { slurm_job: "4242", slurm_step: "0" },
  });
  assert.is(trainer.pds, guest.rdma("resource", "show", "pd").split(`pid ${pid} `).length - 1);
  assert.equal([core.owner, core.name, core.qps, others], ["kernel", "ib_core", 1, []]);
  assert.match(
    (await cli(["ps"])).stdout,
    /trainer +4 +ERR:1 RTS:2 INIT:1 .* 16.0 KiB .* slurm 4242.0 +listens on 4000/,
  );
});

test("the process that leaks QPs comes first and is named, and one that only churns is not", async () => {
  const link = softRoce();
  await hold(link, "name steady qps 200 rc init");
  const { pid } = await hold(link, "name leaky leak 10");
  await hold(link, "name churner churn 2");
  const { code, stdout } = await cli(["ps", "--interval", "0.5", "--count", "4", "--write", "/tmp/leak.pcapng"]);
  const last = stdout.slice(stdout.lastIndexOf("DEVICE"));
  assert.is(code, 0);
  assert.match(last.split("\n")[1], new RegExp(`${pid} +leaky +\\d+ \\(\\+\\d+\\)`));
  assert.equal(last.match(/^Leak\? \w+/gm), ["Leak? leaky"]);
  assert.match(last, /steady +200 +INIT:200/);
  const [replayed] = await owners("--from", "/tmp/leak.pcapng", "--since", "+0s", "--interval", "0.01");
  assert.equal([replayed.name, replayed.growth.rising], ["leaky", ["qps"]]);
}, onlyNewest);

test("a program's threads make one row, with its peer", async () => {
  const { near, far } = guest.twoHosts();
  const { client, server } = await guest.startRping(far, { from: near });
  for (const program of [client, server]) program.signal("SIGSTOP");
  const [rping, ...others] = (await owners("--device", near.device)).filter(({ owner }) => owner !== "kernel");
  assert.equal([rping.pid, rping.name, rping.qps, rping.pds > 0, others], [client.pid, "rping", 1, true, []]);
  assert.equal(rping.connections.map(({ state, peer }) => [state, peer.address]), [["CONNECT", far.address]]);
  const { stdout } = await cli(["ps", "--connections"]);
  assert.match(stdout, new RegExp(`rping +CONNECT +${near.address}:\\d+ +${far.address}:\\d+ +\\d+`));
}, onlyNewest);

test("from another pid namespace, hidden owners are told apart by context", async () => {
  const link = softRoce();
  await hold(link, "qps 3 rc init mrs 1 4096");
  await hold(link, "qps 2 rc rts");
  const { stdout } = await start(["unshare", "--pid", "--fork", "--mount-proc", ...guest.RDMAMON, "ps", "-j"]).wait();
  const hidden = JSON.parse(stdout).owners.filter(({ owner }) => owner === "hidden");
  assert.equal(hidden.map(({ qps, mr_bytes, cqs, pid }) => [qps, mr_bytes, cqs, pid]), [
    [3, 4096, 1, undefined],
    [2, 0, 1, undefined],
  ]);
  assert.is.not(hidden[0].context, hidden[1].context);
}, { skip: kernel === "6.12" && "the oldest and the newest are enough" });

test.run();
