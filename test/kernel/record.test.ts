// `record` and `trace` on the real kernel, and under faults.
import * as assert from "uvu/assert";
import { openCapture } from "../../src/sources/replay/replay.ts";
import * as guest from "./support/mod.ts";
import { cli, hold, kernelSuite, olderThan, rdma, sh, softRoce, startCli, waitFor } from "./support/mod.ts";

const test = kernelSuite("record and trace");
test.after.each(guest.resetScene);

const FILE = "/tmp/record-test.pcapng", ONCE = ["--duration", "0", "--overwrite"];
const NEWEST_ONLY = { skip: olderThan("7.3") && "the same on every kernel" };
test.before.each(() => sh(`rm -f ${FILE}`));

async function answer(...args) {
  const { code, stdout, stderr } = await cli(args);
  assert.is(code, 0, stderr);
  return stdout;
}

async function moreSamples(count) {
  const wanted = guest.samplesIn(FILE) + count;
  await waitFor(`sample ${wanted}`, () => guest.samplesIn(FILE) >= wanted, 120);
}

async function eachSample(read, path = FILE) {
  const replay = await openCapture(Deno.readFileSync(path), { position: "start" }), results = [];
  await replay.watchEvents();
  do results.push(await read(replay)); while (await replay.advance(0));
  assert.is(replay.damage, undefined);
  return results;
}

test("info, counters and ps replay as they were live, after the process has gone", async () => {
  const owner = await hold(softRoce({ ipv6: true }), "name trainer mrs 1 4096 qps 2 rc rts");
  const commands = [["info"], ["info", "-j"], ["counters", "--all"], ["ps"]], live = [];
  for (const command of commands) live.push(await answer(...command));
  await answer("record", FILE, ...ONCE);
  await owner.stop();
  assert.match(live.at(-1), "trainer");
  for (const [i, command] of commands.entries()) assert.is(await answer(...command, "--from", FILE), live[i]);
  assert.is((await (await openCapture(Deno.readFileSync(FILE))).host()).kernel, Deno.osRelease());
});

test("a compressed recording, which holds only rises, ends at the kernel's own counts", async () => {
  const link = softRoce({ on: "tun" }), path = `${FILE}.gz`;
  const notes = () => sh(`zcat ${path} 2>/dev/null | grep -ao '"rises"' | wc -l`);
  const moreRises = async () => {
    const wanted = Number(notes()) + 2;
    await waitFor("two more samples", () => Number(notes()) >= wanted, 120);
  };
  const recorder = startCli(["record", path, "--interval", "0.1", "--overwrite"]);
  await moreRises();
  await guest.rping(link);
  await waitFor("the disconnect", () => !rdma("resource", "show", "cm_id"));
  await moreRises();
  recorder.interrupt();
  assert.is((await recorder.done).code, 0);
  const live = await answer("statistic", "show");
  assert.match(live, /sent_pkts [1-9]/);
  assert.is(await answer("statistic", "show", "--from", path), live);
}, NEWEST_ONLY);

test("devices that come, change their names and go are followed", async () => {
  softRoce();
  const recorder = startCli(["record", FILE, "--interval", "0.1"]);
  for (const change of [() => {}, softRoce, () => rdma("dev", "set", "rxe0", "name", "uplink")]) {
    change();
    await moreSamples(2);
  }
  rdma("link", "delete", "rxe1");
  await moreSamples(2);
  recorder.interrupt();
  assert.equal([(await recorder.done).code, recorder.stderr()], [0, ""]);
  const seen = await eachSample(async (replay) => (await replay.devices()).map(({ name }) => name).join());
  assert.equal([...new Set(seen)], ["rxe0", "rxe0,rxe1", "uplink,rxe1", "uplink"]);
  assert.is(await answer("info", "--from", FILE), await answer("info"));
  if (!olderThan("6.12")) assert.match(await answer("monitor", "--from", FILE), /REGISTER.*rxe1.*UNREGISTER.*rxe1/s);
});

test("a storm, a clock that is set, and kill -9 leave a true recording", async () => {
  softRoce();
  const recorder = guest.startRdmamon(["record", FILE, "--interval", "0.2"]);
  await moreSamples(2);
  recorder.signal("SIGSTOP");
  guest.renameStorm("rxe0", 1000);
  recorder.signal("SIGCONT");
  for (const step of ["+2 hours", "-2 hours"]) {
    await moreSamples(2);
    sh(`date -s '${step}'`);
  }
  await moreSamples(2);
  const written = guest.samplesIn(FILE);
  await recorder.stop("SIGKILL");

  const stamps = await eachSample(async (replay) => await replay.portCounters((await replay.devices())[0], 1));
  assert.ok(stamps.length >= written);
  const steps = (key) => stamps.slice(1).map((stamp, i) => stamp[key] - stamps[i][key]);
  assert.ok(Math.max(...steps("time")) > 7e6 && Math.min(...steps("time")) < -7e6, "the times show both steps");
  assert.ok(steps("clock").every((step) => step >= 0 && step < 600_000), `${steps("clock")}`);
  const { stdout, stderr } = await cli(["monitor", "--from", FILE]);
  assert.match(stdout, /last \(inferred\)\n$/);
  assert.match(stderr, "dropped events");
}, NEWEST_ONLY);

test("a full disk ends the recording, and what was written opens", async () => {
  softRoce();
  sh("mkdir -p /tmp/small; mount -t tmpfs -o size=16k tmpfs /tmp/small");
  try {
    const { code, stderr } = await cli(["record", "/tmp/small/a", "--interval", "10ms"]);
    assert.is(code, 1);
    assert.match(stderr, "the disk is full");
    assert.ok((await eachSample(() => {}, "/tmp/small/a")).length > 1);
    assert.is(await answer("link", "--from", "/tmp/small/a"), await answer("link"));
    sh("rm /tmp/small/a");
    assert.match((await cli(["record", "/tmp/small/a.gz", "--interval", "10ms"])).stderr, "the disk is full");
    sh("gzip -t /tmp/small/a.gz");
    assert.ok((await eachSample(() => {}, "/tmp/small/a.gz")).length > 1);
  } finally {
    sh("umount /tmp/small");
  }
}, NEWEST_ONLY);

test("a user without privileges records from another network and pid namespace", async () => {
  await hold(softRoce(), "name trainer mrs 1 4096 qps 1 rc rts");
  const pod = [
    "unshare",
    "--net",
    "--pid",
    "--fork",
    "--mount-proc",
    "sh",
    "-ec",
    'mount -t sysfs sysfs /sys; "$@"',
    "-",
  ];
  const nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "--inh-caps=-all"];
  guest.output([...pod, ...nobody, ...guest.RDMAMON, "record", FILE, ...ONCE]);
  assert.equal([Deno.statSync(FILE).uid, Deno.statSync(FILE).mode & 0o777], [65534, 0o600]);
  const [mr] = JSON.parse(await answer("-j", "resource", "show", "mr", "--from", FILE));
  assert.equal([mr.mrlen, mr.rkey, mr.pid, mr.comm], [4096, undefined, undefined, undefined]);
  assert.match(await answer("counters", "--all", "--from", FILE), "sent_bytes");
}, NEWEST_ONLY);

test("trace captures what rdma asks, and passes on the exit code", async () => {
  softRoce();
  const { code } = await cli(["trace", FILE, "--", "sh", "-c", "rdma res show qp > /tmp/traced.txt; exit 3"]);
  const words = (text) => text.trim().split(/\s+/);
  assert.is(code, 3);
  assert.equal(
    words(await answer("res", "show", "qp", "--from", FILE)),
    words(Deno.readTextFileSync("/tmp/traced.txt")),
  );
});

test("under nohup a traced job survives a hang-up, and is still captured", () => {
  softRoce();
  const job = ["sh", "-c", "kill -HUP 0; rdma link; exit 3"];
  const { code, stdout } = guest.run(["setsid", "-w", "nohup", ...guest.RDMAMON, "trace", FILE, "--", ...job]);
  assert.equal([code, stdout.includes("rxe0/1"), Deno.readTextFileSync(FILE).includes("rxe0")], [3, true, true]);
}, NEWEST_ONLY);

test("trace attaches to a listener, gives events their own times, and lets it go", async () => {
  const listener = guest.start(["rdma", "monitor"]),
    proc = (name) => Deno.readTextFileSync(`/proc/${listener.pid}/${name}`);
  await waitFor("rdma to listen", () => /^\S+ +20 +\d+ +0*[1-9a-f]/m.test(proc("net/netlink")));
  const switches = () => Number(/^voluntary_ctxt_switches:\s*(\d+)/m.exec(proc("status"))[1]);
  const isAsleep = () => /^State:\s*S/m.test(proc("status"));
  await waitFor("rdma to wait for events", isAsleep);
  const untraced = switches();
  const tracer = startCli(["trace", FILE, "--pid", `${listener.pid}`]);
  // Attaching interrupts the wait. Once rdma sleeps again, strace has stamped the call that will get the event.
  await waitFor("rdma to wait again under strace", () => switches() > untraced && isAsleep());
  const before = Date.now();
  softRoce();
  await waitFor("the events", () => Deno.readTextFileSync(FILE).includes("dummy0"));
  tracer.interrupt();
  assert.equal([(await tracer.done).code, tracer.stderr(), listener.isRunning], [0, "", true]);
  const events = guest.jsonLines(await answer("decode", "-j", FILE));
  assert.equal(events.map(({ attributes }) => attributes.event_type), ["REGISTER", "NETDEV_ATTACH"]);
  assert.ok(Date.parse(events[0].time) >= before);
  assert.match((await cli(["trace", FILE, "--overwrite", "--pid", "4000000"])).stderr, "Cannot trace process 4000000");
}, NEWEST_ONLY);

test.run();
