import { test } from "uvu";
import * as assert from "uvu/assert";
import { samplePorts } from "../../../src/analysis/counters/sample.ts";
import { CounterTracker, utilisation } from "../../../src/analysis/counters/tracker.ts";
import { seeded } from "../../support/random.ts";
import { ACTIVE_PORT, inFolder } from "../../support/sysfs-tree.ts";
import { madeUpSource } from "../../support/made-up-source.ts";

const pma = (values) => inFolder("counters", values);
const brief = ({ status, amount, rate }) => [status, Number(amount), rate];
const lasts = (port) => port.counters.map(({ last }) => brief(last));

/** `step(devices, seconds)` shows the tracker this state of the host, that much later. */
function tracking() {
  const { source, host } = madeUpSource([]), tracker = new CounterTracker();
  const step = async (devices, seconds = 1) => {
    host.clock += seconds * 1000;
    host.devices = devices.map((device) => ({ name: "dev", index: 1, ...device }));
    return tracker.update(await samplePorts(source));
  };
  return { step, host };
}

/** The one port after each of these states, a second apart. */
async function after(...states) {
  const { step } = tracking();
  let ports;
  for (const state of states) ports = await step(state ? [state] : []);
  assert.is(ports.length, 1);
  return ports[0];
}

test("rates use the measured time, and utilisation each direction", async () => {
  const { step } = tracking();
  const state = (
    sent,
    received,
  ) => [{
    files: { ...ACTIVE_PORT, ...pma({ port_xmit_data: sent, port_rcv_data: received, unicast_rcv_packets: 0 }) },
  }];
  assert.is((await step(state(0, 0)))[0].traffic.transmit_bytes.last.status, "unknown");
  const [port] = await step(state(6.25e9, 0), 4), { transmit_bytes, receive_bytes, transmit_packets } = port.traffic;
  assert.equal(brief(transmit_bytes.last), ["exact", 25e9, 6.25e9]);
  assert.equal([transmit_bytes, receive_bytes, transmit_packets].map(({ last }) => utilisation(port, last)), [
    0.5,
    0,
    undefined,
  ]);
});

test("a saturated counter gives at least so much, and no rate", async () => {
  const port = await after(...[250, 253, 255, 255].map((link_downed) => ({ files: pma({ link_downed }) })));
  assert.equal([...lasts(port), brief(port.counters[0].total)], [["saturated", 0, undefined], [
    "saturated",
    5,
    undefined,
  ]]);
});

test("a lone fall near the top is a wrap, but with another fall a reset", async () => {
  const before = { netlink: { rx_write_requests: 2 ** 32 - 6, rx_dct_connect: 9 } };
  assert.equal(lasts(await after(before, { netlink: { rx_write_requests: 4, rx_dct_connect: 9 } })), [[
    "wrapped",
    10,
    10,
  ], ["exact", 0, 0]]);
  assert.equal(
    lasts(await after(before, { netlink: { rx_write_requests: 4, rx_dct_connect: 0 } })),
    Array(2).fill(["reset", 0, undefined]),
  );
});

test("a reset of the PMA takes the rates of its group, and no others", async () => {
  const port = await after(
    { files: pma({ port_xmit_data: 10, symbol_error: 9 }), netlink: { sent_pkts: 1 } },
    { files: pma({ port_xmit_data: 500, symbol_error: 0 }), netlink: { sent_pkts: 3 } },
  );
  assert.equal(lasts(port), [["reset", 490, undefined], ["reset", 0, undefined], ["exact", 2, 2]]);
});

test("a reset is remembered for a counter that could not be read then", async () => {
  const states = [[10, 9], [{ error: "EIO" }, 0], [500, 0]];
  const port = await after(
    ...states.map(([port_xmit_data, symbol_error]) => ({ files: pma({ port_xmit_data, symbol_error }) })),
  );
  assert.equal(lasts(port), [["reset", 490, undefined], ["exact", 0, 0]]);
});

test("the fall of a gauge or of an unknown counter proves no reset", async () => {
  const port = await after({ netlink: { active_qps: 9, odd: 9, tx_pkts: 1 } }, {
    netlink: { active_qps: 2, odd: 2, tx_pkts: 5 },
  });
  assert.equal(lasts(port), [["gauge", 0, undefined], ["reset", 0, undefined], ["exact", 4, 4]]);
});

test("a reading that is missed widens the step, and is no spike", async () => {
  const port = await after(
    ...[0, { error: "EIO" }, 100].map((port_xmit_packets) => ({ files: pma({ port_xmit_packets }) })),
  );
  assert.equal(lasts(port), [["exact", 100, 50]]);
});

test("the same reading twice is no step", async () => {
  const { step } = tracking();
  await step([{ netlink: { sent_pkts: 1 } }]);
  assert.equal(lasts((await step([{ netlink: { sent_pkts: 1 } }], 0))[0]), [["unknown", 0, undefined]]);
});

test("there is no rate where the kernel's cache is long beside the step", async () => {
  const states = (lifespan) =>
    [1, 9].map((sent_pkts) => ({ index: undefined, files: inFolder("hw_counters", { lifespan, sent_pkts }) }));
  assert.equal(lasts(await after(...states(12))), [["exact", 8, 8]]);
  assert.equal(lasts(await after(...states(5000))), [["exact", 8, undefined]]);
});

test("there is no rate next to a reading that stalled", async () => {
  const { step, host } = tracking(), rates = [];
  for (const [i, stall] of [0, 0, 1000, 0, 0].entries()) {
    host.beforeSysfs = (_, part) => host.clock += part === "counters" ? stall : 0;
    rates.push((await step([{ files: pma({ port_xmit_packets: i }) }]))[0].counters[0].last.rate);
  }
  assert.equal(rates, [undefined, 1, undefined, undefined, 1]);
});

test("a port is followed through a rename, by index or else by GUID", async () => {
  for (const index of [1, undefined]) {
    const state = (name, port_xmit_packets) => ({
      name,
      index,
      files: { node_guid: "0000:0000:0000:0001", ...pma({ port_xmit_packets }) },
    });
    const port = await after(state("old", 5), state("new", 8));
    assert.equal([port.device, port.renamedFrom, port.readded, ...lasts(port)], ["new", "old", false, ["exact", 3, 3]]);
  }
});

test("a device that is added again gives no spike, whether its counters restart or not", async () => {
  for (const [again, name] of [[3, "dev"], [9e9, "dev"], [3, "other"]]) {
    const old = (sent_pkts) => ({ guid: 7n, netlink: { sent_pkts } });
    const fresh = (sent_pkts) => ({ ...old(sent_pkts), index: 2, name });
    const port = await after(old(100), old(110), undefined, fresh(again));
    assert.equal([port.readded, ...lasts(port)], [true, ["reset", 0, undefined]]);
    const later = await after(old(100), old(110), fresh(again), fresh(again + 5));
    assert.equal([...lasts(later), brief(later.counters[0].total)], [["exact", 5, 5], ["reset", 15, undefined]]);
  }
});

test("a port that has gone keeps its growth as a lower bound, and churn does not grow memory", async () => {
  const port = await after({ netlink: { sent_pkts: 1 } }, { netlink: { sent_pkts: 5 } }, undefined);
  assert.equal([port.present, brief(port.traffic.transmit_packets.total)], [false, ["partial", 4, undefined]]);
  const { step } = tracking();
  let ports;
  for (let index = 0; index < 400; index++) ports = await step([{ index, name: `dev${index}` }]);
  assert.is(ports.length, 257);
});

test("through wraps, resets and re-adds a rate is the true one, and a total never more than the truth", async () => {
  const random = seeded(11), { step } = tracking();
  let index = 1, requests = 0, connects = 0, truth = 0, rates = 0, wraps = 0;
  await step([{ netlink: { rx_write_requests: 0, rx_dct_connect: 0 } }]);
  for (let i = 0; i < 2000; i++) {
    const growth = random.below(2 ** 29), seconds = 1 + random.below(4), fate = random.below(50);
    if (fate === 0) [index, requests, connects] = [index + 1, 0, 0];
    else if (connects > 1 && fate === 1) [requests, connects] = [0, 0];
    [requests, connects, truth] = [(requests + growth) % 2 ** 32, connects + 1, truth + growth];
    const [port] = await step([{ index, netlink: { rx_write_requests: requests, rx_dct_connect: connects } }], seconds);
    const { last, total } = port.counters[0];
    if (last.rate !== undefined) assert.is(last.rate, growth / seconds);
    assert.ok(total.amount <= truth);
    rates += Number(last.rate !== undefined);
    wraps += Number(last.status === "wrapped");
  }
  assert.ok(rates > 1800 && wraps > 50);
});

test.run();
