// Soft-RoCE has no raw dumps, so a real kernel can show only how it finds a resource and how it refuses.
import * as assert from "uvu/assert";
import { cli } from "../support/cli.ts";
import { hold, kernel, kernelSuite, rdmaJson, RDMAMON, resetScene, run, softRoce } from "./support/mod.ts";

const test = kernelSuite("raw contexts");
test.after.each(resetScene);

test("the kernel finds QP 1 and a program's QP, and the refusal names the driver's lack of raw dumps", async () => {
  const link = softRoce();
  const { pid } = await hold(link, "qps 1 rc rts");
  const { lqpn } = rdmaJson("resource", "show", "qp").find((qp) => qp.pid === pid);
  const onPort = `link ${link.device}/1`;
  const questions = [
    `qp ${onPort} lqpn 1`,
    "qp lqpn 1",
    "qp type gsi",
    `qp ${onPort} lqpn 1 --fields`,
    `qp lqpn ${lqpn} --fields`,
    "cq --fields",
    "qp --diff",
  ];
  for (const question of questions) {
    const args = ["-r", "resource", "show", ...question.split(" ")];
    const live = await cli([...args, "--write", "/tmp/raw.pcapng", "--overwrite"]);
    assert.equal([live.code, live.stdout], [1, ""], question);
    assert.match(live.stderr, "its driver has no raw dumps", question);
    assert.is((await cli([...args, "--from", "/tmp/raw.pcapng"])).stderr, live.stderr, question);
  }
  const missing = await cli(["-r", "resource", "show", "qp", ...onPort.split(" "), "lqpn", "9999"]);
  assert.match(missing.stderr, "there is no such resource");
});

test("ps says why a QP that a program connected has no peer, with and without privilege", async () => {
  await hold(softRoce(), "qps 2 rc rts");
  const { code, stderr } = await cli(["ps", "--connections", "--write", "/tmp/ps.pcapng", "--overwrite"]);
  assert.is(code, 0);
  assert.match(stderr, "No peer is shown for 2 QPs connected without the RDMA CM: its driver has no raw contexts.");
  assert.is((await cli(["ps", "--connections", "--from", "/tmp/ps.pcapng"])).stderr, stderr);
  const unprivileged = run(["setpriv", "--bounding-set=-net_admin", ...RDMAMON, "ps", "--connections"]);
  assert.is(unprivileged.code, 0);
  assert.match(unprivileged.stderr, "need CAP_NET_ADMIN");
}, { skip: kernel !== "newest" && "one kernel is enough" });

test.run();
