// `check` and `counters` through a long recording of nine busy mlx5 ports. Its values are made up.
// RDMAMON_BENCH_BASELINE names another checkout, built, to race against.
import { Buffer } from "node:buffer";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { DRIVER_TABLES } from "../../src/protocol/schema/counters/drivers.ts";
import { CM_ROWS, PMA_ROWS } from "../../src/protocol/schema/counters/standard.ts";
import { RecordingWriter } from "../../src/sources/recording/writer.ts";
import { exchange, START } from "../sources/replay/script.ts";
import { atLeast, execute, race, RDMAMON } from "./measure.ts";

const SAMPLES = 3600;
const DEVICES = Array.from({ length: 9 }, (_, index) => ({ dev_index: index, dev_name: `mlx5_${index}` }));
const DRIVER_COUNTERS = Object.keys(DRIVER_TABLES.find(({ driver }) => driver === "mlx5").rows)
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

/** Like the first release's recordings, it has the driver's counters both from netlink and from sysfs. */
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
const ignoringVerdict = (command) => ["sh", "-c", '"$@"; test $? -le 1', "sh", ...command];

export async function run() {
  const baseline = Deno.env.get("RDMAMON_BENCH_BASELINE");
  const programs = baseline ? [RDMAMON, [...RDMAMON.slice(0, -1), `${baseline}/cli/main.ts`]] : [RDMAMON];
  const folder = mkdtempSync(`${tmpdir()}/rdmamon-bench-`);
  try {
    const path = `${folder}/busy.pcapng`;
    recordBusyNode(path, SAMPLES);
    const megabytes = (statSync(path).size / 1e6).toFixed(0);
    const figures = [];
    for (const name of ["counters", "check"]) {
      const commands = programs.map((program) => [...program, name, "--from", path]);
      const jobs = commands.map((command) => () => execute(name === "check" ? ignoringVerdict(command) : command));
      const [own, other] = await race(jobs, 3);
      figures.push({ what: `${name} through an hour of nine ports (${megabytes} MB)`, value: own / 1000, unit: "s" });
      if (other) figures.push(atLeast("its speed, against the baseline's", other / own, "times", 3));
    }
    return figures;
  } finally {
    rmSync(folder, { recursive: true });
  }
}
