import * as assert from "uvu/assert";
import { valuesOf } from "../support/metrics.ts";
import {
  cli,
  flap,
  jsonLines,
  kernelSuite,
  olderThan,
  output,
  rdma,
  rdmaJson,
  RDMAMON,
  resetScene,
  rping,
  samplesIn,
  sh,
  softRoce,
  startCli,
  waitFor,
} from "./support/mod.ts";

const test = kernelSuite("counters and info");
const onlyNewest = { skip: olderThan("7.0") && "the same on every kernel, or Soft-RoCE has no PMA here" };
test.before.each(resetScene);

async function json(...args) {
  const { code, stdout, stderr } = await cli(["-j", ...args]);
  assert.equal([code, stderr], [0, ""]);
  return JSON.parse(stdout);
}

const portNow = async () => (await json("counters")).ports[0];

/** The files of a port are not read in one instant, and a disconnect sends packets after its program has ended. */
function quietPort() {
  const values = ({ counters }) => counters.map(({ value }) => value).join();
  return waitFor("the traffic to end", async () => {
    const [first, second] = [await portNow(), await portNow()];
    return values(first) === values(second) && !rdma("resource", "show", "cm_id") && second;
  });
}

const counter = (port, id) => port.counters.find(({ group, name }) => `${group}/${name}` === id);

test("the driver's counters are rdma's, and every counter has a meaning", async () => {
  flap(softRoce(), 3);
  await waitFor("the flaps to be counted", () => rdmaJson("statistic", "show")[0].link_downed === 3);
  const { ports: [port] } = await json("counters", "--explain");
  const { ifname: _, port: __, ...expected } = rdmaJson("statistic", "show")[0];
  const own = port.counters.filter(({ group }) => group === "driver");
  assert.equal(Object.fromEntries(own.map(({ name, value }) => [name, value])), expected);
  assert.equal(port.counters.filter(({ meaning }) => !meaning), []);
  assert.equal([port.state, port.netdev, port.transmit_packets.value], ["ACTIVE", "dummy0", 0]);
});

test("info agrees with libibverbs, and so does its recording", async () => {
  const link = softRoce({ ipv6: true });
  const live = await waitFor("both addresses", async () => {
    const found = await json("info", "--write", "/tmp/info.pcapng", "--overwrite");
    return found[0].ports[0].gids.length >= 3 && found;
  });
  const [{ driver, ports: [port] }] = live, verbs = output(["ibv_devinfo", "-v"]);
  assert.equal([driver, port.netdev, port.mtu, port.link_layer], ["rxe", link.netdev, 1500, "Ethernet"]);
  assert.match(verbs, new RegExp(`active_mtu:\\s+${port.rdma_mtu} `));
  for (const address of [link.address, "fd00::1"]) {
    const { index, type } = port.gids.find((gid) => gid.address === address);
    assert.match(verbs, new RegExp(`GID\\[ *${index}\\]:\\s+(::ffff:)?${address}, ${type}`));
  }
  assert.equal(await json("info", "--from", "/tmp/info.pcapng"), live);
});

test("traffic to itself grows both directions alike, as sent_bytes does", async () => {
  const link = softRoce({ on: "tun" });
  const window = startCli(["counters", "-j", "--duration", "1h", "--write", "/tmp/ping.pcapng"]);
  // Traffic during the first sample would be counted in one direction's file before the other's.
  await waitFor("the first sample", () => samplesIn("/tmp/ping.pcapng") > 0);
  await rping(link, { count: 1 });
  const before = await quietPort();
  await rping(link, { count: 20, bytes: 4096 });
  const after = await quietPort();
  const growth = (id) => counter(after, id).value - counter(before, id).value;
  assert.ok(growth("pma/port_xmit_data") > 20 * 4096 / 4);
  assert.is(growth("pma/port_rcv_data"), growth("pma/port_xmit_data"));
  assert.is(growth("pma/port_xmit_data") * 4, growth("driver/sent_bytes"));
  assert.is(after.transmit_bytes.value - before.transmit_bytes.value, growth("driver/sent_bytes"));

  window.interrupt();
  const [watched] = JSON.parse((await window.done).stdout).ports;
  assert.ok(watched.transmit_bytes.growth >= growth("driver/sent_bytes"));
  assert.is(watched.receive_bytes.growth, watched.transmit_bytes.growth);
  const [replayed] = (await json("counters", "--from", "/tmp/ping.pcapng")).ports;
  assert.is(replayed.transmit_bytes.growth, watched.transmit_bytes.growth);
}, onlyNewest);

test("after 300 flaps the PMA's 255 is saturated, beside the true 300", async () => {
  const { netdev } = softRoce();
  const script =
    `for i in $(seq 300); do echo link set ${netdev} down; echo link set ${netdev} up; done | ip -batch -; sleep 1`;
  const [port] = (await json("counters", "--", "sh", "-c", script)).ports;
  const figures = ({ value, saturated, growth, status, rate }) => [value, saturated, growth, status, rate !== null];
  assert.equal(figures(counter(port, "pma/link_downed")), [255, true, 255, "saturated", false]);
  assert.equal(figures(counter(port, "driver/link_downed")), [300, false, 300, "exact", true]);
  assert.match(
    (await cli(["counters"])).stdout,
    /link_downed +pma +at least 255 +Saturated.*\n +link_downed +driver +300\n/,
  );
}, onlyNewest);

test("a job's rejected connect comes first in its report", async () => {
  const { address } = softRoce({ on: "tun" });
  const { code, stdout } = await cli(["counters", "--", "sh", "-c", `rping -c -a ${address} -C 1 2>/dev/null`]);
  assert.is.not(code, 0);
  assert.match(stdout, /RATE\n +cm_rx_msgs\/rej +cm +1 +\+1 .*nothing listens/);
}, onlyNewest);

test("in a pod, where sysfs has no counters, netlink serves a user without privileges", async () => {
  await rping(softRoce({ on: "tun" }));
  const script =
    `mount -t sysfs sysfs /sys; test -d /sys/class/infiniband/rxe0/ports/1; ! ls /sys/class/infiniband/rxe0/ports/1 | grep counters
    exec setpriv --reuid 65534 --regid 65534 --clear-groups "$@"`;
  const inPod = ["unshare", "--net", "--mount", "sh", "-ec", script, "sh", ...RDMAMON];
  // Emulation on a busy host can be slower than the default deadline.
  const text = output([...inPod, "export", "--once", "--timeout", "60"], { env: { DENO_DIR: "/tmp/deno-of-nobody" } });
  const { sent_bytes } = rdmaJson("statistic", "show")[0];
  assert.ok(sent_bytes > 0);
  assert.equal(valuesOf(text, "rdmamon_port_transmit_bytes_total"), [`${sent_bytes}`]);
  assert.equal(valuesOf(text, "rdmamon_scrape_errors"), ["0"]);
}, onlyNewest);

test("a series goes through a jump of the clock, a rename and a re-add without a false rate", async () => {
  const link = softRoce({ on: "tun" });
  await rping(link);
  const series = startCli(["counters", "-j", "--interval", "0.5"]);
  const steps = () => jsonLines(series.stdout()).flatMap(({ ports }) => ports);
  const flaps = (port) => counter(port, "driver/link_downed");
  const nextStep = (what, test) => {
    const seen = steps().length;
    const story = () => `${what}: ${series.stderr()} ${steps().map((port) => `${port.device} ${flaps(port)?.status}`)}`;
    return waitFor(story, () => steps().slice(seen).some(test));
  };
  await nextStep("a step", () => true);
  sh(`date -s @$(($(date +%s) + 86400))`);
  await nextStep("a step after the jump", () => true).finally(() => sh(`date -s @$(($(date +%s) - 86400))`));
  rdma("dev", "set", link.device, "name", "uplink");
  await nextStep("the new name", ({ device }) => device === "uplink");
  rdma("link", "delete", "uplink");
  rdma("link", "add", "uplink", "type", "rxe", "netdev", link.netdev);
  await nextStep("the re-add", (port) => flaps(port).status === "reset");
  await nextStep("rates again", (port) => flaps(port).status === "exact");
  series.interrupt();
  assert.is((await series.done).code, 0);
  for (const { transmit_bytes: { rate, seconds } } of steps()) assert.ok(!rate && seconds >= 0 && seconds < 600);
}, onlyNewest);

test.run();
