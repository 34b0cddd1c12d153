import { test } from "uvu";
import * as assert from "uvu/assert";
import { parseThresholds } from "../../../src/analysis/health/threshold-file.ts";
import { fatTree, hostName } from "../../support/cabling.ts";
import { faults, judged, madeUp, notes } from "./support.ts";

/** Sweeps, lets `seconds` pass, makes a change, and judges a second sweep beside the first. */
async function after(role, seconds, change, { prepare = () => {}, ...options } = {}) {
  const fabric = madeUp();
  prepare(fabric);
  const { sweep } = await fabric.sweep();
  fabric.time += seconds * 1000;
  change(fabric);
  return judged(fabric, { [role]: sweep, ...options });
}

const counting = (counters) => (fabric) => Object.assign(fabric.port("spine1", 3).counters, counters);
const LINK = "leaf2/8 ↔ spine1/3";

test("errors in a window are judged by check's thresholds", async () => {
  const outcome = async (counters, options) => faults(await after("first", 10, counting(counters), options));
  assert.equal(await outcome({ SymbolErrorCounter: 2, PortRcvErrors: 90 }), []);
  assert.equal(await outcome({ PortRcvErrors: 150 }), [
    `warning link_error: ${LINK} had physical errors in the window.`,
  ]);
  assert.match((await outcome({ SymbolErrorCounter: 50 }))[0], /^warning link_error/);
  assert.match((await outcome({ SymbolErrorCounter: 500 }))[0], /^critical link_error/);
  assert.equal(await outcome({ LinkDownedCounter: 1 }), [
    `critical flap: ${LINK} went down and came back in the window.`,
  ]);
  assert.equal(await outcome({ PortXmitDiscards: 2000, PortXmitPkts: 1e8 }), []);
  assert.match((await outcome({ PortXmitDiscards: 2000, PortXmitPkts: 1e5 }))[0], /^warning loss/);
  assert.equal(await outcome({ LinkDownedCounter: 1 }, { thresholds: parseThresholds("flap off\n", "file") }), []);
});

test("an old total that does not grow is only a note, and a reset is no growth", async () => {
  const prepare = counting({ SymbolErrorCounter: 48211 });
  const steady = await after("first", 10, () => {}, { prepare });
  assert.equal([faults(steady), notes(steady)], [[], ["error_total"]]);
  const cleared = await after("first", 10, counting({ SymbolErrorCounter: 0 }), { prepare });
  assert.equal([faults(cleared), notes(cleared)], [[], ["counter_reset"]]);
});

test("all that a counter has counted since it was cleared is growth, and the other counters' totals are not", async () => {
  const prepare = counting({ SymbolErrorCounter: 60000, LinkDownedCounter: 5 });
  for (const role of ["first", "baseline"]) {
    const { status, findings } = await after(role, 10, counting({ SymbolErrorCounter: 30000 }), { prepare });
    assert.equal([status, findings[0].evidence.length], ["critical", 1]);
    assert.match(findings[0].evidence[0], /SymbolErrorCounter rose by at least 30,000/);
  }
});

test("congestion is a note that names the worst link first", async () => {
  const report = await after("first", 10, (fabric) => {
    for (const port of fabric.allPorts) port.counters.PortXmitWait = 1000;
    counting({ PortXmitWait: 5e8, PortXmitData: 25e9 })(fabric);
  });
  const [{ summary, evidence }] = report.findings;
  assert.equal([report.status, summary, evidence.length], [
    "ok",
    `${LINK} was the most congested link in the window.`,
    5,
  ]);
  assert.match(evidence[0], /at spine1\/3 rose by 50.0M\/s, while sending 80.0 Gb\/s/);
  assert.is(
    report.links.find(({ ends }) => ends[1].name === "spine1" && ends[1].port === 3).ends[1].growth.PortXmitWait,
    500000000n,
  );
});

test("a burst since an old baseline is not lost in the average", async () => {
  const week = 7 * 86400;
  assert.equal(faults(await after("baseline", week, counting({ PortRcvErrors: 20 }))), []);
  assert.equal(faults(await after("baseline", week, counting({ PortRcvErrors: 20000 }))), [
    `warning link_error: ${LINK} had physical errors since the baseline.`,
  ]);
});

test("links that are gone, moved, slower or new are each one finding", async () => {
  const report = await after("baseline", 60, (fabric) => {
    fabric.unplug("leaf1", 7);
    fabric.unplug("leaf2", 1);
    fabric.plug("leaf3", 9, hostName(12), 1);
    fabric.plug("leaf2", 8, "spine1", 3, "1xHDR");
    fabric.plug("leaf0", 9, "spine0", 5);
  });
  assert.equal(faults(report), [
    "critical link_gone: leaf1/7 ↔ spine0/2 is gone since the baseline.",
    `warning link_slow: ${LINK} runs at 1X HDR, narrower than like links.`,
    "warning link_moved: leaf2/1 ↔ gpu012 mlx5_0/1 has moved since the baseline: it is now leaf3/9 ↔ gpu012 mlx5_0/1.",
  ]);
  assert.match(report.findings[1].evidence.at(-1), "It ran at 4X HDR");
  assert.is(report.findings.at(-1).summary, "leaf0/9 ↔ spine0/5 is new since the baseline.");
});

test("a baseline shows that all links have slowed, where like links cannot", async () => {
  const report = await after("baseline", 60, (fabric) => {
    for (const port of fabric.allPorts) port.rate = "4xEDR";
  });
  assert.is(faults(report).filter((text) => text.includes("has become slower")).length, 32);
});

test("what lies behind a silent node is out of sight, not gone", async () => {
  const report = await after("baseline", 60, (fabric) => fabric.nodes.get("leaf3").isSilent = true);
  assert.equal(faults(report), [
    "warning no_answer: The node behind spine0/4 does not answer.",
    "warning no_answer: The node behind spine1/4 does not answer.",
    "unknown link_gone: 8 links have gone out of sight since the baseline.",
  ]);
  assert.match(report.findings[0].evidence.at(-1), "It led to leaf3/7 before");
});

test("a baseline of another fabric, or from later, is refused", async () => {
  const failure = (promise) => promise.then(() => "accepted", ({ message }) => message);
  const other = madeUp(fatTree());
  for (const node of other.nodes.values()) node.guid += 0x10;
  assert.match(await failure(judged(madeUp(), { baseline: (await other.sweep()).sweep })), "no node in common");
  assert.match(await failure(after("baseline", -60, () => {})), "is later than the sweep");
});

test.run();
