import { test } from "uvu";
import * as assert from "uvu/assert";
import { Wiring } from "../../../src/analysis/fabric/wiring.ts";
import { readFabric } from "../../../src/fabric.ts";
import { Cabling, fatTree, hostName } from "../../support/cabling.ts";
import { faults, judged, madeUp, reportOf } from "./support.ts";

const cablesOf = ({ links }) =>
  links.map(({ ends: [a, b], width, speed }) => [a.name, a.port, b.name, b.port, `${parseInt(width)}x${speed}`].join());
const TANGLED = { pods: 2, leaves: 2, cores: 2, hosts: 3, parallel: 2, isDualPort: true };

test("every cable is found once, in whatever order the replies come, with Gets alone", async () => {
  const cabling = fatTree(TANGLED);
  for (let seed = 1; seed <= 10; seed++) {
    const fabric = madeUp(cabling);
    const report = reportOf((await fabric.sweep({ seed })).sweep);
    assert.equal(cablesOf(report).sort(), cabling.cables.map(String).sort());
    assert.equal([report.status, report.findings, [...fabric.methods]], ["ok", [], [1]]);
    assert.equal(report.nodes.map(({ tier }) => tier).join(""), `1111222233${"0".repeat(12)}`);
  }
});

test("a capture gives the same report as the sweep that it saved", async () => {
  const fabric = madeUp(fatTree(TANGLED).setRate("leaf1", "spine0", "1xHDR"));
  fabric.nodes.get("core1").isSilent = true;
  fabric.nodes.get("leaf2").guid = fabric.nodes.get("leaf3").guid;
  fabric.port("leaf0", 2).counters.PortRcvErrors = 5000;
  for (let seed = 1; seed <= 5; seed++) {
    const { sweep, capture } = await fabric.sweep({ seed });
    assert.equal(await readFabric(capture), { ...reportOf(sweep), damage: undefined });
  }
});

test("every width and speed is named, up to XDR", async () => {
  const rates = ["1xSDR", "4xDDR", "8xQDR", "12xFDR", "4xEDR", "2xHDR", "4xNDR", "4xXDR"];
  const cabling = new Cabling();
  rates.forEach((rate, i) => cabling.connect("leaf0", hostName(i), rate));
  const report = await judged(madeUp(cabling));
  assert.equal(cablesOf(report), cabling.cables.map(String));
  assert.equal(report.links.map(({ gbps }) => gbps), [2.5, 20, 80, 168, 100, 100, 400, 800]);
});

test("two adapters back to back are a fabric", async () => {
  const report = await judged(madeUp(new Cabling().connect("b mlx5_0", "a mlx5_0")));
  assert.equal([report.status, cablesOf(report)], ["ok", ["a mlx5_0,1,b mlx5_0,1,4xHDR"]]);
});

test("each counter is read at the widest that its agent announces", async () => {
  const read = async (change) => {
    const fabric = madeUp();
    Object.assign(fabric.nodes.get("leaf0"), change);
    fabric.port("leaf0", 1).counters = { PortXmitData: 2n ** 60n + 1n, SymbolErrorCounter: 70000, PortXmitWait: 9 };
    const [{ counters, saturated }] = (await judged(fabric)).links[0].ends;
    return [counters.PortXmitData, counters.SymbolErrorCounter, counters.PortXmitWait, saturated];
  };
  const narrow = [0xffffffffn, 65535n, undefined, ["SymbolErrorCounter", "PortXmitData"]];
  assert.equal(await read({ perfMask: [0, 0] }), narrow);
  assert.equal(await read({ perfMask: [0x1200, 0] }), [2n ** 60n + 1n, 65535n, 9n, ["SymbolErrorCounter"]]);
  assert.equal(await read({ perfMask: [0x200, 2] }), [2n ** 60n + 1n, 70000n, 9n, []]);
  assert.equal(await read({ perfMask: [0x200, 2], refuses: 0x1d }), narrow);
  assert.equal(await read({ ignores: 0x1d }), [undefined, 65535n, 9n, ["SymbolErrorCounter"]]);
});

test("a node that does not answer costs only itself, and is named by the ports that lead to it", async () => {
  const fabric = madeUp(fatTree({ leaves: 2 }));
  fabric.nodes.get("spine0").isSilent = true;
  const report = await judged(fabric);
  assert.is(report.nodes.length, 15);
  assert.equal(faults(report), [
    "warning no_answer: The node behind leaf0/7 does not answer.",
    "warning no_answer: The node behind leaf1/7 does not answer.",
  ]);
});

test("what cannot be read is unknown, never OK", async () => {
  const outcome = async (ignores) => {
    const fabric = madeUp();
    fabric.nodes.get("spine1").ignores = ignores;
    const report = await judged(fabric);
    assert.is(report.links.length, 32);
    return faults(report);
  };
  assert.equal(await outcome(0x15), ["unknown unmeasured: The state of 7 ports could not be read."]);
  assert.equal(await outcome(0x01), ["unknown unmeasured: The error counters of 4 ports could not be read."]);
  assert.equal(await outcome(0x12), ["unknown unmeasured: The error counters of 4 ports could not be read."]);
});

test("a sweep that was stopped anywhere is not OK", async () => {
  for (const stopAt of [5, 30, 100, 160, 250]) {
    const controller = new AbortController();
    let count = 0;
    const afterReply = () => ++count === stopAt && controller.abort();
    const { capture } = await madeUp().sweep({ signal: controller.signal, afterReply, maxInFlight: 1 });
    assert.is.not((await readFabric(capture)).status, "ok", `stopped at ${stopAt}`);
  }
});

test("nodes with one GUID stay apart, and the rest of the fabric is found once", async () => {
  for (const [a, b] of [["leaf1", "leaf2"], ["spine0", "spine1"], ["leaf0", "spine1"], [hostName(3), hostName(20)]]) {
    for (let seed = 1; seed <= 5; seed++) {
      const cabling = fatTree();
      const fabric = madeUp(cabling);
      fabric.nodes.get(b).guid = fabric.nodes.get(a).guid;
      const report = reportOf((await fabric.sweep({ seed })).sweep);
      assert.equal(cablesOf(report).sort(), cabling.cables.map(String).sort());
      assert.match(faults(report).join(), new RegExp(`^critical duplicate_guid: ${a} and ${b} have [^,]*, 0x\\w+\\.$`));
    }
  }
});

test("a link that comes up during the sweep is no duplicate GUID", async () => {
  for (let moment = 1; moment < 150; moment += 3) {
    const fabric = madeUp();
    fabric.unplug("leaf3", 7);
    let count = 0;
    const afterReply = () => ++count === moment && fabric.plug("leaf3", 7, "spine0", 4);
    const report = reportOf((await fabric.sweep({ afterReply })).sweep);
    assert.is(report.nodes.length, 30, `at ${moment}`);
  }
});

test("discovery stops at more nodes or ports than a subnet can have", () => {
  for (const [portCount, most, why] of [[2, 49_151, /over 49,151 nodes/], [254, 2064, /over 524,288 ports/]]) {
    const info = (index) => ({ guid: `${index}`, portGuid: `${index}`, type: "switch", portCount, port: 1 });
    const wiring = new Wiring(info(0));
    const grow = () => wiring.addNeighbor(wiring.nodes.at(-1).ports[2], info(wiring.nodes.length), []);
    while (wiring.nodes.length < most) grow();
    assert.throws(grow, why);
  }
});

test.run();
