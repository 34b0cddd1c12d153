import * as assert from "uvu/assert";
import { startCli } from "../support/cli.ts";
import * as guest from "./support/mod.ts";
import { hold, kernel, kernelSuite, rdma, sh, softRoce, waitFor } from "./support/mod.ts";

const test = kernelSuite("top");
test.after.each(guest.resetScene);

/** `see` waits for text after the last that it saw. */
function startTop() {
  const top = startCli(["top", "--interval", "0.3"]);
  let seen = 0;
  async function see(pattern: RegExp) {
    const rest = () => top.stdout().slice(seen);
    seen +=
      (await waitFor(() => `${pattern} in ${rest().slice(-2000)}${top.stderr()}`, () => pattern.exec(rest()))).index;
  }
  const stop = () => (top.interrupt(), top.done);
  return { see, stop };
}

const descriptors = () => [...Deno.readDirSync("/proc/self/fd")].length;

test("devices are followed as they are added, renamed, taken down and removed", async () => {
  const { see, stop } = startTop();
  await see(/No RDMA port/);
  const link = softRoce();
  await see(/^rxe0\/1 +dummy0 +ACTIVE/m);
  const holder = await hold(link, "name trainer qps 3 rc rts");
  await see(new RegExp(`PROCESSES ON rxe0.*\\ntrainer +${holder.pid} +3 .*RTS:3`));
  await guest.rping(link, { count: 30 });
  await see(/^sent_pkts +rxe0\/1 /m);
  rdma("dev", "set", "rxe0", "name", "uplink");
  await see(/PROCESSES ON uplink/);
  sh(`ip link set ${link.netdev} down`);
  await see(/uplink\/1 +went from ACTIVE to DOWN/);
  await holder.stop();
  rdma("link", "delete", "uplink");
  await see(/No RDMA port/);
  const { code, stdout } = await stop();
  assert.is(code, 0);
  const events = [...stdout.matchAll(/^\d\d:\d\d:\d\d +(\w+) +(added|renamed|removed)/gm)];
  assert.equal(events.map(([, device, what]) => `${device} ${what}`), [
    "rxe0 added",
    "uplink renamed",
    "uplink removed",
  ]);
  assert.match(stdout, /^link_downed +uplink\/1 /m);
});

test("a storm of renames and re-adds gives no false rate and leaks no descriptor", async () => {
  const link = softRoce();
  await guest.rping(link);
  const before = descriptors(), { see, stop } = startTop();
  await see(/^rxe0\/1 /m);
  // In a batch, `rdma` goes on knowing the device by its first name.
  Deno.writeTextFileSync("/tmp/storm", "dev set rxe0 name one\ndev set rxe0 name other\n".repeat(100));
  const round = `rdma -b /tmp/storm; rdma link delete other; rdma link add rxe0 type rxe netdev ${link.netdev}; `;
  const storm = await guest.start(["sh", "-ec", `${round.repeat(3)}rdma dev set rxe0 name calm`]).wait();
  assert.is(storm.code, 0, storm.stderr);
  await see(/^calm\/1 +dummy0 +ACTIVE .* 0 b\/s/m);
  const { code, stdout, stderr } = await stop();
  assert.equal([code, stderr], [0, ""]);
  // Nothing was sent meanwhile.
  assert.not.match(stdout, /GROWING COUNTERS|%  +[\d.]*[1-9][\d.]* [kMG]?b\/s/);
  await waitFor("its descriptors to close", () => descriptors() <= before, 10);
}, { skip: kernel !== "newest" && "one kernel is enough" });

test.run();
