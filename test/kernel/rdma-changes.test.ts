// Each change that Soft-RoCE supports, made by rdmamon and seen by `rdma`; and the refusal of the others.
import * as assert from "uvu/assert";
import * as guest from "./support/mod.ts";
import { cli, kernel, kernelSuite, olderThan, output, rdma, RDMAMON, run, sh, softRoce } from "./support/mod.ts";

const test = kernelSuite("rdma's changes");
test.after.each(guest.resetScene);

async function change(line, options) {
  const { code, stdout, stderr } = await cli(line.split(" "), options);
  assert.equal([code, stdout, stderr], [0, "", ""], line);
}

/** `rdma` must fail as well, so that the fault is known to be the kernel's. */
async function refused(line, message) {
  const { code, stderr } = await cli(line.split(" "));
  assert.equal([code, run(["rdma", ...line.split(" ")]).code], [1, 1], line);
  assert.match(stderr, message);
}

test("a link is added, renamed, tuned and deleted", async () => {
  sh("ip link add eth0 type dummy");
  await change("link add soft0 type rxe netdev eth0");
  assert.match(rdma("link"), /^link soft0\/1 .* netdev eth0/);
  await change("dev set soft0 name uplink");
  await change("dev set uplink adaptive-moderation on");
  assert.match(rdma("-d", "dev"), /uplink: .* adaptive-moderation on/);
  await change("dev set uplink adaptive-moderation off");
  assert.match(rdma("-d", "dev"), "adaptive-moderation off");
  await change("link delete uplink");
  assert.is(rdma("dev"), "");
});

test("the QP counter mode is set", async () => {
  softRoce();
  await change("stat qp set link rxe0/1 auto type,pid on");
  assert.match(rdma("stat", "qp", "mode"), "auto type,pid on");
  assert.is((await cli(["stat", "qp", "mode"])).stdout, rdma("stat", "qp", "mode"));
  await change("stat qp set link rxe0 auto off");
  assert.match(rdma("stat", "qp", "mode"), "auto off");
});

test("privileged Q_Keys are allowed and forbidden", async () => {
  for (const state of ["on", "off"]) {
    await change(`sys set privileged-qkey ${state}`);
    assert.match(rdma("sys"), `privileged-qkey ${state}`);
  }
}, { skip: olderThan("6.12") && "no such setting" });

test("the namespace mode is set", async () => {
  await change("sys set netns exclusive");
  assert.match(rdma("sys"), "netns exclusive");
  await change("sys set netns shared");
  assert.match(rdma("sys"), "netns shared");
});

test("in exclusive mode a device moves to a namespace, by name or by pid", async () => {
  await change("sys set netns exclusive");
  softRoce();
  softRoce();
  sh("ip netns add pod");
  const inPod = ["nsenter", "--net=/run/netns/pod"],
    resident = guest.start([...inPod, "sh", "-c", "echo in; exec sleep 600"]);
  await resident.waitForLine("in");
  await change("dev set rxe0 netns pod");
  await change(`dev set rxe1 netns ${resident.pid}`);
  assert.is(rdma("dev"), "");
  assert.match(output([...inPod, "rdma", "dev"]), /rxe0.*\n.*rxe1/);
  sh(["rxe0", "rxe1"].map((device) => `${inPod.join(" ")} rdma link delete ${device}`).join("\n"));
}, { skip: olderThan("7.3") && "Soft-RoCE cannot change its namespace" });

test("a batch goes on from one change to the next, by the new name or the old", async () => {
  sh("ip link add eth0 type dummy");
  const stdin = "link add a type rxe netdev eth0\ndev set a name b\ndev set b name c\ndev set a name d\n";
  await change("-b -", { stdin });
  assert.match(rdma("link"), /^link d\/1 /);
});

test("a refusal names the operation, the device and the cause", async () => {
  const link = softRoce();
  softRoce();
  await refused(`link add rxe2 type rxe netdev ${link.netdev}`, /add the link rxe2.*already has a link/);
  await refused("link add x0 type rxe netdev nosuch", /add the link x0.*no netdev nosuch/);
  await refused("dev set rxe1 name rxe0", /rename rxe1 to rxe0.*taken/);
  await refused("dev set rxe0 netns nosuch", /no network namespace or process "nosuch"/);
  sh("ip netns add other");
  await refused("dev set rxe0 netns other", /move rxe0 to another network namespace/);
  await refused("dev add smi0 type SMI parent rxe0", /add the device smi0 under rxe0/);
  await refused("dev delete rxe0", /delete the device rxe0/);
  await refused("stat qp bind link rxe0/1 lqpn 1", /bind QP 1 .* rxe0\/1/);
  await refused("stat qp unbind link rxe0/1 cntn 3", /rxe0\/1 has no counter 3/);
  await refused("stat set link rxe0/1 optional-counters cc_rx_ce_pkts", /rxe0\/1 has no optional counter/);
  await refused("res set frmr_pools dev rxe0 aging 120", /frmr_pools of rxe0/);
  await change("stat unset link rxe0/1 optional-counters");
});

test("a user without privileges reads, and is told what a change needs", () => {
  softRoce();
  const asNobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", ...RDMAMON];
  const { code, stdout, stderr } = run([...asNobody, "-f", "-b", "-"], { input: "link delete rxe0\nlink\n" });
  assert.equal([code, stdout], [1, rdma("link")]);
  assert.match(stderr, /^rdmamon: standard input:1: Cannot delete the link rxe0: .*CAP_NET_ADMIN/);
}, { skip: kernel !== "newest" && "one kernel is enough" });

test.run();
