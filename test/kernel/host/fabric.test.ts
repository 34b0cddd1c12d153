import * as assert from "uvu/assert";
import { fatTree, hostName } from "../../support/cabling.ts";
import { valuesOf } from "../../support/metrics.ts";
import { cli, hostSuite, jsonLines, output, RDMAMON, waitFor } from "../support/mod.ts";
import { lacksSimulator, Simulator } from "./support/ibsim.ts";

const test = hostSuite("fabric on a simulated fabric", { skip: lacksSimulator() });

/** Three tiers, parallel cables and two-port adapters. Hosts and trunks run at different rates. */
const tangled = () =>
  fatTree({ pods: 2, leaves: 2, cores: 2, hosts: 4, parallel: 2, isDualPort: true, hostRate: "4xEDR" });

function simulated(name, cabling, body) {
  test(name, async () => {
    const simulator = await Simulator.start(cabling);
    try {
      await body(simulator);
    } finally {
      await simulator.stop();
    }
  });
}

const reportOf = (simulator, ...args) => JSON.parse(simulator.rdmamon("fabric", "-j", ...args).stdout);
const faults = ({ findings }) =>
  findings.filter(({ severity }) => severity !== "note").map(({ kind, summary }) => `${kind}: ${summary}`);
/** Each link from both of its ends. */
const bothWays = ({ links }) => links.flatMap((link) => [[link, ...link.ends], [link, ...link.ends.toReversed()]]);

function discovered(simulator) {
  const row = /^\w+ +(\d+) +(\d+) (0x\w+) (\d+)x (\w+) - \w+ +\d+ +(\d+) (0x\w+) \( '(.*)' - '(.*)' \)/gm;
  return [...simulator.run("ibnetdiscover", "-p").stdout.matchAll(row)]
    .map(([, lid, port, , lanes, speed, farPort, , name, farName]) =>
      `${name}/${port} lid ${lid} ${lanes}X ${speed} ${farName}/${farPort}`
    ).sort();
}

const asDiscovered = (report) =>
  bothWays(report).map(([{ width, speed }, near, far]) =>
    `${near.name}/${near.port} lid ${near.lid ?? 0} ${width} ${speed} ${far.name}/${far.port}`
  ).sort();

const LANE_RATES = { SDR: "2.5", EDR: "25.78125", HDR: "53.125" };

function linkInfo(simulator) {
  const row =
    /^0x\w+ "\s*(.*?)" +\d+ +(\d+)\[ *\] ==\( *(\d+X) +([\d.]+) Gbps +(\w+)\/.*?==> +0x\w+ +\d+ +(\d+)\[ *\] "(.*?)"/gm;
  return [...simulator.run("iblinkinfo", "--line").stdout.matchAll(row)]
    .map(([, name, port, width, rate, state, farPort, farName]) =>
      `${name}/${port} ${width} ${rate} ${state.toUpperCase().replace("INITIALIZE", "INIT")} ${farName}/${farPort}`
    ).sort();
}

const asLinkInfo = (report) =>
  bothWays(report).map(([{ width, speed, state }, near, far]) =>
    `${near.name}/${near.port} ${width} ${LANE_RATES[speed]} ${state} ${far.name}/${far.port}`
  ).sort();

function queriedErrors(simulator) {
  const errors = [];
  let name;
  for (const line of simulator.run("ibqueryerrors", "--skip-sl").stdout.split("\n")) {
    name = /^Errors for (?:0x\w+ )?"(.*)"/.exec(line)?.[1] ?? name;
    const port = /^ +GUID 0x\w+ port (\d+):/.exec(line)?.[1];
    if (port === undefined) continue;
    for (const [, counter, value] of line.matchAll(/\[(\w+) == (\d+)/g)) {
      errors.push(`${name}/${port} ${counter} ${value}`);
    }
  }
  return errors.sort();
}

const asQueriedErrors = (report) =>
  bothWays(report).flatMap(([, { name, port, counters }]) =>
    Object.entries(counters).filter(([counter, value]) => value > 0 && !/Data|Pkts/.test(counter))
      .map(([counter, value]) => `${name}/${port} ${counter} ${value}`)
  ).sort();

simulated(
  "a sound fabric is found as ibnetdiscover finds it, before a manager has run and after",
  tangled(),
  (simulator) => {
    const unmanaged = reportOf(simulator);
    assert.is(unmanaged.links.length, tangled().cables.length);
    assert.equal(asDiscovered(unmanaged), discovered(simulator));
    assert.equal(asLinkInfo(unmanaged), linkInfo(simulator));
    assert.match(faults(unmanaged).join(), /^no_subnet_manager: [^:]*$/);
    simulator.configure();
    const report = reportOf(simulator);
    assert.equal(asDiscovered(report), discovered(simulator));
    assert.equal(report.status, "ok");
    const guids = simulator.run("ibnetdiscover", "--list").stdout.match(/0x[\da-f]{16}/g);
    assert.equal(report.nodes.map(({ guid }) => guid).sort(), guids.sort());
  },
);

const spoilt = tangled().setRate("leaf1", "spine0", "1xHDR").setRate("leaf2", hostName(9), "4xSDR");

simulated("faults agree with iblinkinfo and ibqueryerrors, and are named by both ends", spoilt, async (simulator) => {
  simulator.configure();
  await simulator.tell(
    'PerformanceSet "core1"[2] PortCounters.SymbolErrorCounter=48211',
    'PerformanceSet "leaf3"[2] PortCounters.LinkDownedCounter=255',
    'PerformanceSet "leaf0"[3] PortCounters.PortXmitWait=123456',
    `PerformanceSet "${hostName(5)}"[2] PortCounters.PortRcvErrors=7`,
  );
  const report = reportOf(simulator, "--write", "sweep.pcapng");
  assert.equal(asLinkInfo(report), linkInfo(simulator));
  assert.is(queriedErrors(simulator).length, 4);
  assert.equal(asQueriedErrors(report), queriedErrors(simulator));
  assert.equal(faults(report), [
    "link_slow: leaf1/9 ↔ spine0/3 runs at 1X HDR, narrower than like links.",
    "link_slow: leaf2/2 ↔ gpu009 mlx5_0/1 runs at 4X SDR, slower than like links.",
    "saturated: leaf3/2 ↔ gpu013 mlx5_0/1 has had so many errors that a counter is full.",
    "error_total: spine3/5 ↔ core1/2 has counted far more errors than the other links.",
  ]);
  const file = `${simulator.folder}/sweep.pcapng`;
  assert.equal(JSON.parse((await cli(["fabric", "-j", "--from", file])).stdout), report);
  const methods = output([
    "tshark",
    "-nr",
    file,
    "-Y",
    "infiniband.mad",
    "-T",
    "fields",
    "-e",
    "infiniband.mad.method",
  ]);
  assert.equal([...new Set(methods.trim().split("\n"))], ["0x01", "0x81"]);
});

simulated("a window sees errors grow, and a baseline sees a cable go and come back", tangled(), async (simulator) => {
  simulator.configure();
  simulator.rdmamon("fabric", "--write", "good.pcapng");
  const size = (name) => Deno.statSync(`${simulator.folder}/${name}`).size;
  const watching = simulator.attach([...RDMAMON, "fabric", "-j", "--window", "3s", "--write", "window.pcapng"]);
  const hasSweptOnce = () =>
    simulator.run("test", "-e", "window.pcapng").code === 0 && size("window.pcapng") >= size("good.pcapng");
  await waitFor("the first sweep", hasSweptOnce);
  watching.signal("SIGSTOP");
  await simulator.tell('PerformanceSet "spine2"[1] PortCounters.SymbolErrorCounter=900');
  watching.signal("SIGCONT");
  const { code, stdout } = await watching.wait();
  assert.equal([code, faults(JSON.parse(stdout))], [2, [
    "link_error: leaf2/9 ↔ spine2/1 had physical errors in the window.",
  ]]);

  await simulator.tell('PerformanceSet "spine2"[1] PortCounters.SymbolErrorCounter=0', 'Unlink "leaf3"[1]');
  const link = "leaf3/1 ↔ gpu012 mlx5_0/1";
  assert.equal(faults(reportOf(simulator, "--baseline", "good.pcapng")), [
    `link_gone: ${link} is gone since the baseline.`,
  ]);
  await simulator.tell('ReLink "leaf3"[1]');
  assert.ok(faults(reportOf(simulator)).includes(`link_not_active: ${link} is stuck in INIT, short of ACTIVE.`));
});

simulated("a running manager, duplicates and a silent switch are found", fatTree(), async (simulator) => {
  const manager = simulator.attach(["opensm", "-s", "0", "-f", "opensm.log"], hostName(7));
  const report = await waitFor(
    "the fabric to come up",
    () => [reportOf(simulator)].find(({ status }) => status === "ok"),
  );
  assert.equal([report.findings, report.managers.map(({ name, state }) => [name, state])], [[], [[
    hostName(7),
    "MASTER",
  ]]]);
  await manager.stop("SIGKILL");
  const node = (name) => report.nodes.find((each) => each.name === name);
  await simulator.tell(`Guid "leaf3" ${node("leaf2").guid}`, `Baselid "${hostName(2)}"[1] ${node(hostName(3)).lid}`);
  const doubled = reportOf(simulator);
  assert.is(doubled.links.length, 32);
  assert.match(
    faults(doubled).join("\n"),
    /^duplicate_guid: leaf2 and leaf3 .*\nduplicate_lid: gpu002 mlx5_0 and gpu003/m,
  );
  await simulator.tell('Error "spine1" 100');
  const silent = reportOf(simulator);
  assert.is(silent.nodes.length, 29);
  assert.is(faults(silent).filter((text) => /^no_answer: The node behind leaf.\/8/.test(text)).length, 4);
});

simulated(
  "export --fabric sweeps at its own pace, and follows errors and a pulled cable",
  tangled(),
  async (simulator) => {
    simulator.configure();
    const once = simulator.rdmamon("export", "--once", "--fabric");
    assert.equal([once.code, valuesOf(once.stdout, "rdmamon_fabric_link_up").length], [0, tangled().cables.length]);
    const exporter = simulator.attach([...RDMAMON, "export", "--fabric", "--sweep-interval", "1", "--listen", "0"]);
    const [url] = /http:\S+/.exec(await exporter.waitForLine("Serving"));
    const seen = (name, labels, value) =>
      waitFor(
        `${name} to be ${value}`,
        async () => valuesOf(await (await fetch(url)).text(), name, labels)[0] === value,
      );
    const link = { name: "leaf2", port: 3, peer_name: hostName(10), peer_port: 1 };
    await seen("rdmamon_fabric_link_up", link, "1");
    await simulator.tell('PerformanceSet "leaf2"[3] PortCounters.PortRcvErrors=77');
    await seen("rdmamon_fabric_errors_total", { ...link, counter: "PortRcvErrors" }, "77");
    await simulator.tell('Unlink "leaf2"[3]');
    await seen("rdmamon_fabric_link_up", link, "0");
    assert.is((await exporter.stop()).code, 0);
  },
);

simulated("perf takes a name, a GUID and a range of ports", tangled(), async (simulator) => {
  simulator.configure();
  await simulator.tell('PerformanceSet "leaf2"[3] PortCounters.PortRcvErrors=77');
  const read = (...words) =>
    jsonLines(simulator.rdmamon("perf", "-j", ...words).stdout).map(({ port, fields }) => [port, fields.PortRcvErrors]);
  const { guid, lid } = reportOf(simulator).nodes.find(({ name }) => name === "leaf2");
  for (const word of ["leaf2", guid, String(lid)]) assert.equal(read(word, "2-3"), [[2, 0], [3, 77]]);
  assert.equal(read("leaf2/3"), [[3, 77]]);
  assert.equal(read("gpu005"), [[1, 0], [2, 0]]);
  assert.equal(read("ibsim0"), [[1, 0]]);
  assert.match(simulator.rdmamon("perf", "leaf9").stderr, 'no node of the fabric is called "leaf9"');
});

test.run();
