// `monitor` as a process of its own, beside `rdma monitor`.
import * as assert from "uvu/assert";
import * as guest from "./support/mod.ts";
import {
  cli,
  jsonLines,
  kernelSuite,
  olderThan,
  rdma,
  sh,
  softRoce,
  start,
  startRdmamon,
  waitFor,
} from "./support/mod.ts";

const test = kernelSuite("monitor");
test.after.each(guest.resetScene);

const NETLINK_RDMA = "20";
const CAPTURE = "/tmp/monitor.pcapng";

function waitForListeners(count) {
  const sockets = () => Deno.readTextFileSync("/proc/net/netlink").split("\n").map((line) => line.split(/\s+/));
  const listeners = () => sockets().filter(([, family, , groups]) => family === NETLINK_RDMA && Number(groups) !== 0);
  return waitFor(`${count} listeners`, () => listeners().length >= count);
}

test("events are printed as they come, as rdma prints them, until Ctrl-C", async () => {
  const reference = start(["rdma", "monitor"]), monitor = startRdmamon(["monitor", "--write", CAPTURE, "--overwrite"]);
  const stamped = guest.startCli(["-j", "monitor", "--timestamp"]), startTime = Date.now();
  await waitForListeners(3);
  const { netdev } = softRoce();
  await monitor.waitForLine("[NETDEV_ATTACH]");
  sh(`rdma dev set rxe0 name uplink; ip link set ${netdev} down; ip link set ${netdev} name ens1; ip link delete ens1`);
  await Promise.all([reference, monitor].map((program) => program.waitForLine("[UNREGISTER]")));
  await waitFor("the last event", () => stamped.stdout().includes("[UNREGISTER]"));
  stamped.interrupt();

  assert.equal(await monitor.stop("SIGINT"), { code: 0, stdout: reference.stdout, stderr: "" });
  assert.is((await cli(["monitor", "--from", CAPTURE])).stdout, reference.stdout);
  // Soft-RoCE never lets go of its netdev while it lives, so it sends no NETDEV_DETACH.
  const types = ["REGISTER", "NETDEV_ATTACH", ...olderThan("7.3") ? [] : ["RENAME", "NETDEV_RENAME"], "UNREGISTER"];
  const events = jsonLines((await stamped.done).stdout);
  assert.equal(events.map(({ event_type }) => event_type), types.map((type) => `[${type}]`));
  for (const { time } of events) assert.ok(Date.parse(time) >= startTime && Date.parse(time) <= Date.now(), time);
}, { skip: olderThan("6.12") && "no events" });

test("after the kernel drops events, it says so, reports what changed, and goes on", async () => {
  softRoce();
  const monitor = startRdmamon(["monitor"]);
  await waitForListeners(1);
  rdma("dev", "set", "rxe0", "name", "first");
  await monitor.waitForLine("first");
  monitor.signal("SIGSTOP");
  guest.renameStorm("first", 1500);
  monitor.signal("SIGCONT");
  await monitor.waitForLine(/^\[RENAME\]\tdev \d+ last \(inferred\)$/);
  rdma("link", "delete", "last");
  await monitor.waitForLine(/^\[UNREGISTER\]\tdev \d+ last$/);
  const { code, stderr } = await monitor.stop("SIGINT");
  assert.is(code, 0);
  assert.match(stderr, "dropped events");
}, { skip: olderThan("7.3") && "no rename events" });

test("a kernel without events is refused", () => {
  const { code, stdout, stderr } = guest.runRdmamon(["monitor"]);
  assert.equal([code, stdout], [1, ""]);
  assert.match(stderr, /cannot monitor.*6\.12/);
}, { skip: !olderThan("6.12") && "this kernel has events" });

test.run();
