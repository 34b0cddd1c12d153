// The scenes that the other suites build on, checked with iproute2 alone.
import * as assert from "uvu/assert";
import * as guest from "./support/mod.ts";
import { flap, hold, kernelSuite, olderThan, rdmaJson, rping, softRoce, twoHosts, waitFor } from "./support/mod.ts";

const test = kernelSuite("harness");
test.after.each(guest.resetScene);

const counter = (link: guest.Link, name: string) =>
  Number(Deno.readTextFileSync(`/sys/class/infiniband/${link.device}/ports/1/hw_counters/${name}`));
const rows = (kind: string, pid: number) =>
  rdmaJson("resource", "show", kind, "pid", `${pid}`).filter((row: { pid?: number }) => row.pid === pid);

test("rping crosses a Soft-RoCE device", async () => {
  assert.equal(rdmaJson("link"), []);
  const link = softRoce({ ipv6: true });
  assert.match(guest.rdma("link"), "link rxe0/1 state ACTIVE physical_state LINK_UP netdev dummy0");
  await rping(link);
  await rping(link, { ipv6: true });
  await waitFor("the packets to be counted", () => counter(link, "rcvd_pkts") >= 40, 5);
  flap(link, 3);
  await waitFor("the flaps to be counted", () => counter(link, "link_downed") >= 3, 5);
});

test("rping reaches itself on a tun device", async () => {
  const link = softRoce({ on: "tun" });
  await rping(link);
  assert.ok(counter(link, "sent_bytes") >= 10 * 64);
}, { skip: olderThan("7.3") && "the CM cannot bind to a tun device" });

test("hold keeps the resources that it is asked for", async () => {
  const link = softRoce();
  const steps = "name keeper pds 2 cqs 3 mrs 2 8192 qps 1 rc rts qps 1 ud init qps 1 uc err srq 2";
  const { pid } = await hold(link, `${steps} listen ${link.address} 4000`);
  assert.equal(
    rows("qp", pid).map((qp: Record<string, string>) => `${qp.comm} ${qp.type} ${qp.state}`),
    ["RC RTS", "UD INIT", "UC ERR", "RC INIT", "RC INIT"].map((qp) => `keeper ${qp}`),
  );
  assert.equal(["cq", "mr", "srq", "cm_id"].map((kind) => rows(kind, pid).length), [4, 2, 1, 1]);
});

test("hold leaks and churns", async () => {
  const link = softRoce();
  const leaker = await hold(link, "leak 20");
  await waitFor("five leaked QPs", () => rows("qp", leaker.pid).length >= 5);
  await leaker.stop();
  const churner = await hold(link, "churn 4");
  const firstNumber = () => rows("qp", churner.pid)[0]?.lqpn ?? 0;
  const before = firstNumber();
  await waitFor("new QPs to replace the old", () => firstNumber() > before);
}, { skip: guest.kernel !== "newest" && "one kernel is enough" });

test("two hosts talk, and lose packets when asked", async () => {
  const { near, far } = twoHosts();
  const { server, client } = await guest.startRping(far, { from: near });
  await Promise.all([client.stop(), server.stop()]);
  guest.setLoss(near, 5);
  await guest.writeTraffic(near, far);
  assert.ok(counter(far, "out_of_seq_request") > 0);
}, { skip: olderThan("7.3") && "Soft-RoCE works only in the first network namespace" });

test("the CLI starts, in this process and as its own", async () => {
  const inProcess = await guest.cli(["--help"]);
  assert.match(inProcess.stdout, "decode");
  assert.equal(guest.runRdmamon(["--help"]), { code: 0, stdout: inProcess.stdout, stderr: "" });
});

test("a program that hangs is ended", () => {
  assert.throws(() => guest.run(["sleep", "30"], { timeoutSeconds: 0.2 }), /ETIMEDOUT/);
});

test.run();
