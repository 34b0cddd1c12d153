// Words and options: abbreviations, help, and what is said about a mistake.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { cli } from "../../support/cli.ts";
import { fixturePath } from "../../support/fixtures.ts";

const ask = (capture, line) => cli(["--from", fixturePath(`nldev/linux-7.3/${capture}.pcap`), ...line.split(" ")]);
const askOfQps = (line) => ask("rxe-025-res-show-qp", line);
const lqpns = async (filters) =>
  JSON.parse((await askOfQps(`-j res show qp ${filters}`)).stdout).map(({ lqpn }) => lqpn);

test("abbreviations and either case mean the same command", async () => {
  const expected = await askOfQps("--json --details resource show qp link rxe0/1 state RTS");
  assert.ok(JSON.parse(expected.stdout).length > 1);
  for (
    const line of [
      "r s q l rxe0/1 st rts -jd",
      "-json -details RES LIST QP STATE Rts LINK rxe0/1",
      "--js res --det l qp dev rxe0/1 state ,rts,",
    ]
  ) assert.equal(await askOfQps(line), expected, line);
});

test("numbers come as lists, ranges and hexadecimal", async () => {
  assert.equal(await lqpns("link rxe0 lqpn 0x12-20,1"), [18, 19, 20, 1]);
  assert.equal(await lqpns("link rxe0 lqpn 18"), [18]);
  assert.equal(await lqpns("lqpn 99999999999999999999"), []);
});

test("a row that lacks what a filter compares does not match", async () => {
  assert.equal(await lqpns("type ud path-mig-state migrated"), []);
  assert.equal(await lqpns("type gsi pid 0-4294967295"), []);
  const { stdout } = await ask("rxe-031-res-show-cq", "-j res show cq poll-ctx softirq,direct");
  assert.equal(JSON.parse(stdout), []);
});

test("MRs are found by key, and connections by an address however it is shortened", async () => {
  assert.match((await ask("rxe-034-res-show-mr", "res show mr rkey 0x337")).stdout, /^dev rxe0 mrn 1 rkey 0x337 .*\n$/);
  const { stdout } = await ask("rxe-028-res-show-cm_id", "res show cm_id src-addr 2001:DB8:0:0::1");
  assert.match(stdout, /^link rxe0\/1 cm-idn 1 .*\n$/);
});

test("a QP counter is found by any one of its QPs", async () => {
  const { stdout } = await ask("vendor-042-stat-qp-show", "-j stat qp show link mlx5_0 lqpn 18");
  assert.equal(JSON.parse(stdout).map(({ cntn, lqpn }) => [cntn, lqpn]), [[4, [17, 18, 20, 22, 23, 24]]]);
});

test("help stands wherever a keyword can", async () => {
  const lines = ["dev help", "d h", "dev set x help", "link help", "res help", "res show help", "res show qp help"];
  for (const line of [...lines, "sys set help", "stat qp bind help", "stat mode help", "monitor help"]) {
    const [word] = line.split(" ");
    assert.equal(await cli(line.split(" ")), await cli([word, "--help"]), line);
  }
});

const MISTAKES = {
  "resorce": /no command "resorce"\. Did you mean "resource"\?/,
  "res shwo": /`resource` goes on with show, list or set, not "shwo"\. Did you mean "show"\?/,
  "res show qpp": /no RDMA device "qpp"\. Did you mean "qp"\?/,
  "res show cmid pid 1": /Did you mean "cm_id"\?/,
  "res show qp stat RTS typ": /`resource show qp stat RTS typ` must go on with a value for type/,
  "res show qp lpqn 5": /Did you mean "lqpn"\?/,
  "res show qp lqpn 5x": /lqpn takes numbers and rising ranges.*"5x"/,
  "res show qp lqpn 9-5": /"9-5" is neither/,
  "res show qp link rxe0/x": /"rxe0\/x" is not a link/,
  "res show qp link rxe0/0": /rxe0 has no port 0\. Its ports are: 1\./,
  "res show qp link rex0": /no RDMA device "rex0"\. Did you mean "rxe0"\?/,
  "res show mr": /\bMR|\bmr/,
  "res set frmr_pools dev x aging 0": /from 1 to/,
  "res set frmr_pools dev x pinned 1:2:3 4": /"1:2:3" is not a pool key/,
  "res set frmr_pools dev x pinned 1:2:3:2 4": /not a pool key/,
  "dev show rxe0 extra": /`dev show rxe0` is complete, so "extra" cannot follow it/,
  "dev set rxe0": /must go on with name, netns or adaptive-moderation/,
  "dev set rxe0 adaptive-moderation yes": /on or off, not "yes"/,
  "link add x type rxe": /must go on with netdev/,
  "sys set netns exclusve": /Did you mean "exclusive"\?/,
  "stat qp bind link rxe0 lqpn 5": /needs a port.*rxe0\/1/,
  "stat qp bind link rxe0/1 lqpn 5-6": /one whole number/,
  "stat qp set link rxe0/1 auto tpye on": /Did you mean "type"\?/,
  "monitor now": /`monitor` is complete/,
  "link --detials": /no option --detials\. Did you mean "--details"\?/,
  "-j": /A command is missing/,
  "-b x link": /"link" cannot stand beside it/,
};

for (const [line, message] of Object.entries(MISTAKES)) {
  test(`a mistake: ${line}`, async () => {
    const { code, stdout, stderr } = await askOfQps(line);
    assert.equal([code, stdout], [1, ""]);
    assert.match(stderr, message);
  });
}

test("a device that the capture does not cover fails after the others are shown", async () => {
  const { code, stdout, stderr } = await ask("rxe-048-res-show-qp-link-rxe0", "-j res show qp");
  assert.is(code, 1);
  assert.is(JSON.parse(stdout).length, 21);
  assert.match(stderr, "rxe1");
});

test("monitor gives the time of each event when asked", async () => {
  const { stdout } = await ask("monitor-001-monitor", "monitor --timestamp");
  assert.match(stdout, /^2026-\d\d-\d\dT[\d:]{8}\.\d{6}Z \[REGISTER\]\tdev 2 rxe0\n/);
  const [first] = (await ask("monitor-001-monitor", "-jp monitor --timestamp")).stdout.split("\n");
  assert.equal(JSON.parse(first), {
    time: stdout.split(" ")[0],
    event_type: "[REGISTER]",
    rdma_index: 2,
    rdma_dev: "rxe0",
  });
});

test.run();
