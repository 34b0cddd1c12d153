// What a day of nine busy mlx5 ports takes in a compressed recording. The values are made up.
import { GrowingGzip } from "../../src/capture/growing-gzip.ts";
import { concat } from "../../src/capture/chunks.ts";
import { RecordingWriter } from "../../src/sources/recording/writer.ts";
import { devices, exchange, START } from "../sources/replay/script.ts";
import { seeded } from "../support/random.ts";
import { atMost } from "./measure.ts";

const PORTS = 9;
const SAMPLES = 300;
/** The mean rise a second, at about 300 Gb/s. */
const PMA_RATES = {
  port_xmit_data: 9e9,
  port_rcv_data: 9e9,
  port_xmit_packets: 9e6,
  port_rcv_packets: 9e6,
  unicast_xmit_packets: 9e6,
  unicast_rcv_packets: 9e6,
  port_xmit_wait: 1e6,
};
const DRIVER_RATES = {
  rx_write_requests: 1e5,
  np_cnp_sent: 2000,
  np_ecn_marked_roce_packets: 5000,
  rp_cnp_handled: 2000,
};
const IDLE_DRIVER_COUNTERS = `rx_read_requests rx_atomic_requests out_of_buffer out_of_sequence duplicate_request
  rnr_nak_retry_err packet_seq_err implied_nak_seq_err local_ack_timeout_err resp_local_length_error resp_cqe_error
  req_cqe_error req_remote_invalid_request req_remote_access_errors resp_remote_access_errors resp_cqe_flush_error
  req_cqe_flush_error req_transport_retries_exceeded req_rnr_retries_exceeded roce_adp_retrans roce_adp_retrans_to
  roce_slow_restart roce_slow_restart_cnps roce_slow_restart_trans rp_cnp_ignored rx_dct_connect`.split(/\s+/);

/** What an Ethernet adapter counts of pauses and of FEC. */
const NETDEV_RATES = {
  rx_pfc_frames: 300,
  tx_pfc_frames: 300,
  rx_pfc_duration: 2e4,
  tx_pfc_duration: 2e4,
  fec_corrected_blocks: 1e4,
};

function megabytesADay({ withNetlink, withNetdevs }) {
  const random = seeded(1);
  const gzip = new GrowingGzip();
  const pending = [];
  let size = 0;
  const writer = new RecordingWriter(
    (blocks, canWait) => {
      pending.push(blocks);
      if (!canWait) size += gzip.add(concat(pending.splice(0))).piece.length;
    },
    true,
    true,
  );
  let clock = START;
  let seq = 0;
  const now = () => {
    clock += random.below(900) / 1000;
    return { time: clock, clock };
  };
  const send = (datagrams, isDump = false) =>
    writer.exchange(datagrams.map((bytes) => ({ stamp: now(), bytes })), isDump);
  const ask = (command, attributes, reply) =>
    send(exchange(command, attributes, [{ ...attributes, ...reply }], { seq: ++seq }));
  const totals = Array.from({ length: PORTS }, () => ({}));
  const grow = (port, rates) =>
    Object.entries(rates).map(([name, rate]) => {
      const before = totals[port][name] ?? rate * (1e5 + random.below(1e5));
      return [name, totals[port][name] = before + Math.round(rate * (0.8 + random.below(1e6) / 2.5e6))];
    });
  const names = totals.map((_, port) => `mlx5_${port}`);

  writer.start(now(), { hostname: "node" });
  for (let sample = 0; sample < SAMPLES; sample++) {
    const start = clock = START + (sample + 1) * 1000;
    if (withNetlink) send(devices(...names), true);
    writer.sysfsDevices(now(), names);
    for (const [dev_index, dev_name] of names.entries()) {
      const driver = [...grow(dev_index, DRIVER_RATES), ...IDLE_DRIVER_COUNTERS.map((name) => [name, 0])];
      const files = grow(dev_index, PMA_RATES).map(([name, value]) => [`ports/1/counters/${name}`, `${value}`]);
      if (withNetlink) {
        const stat_hwcounters = driver.map(([name, value]) => (
          { stat_hwcounter_entry_name: name, stat_hwcounter_entry_value: BigInt(value) }
        ));
        ask("PORT_GET", { dev_index, port_index: 1 }, { dev_name });
        ask("STAT_GET", { dev_index, port_index: 1 }, { dev_name, stat_hwcounters });
        for (const driver_details of [undefined, 1]) ask("RES_GET", { dev_index, driver_details }, { dev_name });
      } else {
        files.push(...driver.map(([name, value]) => [`ports/1/hw_counters/${name}`, `${value}`]));
      }
      const took = () => random.below(200) / 10;
      writer.sysfs(dev_name, "info", { ...now(), took: took(), value: { "ports/1/state": "4: ACTIVE" } });
      writer.sysfs(dev_name, "counters", { ...now(), took: took(), value: Object.fromEntries(files) });
      if (!withNetdevs) continue;
      const netdev = `eth${dev_index}`;
      const counters = grow(dev_index, NETDEV_RATES)
        .map(([name, value]) => ({ name, priority: name.includes("pfc") ? 3 : undefined, value: BigInt(value) }));
      writer.network(now(), { topic: "counters", netdev }, { value: [{ adapter: netdev, counters }] });
    }
    writer.endSample(now(), start);
  }
  return size / SAMPLES * 86_400 / 1e6;
}

export function run() {
  return [
    atMost("a day of nine busy ports, from sysfs alone", megabytesADay({}), "MB", 100),
    atMost("  with netlink", megabytesADay({ withNetlink: true }), "MB", 100),
    atMost(
      "  with netlink and the netdevs of RoCE",
      megabytesADay({ withNetlink: true, withNetdevs: true }),
      "MB",
      100,
    ),
  ];
}
