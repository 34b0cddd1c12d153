import * as assert from "uvu/assert";
import {
  cli,
  jsonLines,
  kernel,
  kernelSuite,
  output,
  rdma,
  sh,
  softRoce,
  start,
  startCli,
  waitFor,
} from "./support/mod.ts";

const NEAR = "fd00:9::1", FAR = "fd00:9::2";
const TRAFFIC = ["PortXmitData", "PortRcvData", "PortXmitPkts", "PortRcvPkts"];

/** Before namespaces worked for Soft-RoCE, only routing rules make a host's packets to itself cross a wire. */
function twoLinksOnOneWire() {
  sh(`ip link add near address 02:00:00:00:00:01 type veth peer name far address 02:00:00:00:00:02
    ip addr add ${NEAR}/64 dev near nodad; ip addr add ${FAR}/64 dev far nodad
    ip addr add 10.0.9.1/24 dev near
    ip link set near up; ip link set far up
    ip neigh add ${FAR} lladdr 02:00:00:00:00:02 dev near; ip neigh add ${NEAR} lladdr 02:00:00:00:00:01 dev far
    ip -6 route add ${FAR} dev near table 9; ip -6 route add ${NEAR} dev far table 9
    ip -6 rule add pref 10 iif lo lookup 9; ip -6 rule add pref 20 lookup local; ip -6 rule del pref 0
    rdma link add rxe0 type rxe netdev near; rdma link add rxe1 type rxe netdev far`);
}

async function startAgent(...args) {
  const agent = startCli(["perf", "serve", ...args]);
  await waitFor(() => `the agent to listen: ${agent.stderr()}`, () => agent.stderr().includes("Answering"));
  return agent;
}

async function perfJson(...args) {
  const { code, stdout, stderr } = await cli(["perf", "-j", "--timeout", "5", ...args]);
  assert.is(code, 0, stderr);
  return jsonLines(stdout);
}

const onWire = kernelSuite("perf and perf serve", {
  skip: kernel !== "6.12" && "runs on 6.12, whose driver leaves PerfMgt alone",
});
let agent;

onWire.before(async () => {
  twoLinksOnOneWire();
  agent = await startAgent("rxe1/1");
});

onWire.after(async () => {
  agent.interrupt();
  await agent.done;
  sh("ip -6 rule add pref 0 lookup local; ip -6 rule del pref 10; ip -6 rule del pref 20");
});

/** This kernel's driver counts packets but no bytes, so a second agent serves made-up values from a sysfs tree. */
async function askMadeUpAgent() {
  const folder = "/tmp/perf-sys/class/infiniband/rxe0/ports/1/hw_counters";
  const values = { sent_bytes: 40_000_000_004, rcvd_bytes: 4104, sent_pkts: 5, rcvd_pkts: 6, link_downed: 300 };
  Deno.mkdirSync(folder, { recursive: true });
  for (const [name, value] of Object.entries(values)) Deno.writeTextFileSync(`${folder}/${name}`, `${value}\n`);
  const other = await startAgent("--sysfs", "/tmp/perf-sys", "rxe0/1");
  const [reading] = await perfJson("rxe1/1", NEAR);
  other.interrupt();
  const { code, stderr } = await other.done;
  assert.is(code, 0);
  assert.match(stderr, "Answered 3 requests");
  return reading;
}

onWire("perf, tshark and decode read the same values off the wire", async () => {
  const tcpdump = start(["tcpdump", "-Z", "root", "-Ui", "near", "-c", "12", "-w", "/tmp/perf.pcap", "udp port 4791"]);
  await tcpdump.waitForLine("listening");
  const [real] = await perfJson("rxe0/1", FAR), madeUp = await askMadeUpAgent();
  await tcpdump.wait();
  assert.equal([real.origin, real.address], ["agent", FAR]);
  assert.match(agent.stderr(), "rxe1/1 counts no bytes");
  assert.equal([madeUp.fields.LinkDownedCounter, madeUp.saturated], [255, ["LinkDownedCounter"]]);
  const trafficOf = ({ fields }) => TRAFFIC.map((name) => fields[name]);
  // The real agent had sent two replies and received three requests.
  const expected = [[0, 0, 2, 3], [10_000_000_001, 1026, 5, 6]];
  assert.equal([real, madeUp].map(trafficOf), expected);

  const columns = TRAFFIC.flatMap((name) => ["-e", `infiniband.portcounters_ext.${name.toLowerCase()}`]);
  const reply = "infiniband.mad.method == 0x81 && infiniband.mad.attributeid == 0x1d";
  const seen = output(["tshark", "-nr", "/tmp/perf.pcap", "-Y", reply, "-T", "fields", ...columns]);
  assert.equal(seen.trim().split("\n").map((line) => line.split("\t").map(Number)), expected);

  const decoded = jsonLines((await cli(["decode", "-j", "/tmp/perf.pcap"])).stdout);
  assert.equal([decoded[5], decoded[11]].map(trafficOf), expected);
  assert.equal([decoded[5].source, decoded[5].request_frame], [FAR, 5]);
});

onWire("an interval counts the queries' own packets", async () => {
  const [{ changes }] = await perfJson(
    "rxe0/1",
    FAR,
    "--interval",
    "0.2",
    "--count",
    "1",
    "--write",
    "/tmp/perf.pcapng",
  );
  const saved = jsonLines((await cli(["decode", "-j", "--command", "mad", "/tmp/perf.pcapng"])).stdout).at(-1);
  assert.equal([saved.source, saved.destination, saved.request_frame], [FAR, NEAR, saved.frame - 1]);
  assert.equal([changes.PortRcvPkts.growth, changes.PortRcvPkts.status], [2, "exact"]);
});

onWire("the agent refuses what it lacks", async () => {
  const details = await cli(["perf", "--timeout", "5", "--details", "rxe0/1", FAR]);
  assert.is(details.code, 0);
  assert.match(details.stderr, "refused PortRcvErrorDetails with status 0x000c");
  const reset = await cli(["perf", "--timeout", "5", "--reset", "rxe0/1", FAR]);
  assert.is(reset.code, 1);
  assert.match(reset.stderr, "refused to reset PortCounters with status 0x0008");
});

onWire("a port can ask its own agent", async () => {
  const [{ origin, address }] = await perfJson("rxe1/1");
  assert.equal([origin, address], ["agent", FAR]);
});

onWire("a second agent on the port is turned away", async () => {
  const { code, stderr } = await cli(["perf", "serve", "rxe1/1"]);
  assert.is(code, 1);
  assert.match(stderr, "Another program already answers there");
});

onWire("a port without an agent says so to others, and shows its own driver's counters", async () => {
  const remote = await cli(["perf", "--timeout", "5", "rxe1/1", NEAR]);
  assert.is(remote.code, 1);
  assert.match(remote.stderr, `${NEAR} has no PerfMgt agent`);
  const local = await cli(["perf", "--timeout", "5", "rxe0/1"]);
  assert.match(local.stdout, /^# Port counters from sysfs: rxe0 port 1\n.*PortXmitPkts:\.+[1-9]/s);
});

onWire("the agent ends with a sentence when its device is removed", async () => {
  rdma("link", "delete", "rxe1");
  const { code, stderr } = await agent.done;
  assert.is(code, 1);
  assert.match(stderr, "Was the device removed?");
});

onWire.run();

const ownAgent = kernelSuite("perf beside Soft-RoCE's agent", {
  skip: kernel !== "newest" && "no agent in the driver",
});

ownAgent("perf says why it shows sysfs's values, and perf serve why it is not needed", async () => {
  const { device } = softRoce({ ipv6: true });
  const { code, stdout, stderr } = await cli(["perf", "--timeout", "0.1"]);
  assert.is(code, 0, stderr);
  assert.match(stderr, /did not answer.*These are sysfs's values instead/);
  assert.match(stdout, `# Port counters from sysfs: ${device} port 1\nSymbolErrorCounter:`);
  assert.match((await cli(["perf", "serve", `${device}/1`])).stderr, "has a PerfMgt agent in its driver");
});

ownAgent.run();
