// `check` and `counters` through a long recording of nine busy mlx5 ports, against the first release. Its values are made up.
import { Buffer } from "node:buffer";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { DRIVER_TABLES } from "../../src/protocol/schema/counters/drivers.ts";
import { CM_ROWS, PMA_ROWS } from "../../src/protocol/schema/counters/standard.ts";
import { RecordingWriter } from "../../src/sources/recording/writer.ts";
import { exchange, START } from "../sources/replay/script.ts";
import { firstRelease } from "./first-release.ts";
import { atLeast, execute, race, RDMAMON } from "./measure.ts";

const SAMPLES = 3 * 3600;
const DEVICES = Array.from({ length: 9 }, (_, index) => ({ dev_index: index, dev_name: `mlx5_${index}` }));
export const DRIVER_COUNTERS = Object.keys(DRIVER_TABLES.find(({ driver }) => driver === "mlx5").rows)
  .filter((name) => !/^(vport|cc|rdma)_/.test(name));

/** Growth a second. The other counters stand still. */
const RATES = {
  port_xmit_data: 8e9,
  port_rcv_data: 8e9,
  port_xmit_packets: 8e6,
  port_rcv_packets: 8e6,
  unicast_xmit_packets: 8e6,
  unicast_rcv_packets: 8e6,
  port_xmit_wait: 2e5,
  rx_write_requests: 1e5,
  rx_read_requests: 1e4,
  np_cnp_sent: 2000,
  rp_cnp_handled: 2000,
  np_ecn_marked_roce_packets: 5000,
};

const valueAt = (name, second) => (RATES[name] ?? 0) * second;

function infoFiles({ dev_index }) {
  const port = { state: "4: ACTIVE", phys_state: "5: LinkUp", rate: "400 Gb/sec (4X NDR)", link_layer: "InfiniBand" };
  const rare = { lid: `0x${dev_index + 2}`, sm_lid: "0x1", sm_sl: "0", lid_mask_count: "0", cap_mask: "0xa751e848" };
  return {
    board_id: "MT_0000000838",
    fw_ver: "28.41.1000",
    hca_type: "MT4129",
    node_guid: `0200:0000:0000:000${dev_index + 1}`,
    "device/driver": "mlx5_core",
    ...Object.fromEntries(Object.entries({ ...port, ...rare }).map(([name, text]) => [`ports/1/${name}`, text])),
  };
}

function counterFiles(second) {
  const inFolder = (folder, names) => names.map((name) => [`ports/1/${folder}${name}`, `${valueAt(name, second)}`]);
  return Object.fromEntries([
    ...inFolder("", Object.keys(CM_ROWS)),
    ...inFolder("counters/", Object.keys(PMA_ROWS)),
    ...inFolder("hw_counters/", DRIVER_COUNTERS),
  ]);
}

/** With netlink it has the driver's counters from there and from sysfs too, as the first release's recordings do. */
export function recordBusyNode(path, samples, withNetlink = true) {
  const blocks = [];
  const writer = new RecordingWriter((bytes) => blocks.push(bytes), true);
  writer.start({ time: START, clock: START }, { hostname: "node1" });
  let seq = 0;
  for (let second = 0; second < samples; second++) {
    const stamp = { time: START + second * 1000, clock: START + second * 1000 };
    const ask = (command, attributes, replies, dump = false) => {
      if (!withNetlink) return;
      const datagrams = exchange(command, attributes, replies, { dump, seq: ++seq });
      writer.exchange(datagrams.map((bytes) => ({ stamp, bytes })), dump);
    };
    const stat_hwcounters = DRIVER_COUNTERS.map((name) => (
      { stat_hwcounter_entry_name: name, stat_hwcounter_entry_value: BigInt(valueAt(name, second)) }
    ));
    ask("GET", {}, DEVICES.map((device) => ({ ...device, port_index: 1 })), true);
    writer.sysfsDevices(stamp, DEVICES.map(({ dev_name }) => dev_name));
    for (const device of DEVICES) {
      const link = { dev_index: device.dev_index, port_index: 1 };
      const res_summary = [{ res_summary_entry_name: "qp", res_summary_entry_curr: 2n }];
      ask("PORT_GET", link, [{ ...device, ...link, port_state: "ACTIVE", port_phys_state: "LINK_UP" }]);
      ask("STAT_GET", link, [{ ...device, ...link, stat_hwcounters }]);
      ask("RES_GET", { dev_index: device.dev_index }, [{ ...device, res_summary }]);
      writer.sysfs(device.dev_name, "info", { ...stamp, took: 1, value: infoFiles(device) });
      writer.sysfs(device.dev_name, "counters", { ...stamp, took: 1, value: counterFiles(second) });
    }
    writer.endSample(stamp, stamp.clock);
  }
  writer.flush();
  writeFileSync(path, Buffer.concat(blocks));
}

/** `check` of the first release warns about the congestion, and so exits with 1. */
export const ignoringVerdict = (command) => ["sh", "-c", '"$@"; test $? -le 1', "sh", ...command];

async function raceThrough(path, programs, rounds) {
  const figures = [];
  for (const name of ["counters", "check"]) {
    const outputs = new Set();
    const jobs = programs.map((program) => () => {
      outputs.add(execute(ignoringVerdict([...program, name, "--from", path]), true).stdout.toString());
    });
    const [own, released] = await race(jobs, rounds, 0);
    // The rules of `check` have changed since.
    if (name === "counters" && outputs.size > 1) throw new Error("`counters` differs from the first release's.");
    figures.push(
      { what: `  ${name}`, value: own / 1000, unit: "s" },
      atLeast("    its speed, against the first release's", released / own, "times", 3),
    );
  }
  return figures;
}

export async function run() {
  const programs = [RDMAMON, firstRelease()];
  const folder = mkdtempSync(`${tmpdir()}/rdmamon-bench-`);
  try {
    const path = `${folder}/busy.pcapng`;
    // Deno compiles each program when it first runs.
    recordBusyNode(path, 2);
    await raceThrough(path, programs, 1);
    const figures = [];
    for (const withNetlink of [false, true]) {
      recordBusyNode(path, SAMPLES, withNetlink);
      const what = `three hours of nine ports, ${withNetlink ? "with netlink" : "from sysfs alone"}`;
      figures.push({ what, value: statSync(path).size / 1e6, unit: "MB" }, ...await raceThrough(path, programs, 3));
    }
    return figures;
  } finally {
    rmSync(folder, { recursive: true });
  }
}
