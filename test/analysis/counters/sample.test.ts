import { test } from "uvu";
import * as assert from "uvu/assert";
import { samplePorts } from "../../../src/analysis/counters/sample.ts";
import { deviceFilter } from "../../../src/analysis/counters/select.ts";
import { RdmamonError } from "../../../src/base/errors.ts";
import { DRIVER_TABLES } from "../../../src/protocol/schema/counters/drivers.ts";
import { PMA_ROWS } from "../../../src/protocol/schema/counters/standard.ts";
import { ACTIVE_PORT, inFolder } from "../../support/sysfs-tree.ts";
import { madeUpSource } from "../../support/made-up-source.ts";

const sampleOf = (...devices) => samplePorts(madeUpSource(devices).source);
const portOf = async (files, netlink) => (await sampleOf({ name: "dev", index: 1, files, netlink })).ports[0];
const find = (port, id) => port.counters.find((counter) => counter.id === id);
const pma = (values) => inFolder("counters", values);
const driver = (values) => inFolder("hw_counters", values);
const totals = ({ traffic }) => Object.values(traffic).map(({ value }) => value);

test("each PMA counter stops at its own width", async () => {
  const widths = {
    local_link_integrity_errors: 4,
    excessive_buffer_overrun_errors: 4,
    link_error_recovery: 8,
    link_downed: 8,
    port_xmit_constraint_errors: 8,
    port_rcv_constraint_errors: 8,
    symbol_error: 16,
    port_rcv_errors: 16,
    port_rcv_remote_physical_errors: 16,
    port_rcv_switch_relay_errors: 16,
    port_xmit_discards: 16,
    VL15_dropped: 16,
    port_xmit_wait: 32,
    port_xmit_data: 32,
  };
  for (const [name, bits] of Object.entries(widths)) {
    const saturatedAt = async (value) => (await portOf(pma({ [name]: value }))).counters[0].saturated;
    assert.equal([await saturatedAt(2 ** bits - 2), await saturatedAt(2 ** bits - 1)], [false, true], name);
  }
});

test("only unicast files, or a value past 32 bits, prove that data has 64", async () => {
  const full = { port_xmit_data: 2 ** 32 - 1 };
  assert.is((await portOf(pma(full))).traffic.transmit_bytes.value, undefined);
  for (const proof of [{ unicast_rcv_packets: 0 }, { port_rcv_packets: 2 ** 32 }]) {
    assert.is((await portOf(pma({ ...full, ...proof }))).traffic.transmit_bytes.value, 17179869180n);
  }
});

test("data is words of four bytes, exact past 64 bits", async () => {
  const port = await portOf(pma({ port_xmit_data: 1026, port_rcv_data: 2n ** 63n + 1n }));
  assert.equal(totals(port), [4104n, 2n ** 65n + 4n]);
});

test("a wider twin supersedes its PMA counter", async () => {
  const files = {
    ...pma({ port_xmit_data: 2 ** 32 - 1, link_downed: 255 }),
    ...inFolder("counters_ext", { port_xmit_data_64: 2 ** 33 }),
  };
  const port = await portOf(files, { link_downed: 300, sent_bytes: 1 });
  assert.is(port.traffic.transmit_bytes.value, 2n ** 35n);
  assert.is(find(port, "pma/port_xmit_data").supersededBy, "pma_ext/port_xmit_data_64");
  assert.is(find(port, "pma/link_downed").supersededBy, "driver/link_downed");
});

test("a port without counters/ gets its totals from its driver's", async () => {
  const drivers = {
    rxe: { sent_bytes: 10, rcvd_bytes: 20, sent_pkts: 3, rcvd_pkts: 4 },
    efa: { tx_bytes: 10, rx_bytes: 20, tx_pkts: 3, rx_pkts: 4, rx_drops: 0 },
    bnxt_re: { tx_bytes: 10, rx_bytes: 20, tx_pkts: 3, rx_pkts: 4, rx_roce_errors: 0 },
    mana: { tx_bytes: 10, rx_bytes: 20, tx_packets: 3, rx_packets: 4 },
    erdma: { tx_bytes_cnt: 10, rx_bytes_cnt: 20, tx_packets_cnt: 3, rx_packets_cnt: 4 },
    mlx5: { rdma_tx_bytes: 10, rdma_rx_bytes: 20, rdma_tx_packets: 3, rdma_rx_packets: 4 },
    irdma: {
      ip4OutOctets: 9,
      ip6OutOctets: 1,
      ip4InOctets: 15,
      ip6InOctets: 5,
      ip4OutPkts: 3,
      ip6OutPkts: 0,
      ip4InPkts: 0,
      ip6InPkts: 4,
    },
  };
  for (const [family, values] of Object.entries(drivers)) {
    const inSysfs = { name: "mlx5_0", files: driver(values) };
    const inPod = { name: "mlx5_0", index: 1, files: ACTIVE_PORT, netlink: values };
    for (const device of [inSysfs, inPod]) {
      const { devices, ports } = await sampleOf(device);
      assert.equal([devices[0].family, ...totals(ports[0])], [family, 10n, 20n, 3n, 4n]);
    }
  }
});

test("hns has packets but no bytes", async () => {
  assert.equal(Object.keys((await portOf({}, { tx_pkt: 1, rx_pkt: 2 })).traffic), [
    "transmit_packets",
    "receive_packets",
  ]);
});

test("a name has its own driver's width", async () => {
  const mlx5 = await portOf({}, { out_of_buffer: 1, rx_dct_connect: 1, np_cnp_sent: 1 });
  assert.equal(mlx5.counters.map(({ bits, kind }) => `${bits} ${kind}`), ["32 wrapping", "32 wrapping", "64 wrapping"]);
  const bnxt = await portOf(pma({ port_rcv_errors: 65535 }), {
    out_of_buffer: 1,
    np_cnp_pkts: 1,
    rx_roce_errors: 65535,
  });
  assert.is(find(bnxt, "driver/out_of_buffer").bits, 64);
  const { kind, saturated, supersededBy } = find(bnxt, "pma/port_rcv_errors");
  assert.equal([kind, saturated, supersededBy], ["wrapping", false, "driver/rx_roce_errors"]);
});

test("levels are gauges, and lifespan is no counter at all", async () => {
  const port = await portOf(driver({ lifespan: 12, active_qps: 3, watermark_mrs: 9, current_rate: 100 }));
  assert.equal(port.counters.map(({ name, kind }) => `${name} ${kind}`), [
    "active_qps gauge",
    "current_rate gauge",
    "watermark_mrs gauge",
  ]);
});

test("unknown counters pass through, whatever their names", async () => {
  const names = ["Odd, with spaces", "__proto__", "constructor"];
  const port = await portOf({ ...driver(Object.fromEntries(names.map((name) => [name, 7]))), ...pma({ toString: 7 }) });
  assert.equal(
    port.counters.map(({ name, value, unit }) => [name, value, unit]),
    ["toString", ...names].map((name) => [name, 7n, "unknown"]),
  );
  assert.is(find(await portOf({}, { "RNR sent": 1 }), "driver/RNR sent").category, "receiver_not_ready");
});

test("a file that is empty, odd or failing is unknown, not zero", async () => {
  const values = {
    a: "",
    b: "-1",
    c: 2n ** 64n,
    d: "1.5",
    port_xmit_data: { error: "EINVAL" },
    e: "N/A (no PMA)",
    f: " 5\r",
  };
  const port = await portOf(pma(values));
  assert.equal(port.counters.map(({ value, error }) => value ?? typeof error), [
    "string",
    "string",
    "string",
    "string",
    5n,
    "string",
  ]);
  assert.is(port.traffic.transmit_bytes.value, undefined);
});

test("a PMA that is not there leaves the totals to the driver, but one that fails does not", async () => {
  const own = { ip4OutOctets: 5, ip6OutOctets: 0 };
  assert.is((await portOf(pma({ port_xmit_data: "N/A (no PMA)" }), own)).traffic.transmit_bytes.value, 5n);
  const failing = pma({ port_xmit_data: { error: "EIO" }, unicast_rcv_packets: { error: "EIO" } });
  assert.is((await portOf(failing, own)).traffic.transmit_bytes.value, undefined);
});

test("the speed is read in each of its forms, or unknown", async () => {
  const forms = [["2.5 Gb/sec (1X SDR)", 312.5e6], ["10 Gb/sec (4X)", 1.25e9], ["0 Gb/sec (invalid)"], [""], [{
    error: "EINVAL",
  }]];
  for (const [text, speed] of forms) assert.is((await portOf({ "ports/1/rate": text })).speed, speed);
});

test("the whole device's and the connection manager's counters are there", async () => {
  const files = {
    "hw_counters/cmds_err": 2,
    ...inFolder("cm_tx_retries", { req: 3 }),
    ...inFolder("cm_rx_msgs", { rej: 1, rep: 1 }),
  };
  const { ports } = await sampleOf({ name: "efa_0", files });
  assert.equal(
    ports.map(({ port, counters }) => [port, ...counters.map(({ name, category }) => `${name} ${category}`)]),
    [
      [1, "cm_rx_msgs/rej failed_connect", "cm_rx_msgs/rep other", "cm_tx_retries/req failed_connect"],
      [null, "cmds_err error"],
    ],
  );
});

test("netlink's value wins over the cached one in sysfs, and comes once", async () => {
  assert.equal((await portOf(driver({ sent_pkts: 1 }), { sent_pkts: 2 })).counters.map(({ value }) => value), [2n]);
});

test("a device that fails costs only itself, and one without counters is no failure", async () => {
  const refusal = (errno) => new RdmamonError("kernel", `Error ${errno}.`, { errno });
  const { devices } = await sampleOf(
    { name: "a", index: 1, netlink: refusal(5) },
    { name: "b", index: 2, netlink: refusal(22) },
    { name: "c", index: 3, netlink: { sent_pkts: 1 } },
  );
  assert.equal(devices.map(({ errors, ports }) => [errors, ports[0].counters.length]), [[["Error 5."], 0], [[], 0], [
    [],
    1,
  ]]);
});

test("devices that swap names during a sample do not get each other's counters", async () => {
  const { source, host } = madeUpSource(
    [1, 2].map((index) => ({ index, name: `dev${index}`, files: pma({ port_xmit_data: index }) })),
  );
  host.beforeSysfs = () => host.devices.forEach((device) => device.name = `dev${3 - device.index}`);
  const { devices, ports } = await samplePorts(source);
  assert.equal(ports, []);
  assert.match(devices[0].errors[0], "renamed or removed");
});

test("nothing is read of a device that is left out", async () => {
  const { source, host } = madeUpSource(
    ["mlx5_0", "mlx5_1", "mlx5.1", "efa_0"].map((name) => ({ name, files: ACTIVE_PORT })),
  );
  const read = new Set();
  host.beforeSysfs = (name) => read.add(name);
  await samplePorts(source, { wants: deviceFilter(["mlx5*"], ["mlx5.1"]) });
  assert.equal([...read], ["mlx5_0", "mlx5_1"]);
});

test("the tables refer only to counters that they have", () => {
  for (const { driver, rows, traffic = {}, twins = {} } of DRIVER_TABLES) {
    for (const name of [...Object.values(traffic).flat(), ...Object.values(twins)]) {
      assert.ok(rows[name], `${driver} ${name}`);
    }
    for (const name of Object.keys(twins)) assert.ok(PMA_ROWS[name], name);
  }
});

test.run();
