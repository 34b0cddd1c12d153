import * as assert from "uvu/assert";
import { cli, startCli } from "../support/cli.ts";
import * as guest from "./support/mod.ts";
import { hold, kernel, kernelSuite, olderThan, run, sh, softRoce, twoHosts, waitFor } from "./support/mod.ts";

const test = kernelSuite("check");
test.after.each(guest.resetScene);
const onlyNewest = { skip: kernel !== "newest" && "one kernel is enough" };
const needsTwoHosts = { skip: olderThan("7.3") && "Soft-RoCE works only in the first network namespace" };

function parse({ code, stdout, stderr }) {
  assert.is(stderr, "");
  const report = JSON.parse(stdout), alarms = report.findings.filter(({ severity }) => severity !== "note");
  return { ...report, code, alarms, stdout, find: (kind) => report.findings.find((each) => each.kind === kind) };
}

const check = async (...args: string[]) => parse(await cli(["check", "-j", "--window", "0.3", ...args]));

/**
 * A window that holds all of `action`. The file that the check writes tells when it has taken a sample. An interrupted
 * check is never OK, so this returns the verdict on that file, which must agree in everything else.
 */
async function checkDuring(action: (nextSample: () => Promise<unknown>) => unknown) {
  const path = "/tmp/check.pcapng";
  Deno.writeTextFileSync(path, "");
  const running = startCli(["check", "-j", "--window", "5m", "--write", path, "--overwrite"]);
  const taken = () => guest.samplesIn(path);
  const samples = (count: number, before = taken()) => waitFor("a sample", () => taken() >= before + count);
  try {
    await samples(1);
    await action(() => samples(2));
    await samples(2);
  } finally {
    running.interrupt();
  }
  const live = parse(await running.done), replayed = parse(await cli(["check", "-j", "--from", path]));
  const verdicts = (alarms) => alarms.map(({ severity, kind, device }) => `${severity} ${kind} ${device}`);
  assert.ok(live.code > 0 && live.find("interrupted"), live.stdout);
  assert.equal(verdicts(replayed.alarms), verdicts(live.alarms.filter(({ kind }) => kind !== "interrupted")));
  return replayed;
}

test("with no device there is nothing to measure", async () => {
  const { code, stdout } = await cli(["check", "--window", "0.1"]);
  assert.is(code, 3);
  assert.match(stdout, "RDMA UNKNOWN: There is no RDMA port to check.");
});

test("a flap is critical, and once it is over, no longer", async () => {
  const link = softRoce();
  const { code, alarms, stdout } = await checkDuring(() => guest.flap(link, 2));
  // On Linux 6.12 and 7.3.8, a flap leaves Soft-RoCE's own QP 1 in the error state for good.
  const lasting = guest.rdma("resource", "show", "qp", "state", "ERR") ? ["qp_error"] : [];
  assert.equal([code, alarms.map(({ kind }) => kind)], [2, ["flap", ...lasting]], stdout);
  assert.match(alarms[0].evidence[0], /^link_downed rose by [1-9]/);
  const after = await check();
  assert.equal([after.code, after.alarms.map(({ kind }) => kind)], [lasting.length, lasting]);
  if (lasting.length > 0) assert.match(after.alarms[0].advice, "QP 1 carries");
});

test("a port that is down raises an alarm only if it is expected", async () => {
  softRoce();
  sh(`ip link set ${softRoce().netdev} down`);
  await waitFor("the port to go down", () => guest.rdma("link").includes("DOWN"));
  assert.is((await check()).code, 0);
  assert.is((await check("--expect-ports", "rxe0")).code, 0);
  const { code, alarms } = await check("--expect-ports", "rxe0,rxe1/1", "--expect-rate", "400");
  assert.equal([code, alarms.map(({ kind, device }) => `${kind} ${device}`)], [2, [
    "port_down rxe1",
    "port_slow rxe0",
  ]]);
}, onlyNewest);

test("traffic on a healthy link is OK, and the same under packet loss is not", async () => {
  const { near, far } = twoHosts();
  const healthy = await checkDuring(() => guest.writeTraffic(near, far));
  assert.equal([healthy.code, healthy.alarms], [0, []], healthy.stdout);
  guest.setLoss(near, 5);
  const lossy = await checkDuring(() => guest.writeTraffic(near, far));
  const loss = lossy.alarms.find(({ kind, device }) => kind === "loss" && device === far.device);
  assert.ok(lossy.code > 0 && loss, lossy.stdout);
  assert.match(loss.evidence.join(), /out_of_seq_request rose by \d+/);
}, needsTwoHosts);

test("a connect to a port where nothing listens is found", async () => {
  const link = softRoce();
  const { code, find, stdout } = await checkDuring(() =>
    run(["rping", "-c", "-a", link.address, "-p", "9", "-C", "1"])
  );
  assert.is(code, 1, stdout);
  assert.match(find("failed_connect").evidence.join(), "cm_rx_msgs/rej rose by 1");
}, onlyNewest);

test("a QP in error is found with its owner", async () => {
  const { pid } = await hold(softRoce(), "name trainer qps 2 rc err qps 1 rc rts");
  const { code, alarms } = await check();
  assert.equal([code, alarms.map(({ summary }) => summary)], [1, ["2 QPs are in the error state."]]);
  assert.match(alarms[0].evidence[0], `trainer (pid ${pid}) has 2`);
}, onlyNewest);

test("a cgroup near its limit is found, far below the device's", async () => {
  const link = softRoce(), folder = "/sys/fs/cgroup/limited";
  sh(`echo +rdma > /sys/fs/cgroup/cgroup.subtree_control; mkdir -p ${folder}
    echo "${link.device} hca_object=20" > ${folder}/rdma.max`);
  const script = `echo $$ > ${folder}/cgroup.procs; exec hold ${link.device} name trainer qps 16 rc init`;
  await guest.start(["sh", "-ec", script]).waitForLine("ready");
  const { code, alarms, stdout } = await check();
  assert.equal([code, alarms.length], [1, 1], stdout);
  assert.is(alarms[0].summary, "The cgroup /limited uses 90.0% of its RDMA objects.");
  assert.match(alarms[0].evidence.join(), /^18 of 20 .*trainer/);
}, onlyNewest);

test("a rename, and a device removed and added again, are no fault", async () => {
  const link = softRoce();
  await guest.rping(link);
  const { code, find, stdout } = await checkDuring(async (nextSample) => {
    guest.rdma("dev", "set", link.device, "name", "uplink");
    await nextSample();
    sh(`rdma link delete uplink; rdma link add ${link.device} type rxe netdev ${link.netdev}`);
  });
  assert.is(code, 0, stdout);
  assert.ok(find("device_change"));
}, onlyNewest);

/** What a program that is given GID index 1 says when it connects a QP. */
async function connectWithGid1(link: guest.Link): Promise<string> {
  const job = guest.start(["hold", link.device, "gid-from", "INDEX"], { env: { INDEX: "1" } });
  await job.waitForLine("ready");
  return (await job.stop()).stdout;
}

const brief = (alarms) => alarms.map(({ kind, device }) => `${kind} ${device}`);

test("the one port without an address fails a job, and is named", async () => {
  const [, link] = [softRoce(), softRoce(), softRoce()];
  assert.equal((await check()).alarms, []);
  sh(`ip address flush dev ${link.netdev} scope global`);
  await waitFor("the job to fail", async () => (await connectWithGid1(link)).includes("ibv_modify_qp failed"));
  assert.equal(brief((await checkDuring(() => {})).alarms), ["missing_gid rxe1"]);
}, onlyNewest);

test("an address that is added again under a QP moves its GID, and fails the next job", async () => {
  const link = softRoce();
  await hold(link, "qps 1 rc rts");
  assert.is(await connectWithGid1(link), "ready\n");
  const { alarms } = await checkDuring(async () => {
    sh(`for verb in delete add; do ip address $verb ${link.address}/24 dev ${link.netdev}; done`);
    await waitFor("the job to fail", async () => (await connectWithGid1(link)).includes("ibv_modify_qp failed"));
  });
  assert.equal(brief(alarms), ["gid_change rxe0"]);
  assert.equal(alarms[0].evidence, ["10.0.0.1 (RoCE v2) moved from index 1 to 2"]);
}, onlyNewest);

test("the one port with a small MTU fails a job, and is named", async () => {
  const { near, far } = twoHosts();
  for (const link of [far, softRoce(), softRoce()]) {
    guest.output(guest.beside(link, ["ip", "link", "set", link.netdev, "mtu", "9000"]));
  }
  const pingpong = (link, mtu) => `ibv_rc_pingpong -d ${link.device} -g 1 -m ${mtu} -s 16384 -n 2 -e`.split(" ");
  guest.start(guest.beside(far, pingpong(far, 4096)));
  await waitFor("the server", () => guest.output(guest.beside(far, ["ss", "-Hltn"])));
  assert.match(run([...pingpong(near, 1024), far.address]).stderr, "remote invalid request error");
  const { alarms, stdout } = await checkDuring(() => {});
  assert.is(brief(alarms)[0], "mtu_mismatch rxe0", stdout);
  assert.is(alarms[0].summary, "Its RDMA MTU is 1024, and that of like cards 4096.");
}, needsTwoHosts);

test.run();
