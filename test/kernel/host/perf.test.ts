import * as assert from "uvu/assert";
import { cli, hostSuite, jsonLines, output, RDMAMON, run, start, waitFor } from "../support/mod.ts";

const FABRIC = `Switch 4 "Switch"
[1] "Near"[1]
[2] "Far"[1]
[3] "Idle"[1]
${["Near", "Far", "Idle"].map((name, i) => `\nHca 1 "${name}"\n[1] "Switch"[${i + 1}]\n`).join("")}`;

/** The simulator counts the queries themselves, so the counters are read from a port that carries none. */
const IDLE_PORT = 3;
const VALUES = {
  "PortCounters.SymbolErrorCounter": 65535,
  "PortCounters.LinkDownedCounter": 217,
  "PortCounters.PortRcvErrors": 52578,
  "PortCounters.LocalLinkIntegrityErrors": 13,
  "PortCounters.ExcessiveBufferOverrunErrors": 8,
  "PortCounters.VL15Dropped": 30950,
  "PortCounters.PortXmitData": 1399285334,
  "PortCounters.PortXmitWait": 201561926,
  "PortCountersExtended.PortRcvData": 3854286252288784275n,
  "PortCountersExtended.PortUnicastXmitPkts": 9712440974653613n,
  "PortRcvErrorDetails.PortLoopingErrors": 2005,
  "PortXmitDiscardDetails.PortNeighborMTUDiscards": 1668,
};

const missing = ["ibsim", "ibsim-run", "opensm", "perfquery", "tshark"]
  .find((program) => run(["sh", "-c", `PATH=$PATH:/usr/sbin command -v ${program}`]).code !== 0);
const test = hostSuite("perf on a simulated fabric", { skip: missing && `${missing} is not installed` });

let folder, options, switchLid, idle;

const simulated = (argv) => ["ibsim-run", ...argv];
const perf = (...args) => run(simulated([...RDMAMON, "perf", ...args]), options);
const perfquery = (...args) => valuesIn(output(simulated(["perfquery", ...args, ...idle]), options));

/** perfquery 44 reads QP1Dropped from VL15Dropped's bytes. */
function valuesIn(text) {
  const values = [...text.matchAll(/^(\w+):\.+(\d+)/gm)].map(([, name, value]) => [name, value]);
  return Object.fromEntries(values.filter(([name]) => !/Select|QP1/.test(name)));
}

test.before(async () => {
  folder = Deno.makeTempDirSync();
  const env = { IBSIM_SOCKNAME: `rdmamon-${Deno.pid}`, SIM_HOST: "Near", OSM_TMP_DIR: folder, OSM_CACHE_DIR: folder };
  options = { cwd: folder, env: { ...env, PATH: `${Deno.env.get("PATH")}:/usr/sbin` } };
  Deno.writeTextFileSync(`${folder}/fabric`, FABRIC);
  // Holding the pipe open for writing too keeps the simulator's console from ending.
  const simulator = start(["sh", "-c", "mkfifo console && exec stdbuf -oL ibsim -s fabric <>console"], options);
  await simulator.waitForLine("Network simulator ready");
  start(simulated(["opensm", "-s", "0", "-f", `${folder}/opensm.log`]), options);
  await waitFor("the subnet to come up", () => run(simulated(["ibstat"]), options).stdout.includes("State: Active"));
  switchLid = /"Switch" base port 0 lid (\d+)/.exec(output(simulated(["ibnetdiscover"]), options))[1];
  idle = [switchLid, `${IDLE_PORT}`];
  const commands = Object.entries(VALUES).map(([name, value]) =>
    `PerformanceSet "Switch"[${IDLE_PORT}] ${name}=${value}\n`
  );
  for (const command of commands) Deno.writeTextFileSync(`${folder}/console`, command);
  await waitFor("the counters to be set", () => perfquery("-D").PortNeighborMTUDiscards === "1668");
});

test.after(() => Deno.removeSync(folder, { recursive: true }));

test("--basic equals perfquery, and marks what is saturated", () => {
  const { stdout } = perf("--basic", ...idle);
  assert.equal(valuesIn(stdout), perfquery());
  assert.match(stdout, "SymbolErrorCounter:..............65535  (saturated at 16 bits)\n");
  assert.match(stdout, "LocalLinkIntegrityErrors:........13\n");
});

test("the extended counters replace the narrow ones, and --details adds the causes", () => {
  const values = valuesIn(perf("--details", ...idle).stdout);
  assert.equal(values, { ...perfquery(), ...perfquery("-x"), ...perfquery("-E"), ...perfquery("-D") });
  assert.is(values.PortRcvData, "3854286252288784275");
});

test("--write saves the MADs, which give the same answer later", async () => {
  const file = `${folder}/perf.pcapng`, live = perf("--details", "--write", file, ...idle).stdout;
  assert.is(valuesIn(live).LinkDownedCounter, "217");
  assert.equal(valuesIn((await cli(["perf", "--from", file, ...idle])).stdout), valuesIn(live));
  const filter = ["-Y", "infiniband.mad.method == 0x81", "-T", "fields", "-e", "infiniband.mad.attributeid"];
  assert.equal(output(["tshark", "-nr", file, ...filter]).trim().split("\n").map(Number), [1, 0x12, 0x1d, 0x15, 0x16]);
});

test("a GID is resolved through the subnet manager", () => {
  const gid = /GID (\S+)/.exec(output(simulated(["ibaddr", switchLid]), options))[1];
  const { stdout, stderr } = perf("--basic", gid, `${IDLE_PORT}`);
  assert.is(stderr, "");
  assert.equal(valuesIn(stdout), perfquery());
  assert.match(perf("fe80::dead").stderr, "knows no path to fe80::dead");
});

test("without a target the local port's agent answers, and intervals give rates", () => {
  assert.is(JSON.parse(perf("-j").stdout).origin, "agent");
  const reports = jsonLines(perf("-j", "--interval", "0.05", "--count", "2", switchLid, "1").stdout);
  assert.is(reports.length, 2);
  assert.ok(reports.every(({ changes }) => changes.PortXmitPkts.rate > 0));
});

test("a silent LID and a missing port each fail with a sentence", () => {
  const silent = perf("--timeout", "0.05", "--retries", "1", "999");
  assert.is(silent.code, 1);
  assert.match(silent.stderr, "lid:999 did not answer ClassPortInfo in 2 tries of 50 ms");
  assert.match(perf(switchLid, "9").stderr, "Does it have a port 9?");
});

test("--reset clears the chosen counters, or else all", () => {
  const before = perfquery();
  assert.is(before.LinkDownedCounter, "217");
  assert.is(perf("--reset", "--counter", "SymbolErrorCounter,PortXmitWait", ...idle).code, 0);
  assert.equal(perfquery(), { ...before, SymbolErrorCounter: "0", PortXmitWait: "0" });
  assert.match(perf("--reset", "--details", ...idle).stdout, "LinkDownedCounter:...............217\n");
  const after = { ...perfquery(), ...perfquery("-x"), ...perfquery("-E"), ...perfquery("-D") };
  // The simulator never clears the extended PortRcvPkts, for perfquery either.
  assert.equal(Object.entries(after).filter(([name, value]) => value !== "0" && name !== "PortRcvPkts"), []);
});

test.run();
