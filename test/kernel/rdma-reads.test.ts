// Each reading command three ways: `rdma` live, rdmamon live, and rdmamon's replay of its own files.
import * as assert from "uvu/assert";
import { comparable } from "../ui/rdma/support/compare.ts";
import { cli, hold, kernelSuite, olderThan, rdma, rping, run, sh, softRoce, waitFor } from "./support/mod.ts";

const test = kernelSuite("rdma's reading commands");
const [WRITTEN, RECORDED] = ["/tmp/reads-written.pcapng", "/tmp/reads-recorded.pcapng"];

/** `rdma` knows these by names that are out of date. */
function withCurrentNames(text) {
  return text.replaceAll("_PORT_ENFORCE_PORT", "_PORT")
    .replace(/(poll-ctx\W+)WORKQUEUE/g, "$1UNBOUND_WORKQUEUE")
    .replace(/UNKNOWN(\W+)UNKNOWN\W+UNKNOWN/g, "FLUSH_GLOBAL$1FLUSH_PERSISTENT$1ATOMIC_WRITE");
}

async function answer(...args) {
  const { code, stdout, stderr } = await cli(args);
  assert.equal([code, stderr], [0, ""], args.join(" "));
  return stdout;
}

test("without a device, a command prints nothing and says how to get one", async () => {
  for (const [line, expected] of [["dev", ""], ["-j link", "[]\n"], ["res show qp", ""]]) {
    const { code, stdout, stderr } = await cli(line.split(" "));
    assert.equal([code, stdout], [0, expected]);
    assert.match(stderr, /no RDMA device.*link add rxe0 type rxe/is);
  }
});

let owner, firstQp;

test("a scene with every kind of resource is recorded", async () => {
  const [busy, idle] = [softRoce({ ipv6: true }), softRoce()];
  sh(`ip link set ${idle.netdev} down`);
  await rping(busy);
  const qps = "qps 1 rc reset qps 2 rc rts qps 1 ud init qps 1 uc err srq 3".split(" ");
  const listeners = ["listen", busy.address, "4000", "listen", busy.address6, "4001", "listen", "0.0.0.0", "4002"];
  owner = await hold(busy, ["name", "train job", "pds", "1", "cqs", "1", "mrs", "2", "8192", ...qps, ...listeners]);
  firstQp = Number(/lqpn (\d+)/.exec(rdma("res", "show", "qp", "link", "rxe0/-"))[1]);
  let counters;
  await waitFor("the counters to settle", () => counters === (counters = rdma("stat")));
  const { code, stderr } = await cli(["record", RECORDED, "--duration", "0.2", "--overwrite"]);
  assert.is(code, 0, stderr);
});

const KINDS = ["qp", "cm_id", "cq", "mr", "pd", "ctx", "srq"];
const WHOLE = [
  ...["-d dev", "-d link", "res", "-dd res", ...KINDS.map((kind) => `-dd res show ${kind}`)],
  ...["stat", "stat mr", "stat qp show", "stat qp mode", "stat mode", "stat mode supported"],
];
const NARROW = [
  ...["sys", "dev show rxe1", "-o -d dev", "link show rxe0/1", "res show rxe1", "r s qp", "res show qp link rxe0/-"],
  ...["res show qp link rxe0/1 type rc,UD", "res show qp pid PID state init", "res show qp lqpn QP"],
  ...["res show qp link rxe0/1 lqpn QP", "res show qp lqpn 1", "res show qp lqpn 9999", "res show cm_id link rxe0/1"],
  ...["res show cm_id src-port 4001-4002", "res show cq dev rxe0 cqn 0", "res show srq lqpn 1-9999"],
  ...["stat show link rxe0/1", "stat mr mrn 9999", "-jp res show srq"],
];

function agree(line, options) {
  test(line, async () => {
    const args = line.replace("PID", owner.pid).replace("QP", firstQp).split(" ");
    const live = await answer(...args, "--write", WRITTEN, "--overwrite");
    assert.equal(comparable(args, live), comparable(args, withCurrentNames(rdma(...args))));
    assert.is(await answer(...args, "--from", WRITTEN), live, "the replay of --write");
    assert.is(await answer(...args, "--from", RECORDED), live, "the replay of record");
  }, options);
}

// JSON is made from the same rows as text, so one kernel is enough for it.
const IN_JSON = olderThan("7.3") ? [] : WHOLE.map((line) => `-j ${line}`);
for (const line of [...WHOLE, ...IN_JSON, ...NARROW]) agree(line);
agree("res show frmr_pools", { skip: olderThan("7.3") && "no FRMR pools" });

test("a driver without raw dumps is named, live and in the replay", async () => {
  assert.is(run(["rdma", "-r", "res", "show", "cq", "dev", "rxe0"]).code, 1);
  const args = ["-r", "res", "show", "cq", "dev", "rxe0"],
    live = await cli([...args, "--write", WRITTEN, "--overwrite"]);
  assert.equal([live.code, live.stdout], [1, ""]);
  assert.match(live.stderr, /raw.*rxe0/);
  assert.equal(await cli([...args, "--from", WRITTEN]), live);
});

test.run();
