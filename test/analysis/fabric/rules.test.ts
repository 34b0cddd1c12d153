import { test } from "uvu";
import * as assert from "uvu/assert";
import { fatTree, hostName } from "../../support/cabling.ts";
import { seeded } from "../../support/random.ts";
import { faults, judged, madeUp, notes } from "./support.ts";

function withHosts(cabling, leaf, names, rate) {
  for (const name of names) cabling.connect(leaf, name, rate);
  return cabling;
}

function withRates(cabling, rateOf) {
  for (const cable of cabling.cables) cable[4] = rateOf(...cable) ?? cable[4];
  return cabling;
}

const SOUND = {
  "hosts slower than the trunks": fatTree({ hostRate: "2xHDR", trunkRate: "4xNDR" }),
  "trunks slower than the hosts": fatTree({ trunkRate: "4xEDR" }),
  "a third tier of another generation": withRates(
    fatTree({ pods: 2, cores: 2 }),
    (_, __, to) => to.startsWith("core") ? "4xEDR" : undefined,
  ),
  "slower storage hosts": withHosts(fatTree(), "leaf1", ["store1 mlx5_0", "store2 mlx5_0"], "4xEDR"),
  "a slower second rail": withRates(
    fatTree({ isDualPort: true }),
    (_, __, to, port) => to.startsWith("gpu") && port === 2 ? "4xEDR" : undefined,
  ),
  "an older leaf": withRates(fatTree(), (from) => from === "leaf2" ? "4xEDR" : undefined),
  "one upgraded host": fatTree().setRate("leaf1", hostName(7), "4xNDR"),
  "a manager's host on a spine": withHosts(fatTree(), "spine0", ["ufm mlx5_0"], "4xHDR"),
};

for (const [name, cabling] of Object.entries(SOUND)) {
  test(`a fabric with ${name} is OK`, async () => assert.equal(faults(await judged(madeUp(cabling))), []));
}

test("in each of those, any one link that drops to 1X or to SDR is the only fault", async () => {
  const random = seeded(1);
  for (const [name, cabling] of Object.entries(SOUND)) {
    for (const spoil of [(rate) => rate.replace(/^\d+/, "1"), (rate) => rate.replace(/x.*/, "xSDR")]) {
      const [a, aPort, b, bPort, rate] = random.pick(cabling.cables);
      const fabric = madeUp(cabling);
      fabric.plug(a, aPort, b, bPort, spoil(rate));
      const found = faults(await judged(fabric));
      assert.is(found.length, 1, `${name}: ${found}`);
      assert.match(found[0], `warning link_slow: ${a}/${aPort} ↔ ${b}/${bPort} runs at`);
    }
  }
});

test("trunks on one lane are at fault even if all of them are", async () => {
  const found = faults(await judged(madeUp(fatTree({ trunkRate: "1xHDR" }))));
  assert.is(found.filter((text) => /link_slow: leaf.*spine.* runs at 1X HDR/.test(text)).length, 8);
});

test("a lone host of another kind is at fault only if it could go faster", async () => {
  const fabric = madeUp(withHosts(fatTree(), "leaf1", ["login mlx5_0"], "4xEDR"));
  assert.equal(faults(await judged(fabric)), [
    "warning link_slow: leaf1/9 ↔ login mlx5_0/1 runs at 4X EDR, slower than like links.",
  ]);
  fabric.nodes.get("login mlx5_0").extendedSpeeds = 3;
  const report = await judged(fabric);
  assert.equal([faults(report), notes(report)], [[], ["link_slow"]]);
});

test("one of two parallel cables is judged by the other", async () => {
  const report = await judged(
    madeUp(fatTree({ leaves: 1, spines: 1, parallel: 2 }).setRate("leaf0", "spine0", "2xHDR")),
  );
  assert.equal(faults(report), ["warning link_slow: leaf0/7 ↔ spine0/1 runs at 2X HDR, narrower than like links."]);
});

test("a link stuck short of ACTIVE is critical, one that trains is a warning, and an unused port is nothing", async () => {
  const fabric = madeUp();
  fabric.port("leaf1", 7).state = 2;
  fabric.port("spine0", 2).state = 2;
  fabric.port("leaf2", 9).physicalState = 4;
  fabric.port("leaf3", 9).physicalState = 3;
  assert.equal(faults(await judged(fabric)), [
    "critical link_not_active: leaf1/7 ↔ spine0/2 is stuck in INIT, short of ACTIVE.",
    "warning link_not_active: leaf2/9 has something plugged in, but its link does not come up.",
  ]);
});

test("a local port that is down is critical", async () => {
  const fabric = madeUp();
  fabric.unplug("leaf0", 1);
  assert.match(
    faults(await judged(fabric)).join(),
    /^critical link_not_active: The local port gpu000 mlx5_0\/1 is down/,
  );
});

test("a subnet needs one master", async () => {
  const fabric = madeUp();
  const other = fabric.port("spine1", 0);
  other.managerState = 2;
  assert.equal((await judged(fabric)).managers.map(({ name, state }) => `${name} ${state}`), [
    "spine1 STANDBY",
    "gpu000 mlx5_0 MASTER",
  ]);
  assert.equal(faults(await judged(fabric)), []);
  const { sweep: baseline } = await fabric.sweep();
  other.managerState = 3;
  assert.equal(faults(await judged(fabric)), ["critical two_masters: 2 subnet managers are each running as master."]);
  other.managerState = undefined;
  other.masterLid = 99;
  assert.match(faults(await judged(fabric)).join(), /^warning two_masters: The ports disagree/);
  other.masterLid = 4;
  fabric.port(hostName(0)).managerState = undefined;
  assert.equal([faults(await judged(fabric)), notes(await judged(fabric))], [[], ["no_subnet_manager"]]);
  assert.match(faults(await judged(fabric, { baseline })).join(), /^critical no_subnet_manager: .* has stopped/);
  for (const port of fabric.allPorts.filter(({ peer }) => peer)) port.state = 2;
  const report = await judged(fabric);
  assert.equal(faults(report), [
    "critical no_subnet_manager: No subnet manager is running as master, and 32 links of 32 are not ACTIVE.",
  ]);
  assert.match(report.not_checked.join(), /^counters/);
});

test("LIDs whose ranges overlap are duplicates, and so are port GUIDs", async () => {
  const fabric = madeUp();
  fabric.port(hostName(1)).lmc = 1;
  assert.equal(faults(await judged(fabric)), []);
  fabric.port(hostName(1)).lmc = 2;
  fabric.port(hostName(8)).guid = fabric.nodes.get(hostName(9)).guid + 1;
  assert.equal(faults(await judged(fabric)).map((text) => text.replace(/0x\w+/, "G")), [
    "critical duplicate_guid: gpu008 mlx5_0 and gpu009 mlx5_0 have a duplicate port GUID, G.",
    "critical duplicate_lid: gpu001 mlx5_0 and gpu002 mlx5_0 have a duplicate LID, 8.",
  ]);
});

test("a total is a warning only if it stands far out from the other links'", async () => {
  const random = seeded(2);
  const fabric = madeUp();
  fabric.port("leaf1", 3).counters = { SymbolErrorCounter: 20, LinkDownedCounter: 6, PortXmitWait: 2 ** 32 };
  assert.equal(faults(await judged(fabric)), []);
  for (const port of fabric.allPorts.filter(({ peer }) => peer)) port.counters.SymbolErrorCounter = random.below(900);
  assert.equal(faults(await judged(fabric)), []);
  fabric.port("spine1", 3).counters.SymbolErrorCounter = 48211;
  fabric.port("leaf2", 8).counters.PortRcvErrors = 300;
  fabric.port("leaf3", 2).counters.LinkDownedCounter = 300;
  fabric.port("leaf3", 10).counters.SymbolErrorCounter = 60000;
  const report = await judged(fabric);
  assert.equal(faults(report), [
    "warning saturated: leaf3/2 ↔ gpu019 mlx5_0/1 has had so many errors that a counter is full.",
    "warning error_total: leaf2/8 ↔ spine1/3 has counted far more errors than the other links.",
  ]);
  assert.match(report.findings[1].evidence.join(), /spine1\/3: SymbolErrorCounter is 48,211.*leaf2\/8: PortRcvErrors/);
  assert.equal(notes(report), ["saturated", "error_total"]);
});

test.run();
