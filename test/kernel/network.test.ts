// The causes that lie in the network, each staged with a program that really fails, and judged live and from a capture.
import * as assert from "uvu/assert";
import { checkHealth } from "../../src/analysis/health/check.ts";
import { LiveHost } from "../../src/sources/linux/host.ts";
import { Channel } from "../../src/sources/linux/network/channel.ts";
import { DriverStrings, listStrings } from "../../src/sources/linux/network/driver-strings.ts";
import * as guest from "./support/mod.ts";
import { cli, kernelSuite, olderThan, sh, softRoce, waitFor } from "./support/mod.ts";
import { stopAll } from "./support/programs.ts";

const FILE = "/tmp/network.pcapng";
const KINDS = ["arp_flux", "missing_route", "no_route", "neighbour_failed"];
const CONF = "/proc/sys/net/ipv4/conf";
const NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"];

const ours = ({ findings }) => findings.filter(({ kind }) => KINDS.includes(kind));
const lines = (findings) => findings.map(({ severity, kind, summary }) => `${severity} ${kind}: ${summary}`);

async function json(...args) {
  const { stdout, stderr } = await cli([...args, "-j"]);
  assert.ok(stdout, stderr);
  return JSON.parse(stdout);
}

/** The findings of a live check, which those from its own capture must equal. */
async function check(seconds = 0.2) {
  const live = await json("check", "--window", `${seconds}`, "--write", FILE, "--overwrite");
  assert.not.match(live.not_checked.join(), /the network was not seen|Cannot read/);
  assert.equal(ours(await json("check", "--from", FILE)), ours(live));
  return ours(live);
}

async function withHost(use) {
  const host = new LiveHost();
  try {
    return await use(host);
  } finally {
    await host.close();
  }
}

/** A live check alone. */
const quickCheck = () => withHost(async (host) => lines(ours(await checkHealth(host, { seconds: 0.01 }))));

/** Runs `ib_send_bw`, whose own connection goes over the management link. */
async function sendBandwidth(near, far) {
  const argv = (name) => ["ib_send_bw", "-d", name, "-x", "1", "-n", "5", "-s", "64", "-F"];
  const server = guest.start(guest.beside(far, argv(far.device)));
  await waitFor("ib_send_bw to listen", () => guest.output(guest.beside(far, ["ss", "-Hltn"])));
  const { code, stdout, stderr } = await guest.start([...argv(near.device), "192.168.9.2"]).wait();
  await server.stop("SIGKILL");
  return code === 0 ? "ok" : stdout + stderr;
}

/** `rping` reports the error, and then does not always exit. */
async function failToResolve(address) {
  const client = guest.start(["rping", "-c", "-a", address]);
  await client.waitForLine(/ADDR_ERROR|rdma_resolve_addr/);
  await client.stop("SIGKILL");
}

/** A second link between the hosts, without RDMA, as for a job's own start-up. */
function addManagementLink({ namespace }) {
  sh(`ip link add mgmt0 type veth peer name mgmt1 netns ${namespace}
    ip addr add 192.168.9.1/24 dev mgmt0; ip link set mgmt0 up
    ip -n ${namespace} addr add 192.168.9.2/24 dev mgmt1; ip -n ${namespace} link set mgmt1 up`);
}

const links = kernelSuite("netdevs");
links.after.each(guest.resetScene);

links("a VLAN and a bond are followed down to their adapters, without privilege", async () => {
  sh(`modprobe 8021q; modprobe bonding max_bonds=0
    ip link add bond0 type bond mode active-backup
    for n in 0 1; do ip link add eth$n type veth peer name peer$n; ip link set eth$n master bond0; done
    ip link add link bond0 name bond0.7 type vlan id 7
    ip addr add 10.7.0.1/24 dev bond0.7
    for name in peer0 bond0 bond0.7; do ip link set $name up; done
    echo 2 >${CONF}/bond0.7/arp_ignore
    rdma link add rxe0 type rxe netdev bond0`);
  await withHost(async ({ network }) => {
    const { value: vlan } = await network.netdev("bond0.7");
    assert.equal([vlan.kind, vlan.vlanId, vlan.arp.arpIgnore], ["vlan", 7, 2]);
    assert.equal(vlan.addresses[0], { address: "10.7.0.1", prefixLength: 24 });
    assert.equal(vlan.through.map(({ name, kind }) => [name, kind]), [["bond0", "bond"]]);
    assert.equal(vlan.adapters.map(({ name, hasCarrier, master }) => [name, hasCarrier, master.name]), [
      ["eth0", true, "bond0"],
      ["eth1", false, "bond0"],
    ]);
    assert.equal((await network.counters("bond0.7")).value.map(({ adapter }) => adapter), ["eth0", "eth1"]);
    assert.equal((await network.routes("bond0.7")).value[0].destination, "10.7.0.0/24");
  });
  const info = guest.run([...NOBODY, ...guest.RDMAMON, "info", "--write", FILE]);
  assert.match(info.stdout, /eth1 no link +no carrier/, info.stderr);
  assert.match(info.stdout, /speed +10 Gb/);
  assert.is((await cli(["info", "--from", FILE])).stdout, info.stdout);
  sh(`rm ${FILE}`);
});

links("the driver's strings are those of `ethtool -S`", async () => {
  sh("ip link add eth0 index 70 type veth peer name eth1 index 71");
  const channel = new Channel();
  const names = await listStrings(channel, "eth1");
  const values = await new DriverStrings("eth1", names).readValues(channel);
  channel.close();
  assert.equal([names[0], values[0]], ["peer_ifindex", BigInt(Deno.readTextFileSync("/sys/class/net/eth0/ifindex"))]);
  assert.ok(names.includes("rx_queue_0_drops"));
});

links("a port that is down has its netdev's reason", async () => {
  softRoce();
  sh(`ip link add eth0 type veth peer name eth1; ip link set eth0 up; ip link set eth1 up
    rdma link add rxe1 type rxe netdev eth0; ip link set eth1 down`);
  await waitFor("the port to go down", () => guest.rdma("link", "show", "rxe1/1").includes("DOWN"));
  const { findings } = await withHost((host) => checkHealth(host, { seconds: 0.01 }));
  assert.match(findings.find(({ kind }) => kind === "port_down").evidence.join(), "eth0 has no link: no carrier");
});

links.run();

const test = kernelSuite("check on a broken network", { skip: olderThan("7.3") && "two hosts need Linux 7.3" });
test.after.each(guest.resetScene);

test("a peer without a route is named after its job has died, and no longer once it has one", async () => {
  const { near, far } = guest.twoHosts();
  addManagementLink(far);
  // The far host has moved to another subnet, and speaks ARP only as its router.
  sh(`ip -n ${far.namespace} addr flush dev ${far.netdev} scope global
    ip -n ${far.namespace} addr add 10.9.0.2/32 dev ${far.netdev}
    ip -n ${far.namespace} addr add 10.0.0.254/24 dev ${far.netdev}
    nsenter --net=/run/netns/${far.namespace} sh -c 'echo 2 | tee ${CONF}/all/arp_ignore ${CONF}/all/arp_announce'`);
  assert.equal(await quickCheck(), []);
  assert.match(await sendBandwidth(near, far), "Failed to modify QP");
  await waitFor("ARP to give up", () => sh("ip neigh show 10.9.0.2").includes("FAILED"));
  assert.equal(lines(await check()), ["warning no_route: There is no route through veth0 to 10.9.0.2."]);
  sh("ip route add 10.9.0.0/24 via 10.0.0.254");
  assert.is(await sendBandwidth(near, far), "ok");
  assert.equal(await quickCheck(), []);
});

test("a netdev that has lost its subnet's route is named, and so is a connection's IPv6 peer", async () => {
  const { near, far } = guest.twoHosts({ ipv6: true });
  const { client } = await guest.startRping(far, { from: near, ipv6: true });
  client.signal("SIGSTOP");
  assert.equal(await quickCheck(), []);
  sh("ip route del 10.0.0.0/24; ip route del fd00::/64");
  await failToResolve(far.address);
  const findings = await check();
  assert.equal(lines(findings), [
    "warning missing_route: No route goes through veth0, not even to its own subnet.",
    "warning no_route: There is no route through veth0 to fd00::2.",
  ]);
  assert.match(findings[1].evidence.join(), `ENETUNREACH,A cm_id of rping (pid ${client.pid})`);
});

test("a neighbour that fails is a note, and a warning while a job needs it", async () => {
  const { near, far } = guest.twoHosts();
  await failToResolve("10.0.0.77");
  await waitFor("ARP to give up", () => sh("ip neigh show 10.0.0.77").includes("FAILED"));
  assert.equal(await quickCheck(), ["note neighbour_failed: 1 peer on veth0 did not answer ARP: 10.0.0.77."]);

  const { client, server } = await guest.startRping(far, { from: near });
  server.signal("SIGSTOP");
  client.signal("SIGSTOP");
  sh(`ip -n ${far.namespace} link set ${far.netdev} arp off; ip neigh del ${far.address} dev ${near.netdev}`);
  await failToResolve(far.address);
  await waitFor("ARP to give up", () => sh(`ip neigh show ${far.address}`).includes("FAILED"));
  const expected = ["warning neighbour_failed: 1 peer on veth0 did not answer ARP: 10.0.0.2."];
  assert.equal(lines(await check()), expected);

  await cli(["record", FILE, "--overwrite", "--duration", "0.2"]);
  assert.equal(lines(ours(await json("check", "--from", FILE))), expected);
});

test("two ports in one subnet answer ARP for each other, until the sysctls say otherwise", async () => {
  const far = { device: "far0", netdev: "switch", address: "10.0.0.9", namespace: "far" };
  const second = { device: "rxe1", netdev: "eth1", address: "10.0.0.2" };
  sh(`modprobe bridge; ip netns add far; ip -n far link set lo up
    ip -n far link add switch type bridge; ip -n far addr add 10.0.0.9/24 dev switch; ip -n far link set switch up
    for n in 0 1; do
      ip link add eth$n type veth peer name port$n netns far; ip -n far link set port$n master switch up
      ip addr add 10.0.0.$((n + 1))/24 dev eth$n; ip link set eth$n up; rdma link add rxe$n type rxe netdev eth$n
    done
    nsenter --net=/run/netns/far rdma link add far0 type rxe netdev switch`);
  // The first answer wins, so the right port's is held back.
  sh("tc qdisc add dev eth1 root netem delay 50ms");
  const learntMac = () => sh("ip -n far neigh show 10.0.0.2").match(/lladdr (\S+)/)?.[1];
  const macOf = (netdev) => Deno.readTextFileSync(`/sys/class/net/${netdev}/address`).trim();
  const connect = async () => {
    await stopAll();
    sh("ip -n far neigh flush all; ip neigh flush all");
    guest.start(["rping", "-s", "-a", second.address, "-C", "1"]);
    await waitFor("rping to listen", () => guest.rdma("res", "show", "cm_id").includes("LISTEN"));
    return guest.start(guest.beside(far, ["rping", "-c", "-a", second.address, "-C", "1"]));
  };
  try {
    const client = await connect();
    assert.is(await waitFor("an answer to ARP", learntMac), macOf("eth0"));
    assert.equal(lines(await check()), [
      "warning arp_flux: 2 netdevs share the subnet 10.0.0.0/24, and they answer ARP for each other.",
    ]);
    assert.ok(client.isRunning || client.stderr, "the connect hangs or fails");

    sh(`echo 1 | tee ${CONF}/all/arp_ignore ${CONF}/all/rp_filter`);
    await (await connect()).waitForLine("ADDR_ERROR");
    assert.is(learntMac(), undefined);
    assert.match((await quickCheck()).join(), /^warning arp_flux: .* only one of them answers ARP\.$/);

    sh("ip route add 10.0.0.0/24 dev eth1 table 101; ip rule add from 10.0.0.2 table 101");
    assert.is((await (await connect()).wait()).code, 0);
    assert.is(learntMac(), macOf("eth1"));
    assert.equal(await quickCheck(), []);
  } finally {
    sh(`echo 0 | tee ${CONF}/all/arp_ignore ${CONF}/all/rp_filter; ip rule del table 101 || true`);
  }
});

test.run();
