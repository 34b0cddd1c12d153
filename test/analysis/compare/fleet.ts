// Made-up recordings of hosts with mlx5 cards, as `record --sysfs` would write them.
import { concat } from "../../../src/capture/chunks.ts";
import { PMA_ROWS } from "../../../src/protocol/schema/counters/standard.ts";
import { RecordingWriter } from "../../../src/sources/recording/writer.ts";
import { START } from "../../sources/replay/script.ts";

const DRIVER_COUNTERS = `rx_write_requests rx_read_requests rx_atomic_requests out_of_buffer out_of_sequence
  duplicate_request rnr_nak_retry_err packet_seq_err implied_nak_seq_err local_ack_timeout_err resp_local_length_error
  resp_cqe_error req_cqe_error req_remote_invalid_request req_remote_access_errors resp_remote_access_errors
  resp_cqe_flush_error req_cqe_flush_error req_transport_retries_exceeded roce_adp_retrans roce_slow_restart
  rp_cnp_ignored rp_cnp_handled np_ecn_marked_roce_packets np_cnp_sent`.split(/\s+/);

const CARD = { firmware: "28.41.1000", model: "MT4129", gbps: 400, width: 16, mtu: 9000, gidIndex: 3, isUp: true };

function infoOf(card, serial, slot) {
  return {
    fw_ver: card.firmware,
    hca_type: card.model,
    node_guid: `0200:0000:${serial.toString(16).padStart(4, "0")}:000${slot}`,
    "device/driver": "mlx5_core",
    "device/uevent": `PCI_SLOT_NAME=0000:0${slot}:00.0`,
    "device/current_link_width": `${card.width}`,
    "device/max_link_width": "16",
    "device/current_link_speed": "32.0 GT/s PCIe",
    "device/max_link_speed": "32.0 GT/s PCIe",
    "ports/1/state": card.isUp ? "4: ACTIVE" : "1: DOWN",
    "ports/1/phys_state": card.isUp ? "5: LinkUp" : "2: Polling",
    "ports/1/link_layer": "Ethernet",
    "ports/1/rate": `${card.isUp ? card.gbps : 10} Gb/sec (4X NDR)`,
    "ports/1/netdev": `eth${slot}`,
    "ports/1/netdev_mtu": `${card.mtu}`,
  };
}

function gidsOf({ gidIndex }, serial, slot) {
  return {
    [`ports/1/gids/${gidIndex}`]: `${"0000:".repeat(5)}ffff:0a0${slot}:${serial.toString(16).padStart(4, "0")}`,
    [`ports/1/gid_attrs/types/${gidIndex}`]: "RoCE v2",
    [`ports/1/gid_attrs/ndevs/${gidIndex}`]: `eth${slot}`,
  };
}

function countersOf(card, second) {
  const busy = { port_xmit_packets: second * 8e6, port_rcv_packets: second * 8e6, port_xmit_data: second * 8e9 };
  const values = { ...busy, ...card.counters?.(second) };
  return Object.fromEntries([
    ...Object.keys(PMA_ROWS).map((name) => [`ports/1/counters/${name}`, `${values[name] ?? 0}`]),
    ...DRIVER_COUNTERS.map((name) => [`ports/1/hw_counters/${name}`, `${values[name] ?? 0}`]),
  ]);
}

function adapterOf({ pfc = [3], dscp = 26, pause = false }, name) {
  const link = { name, isUp: true, hasCarrier: true, state: "UP" };
  const settings = { pfcPriorities: pfc, dscpPriorities: [{ dscp, priority: 3 }], pause: { rx: pause, tx: pause } };
  return { ...link, addresses: [], through: [], adapters: [{ ...link, ...settings }] };
}

function adapterCountersOf(card, second, adapter) {
  const values = { fec_uncorrectable_blocks: 0, tx_pause_duration: 0, ...card.adapterCounters?.(second) };
  return [{ adapter, counters: Object.entries(values).map(([name, value]) => ({ name, value: BigInt(value) })) }];
}

let lastSerial = 0;

/**
 * `all` changes every card and `odd` only the second. A card's `counters(second)` and `adapterCounters(second)`
 * give values by name. Recordings with one `serial` have the same cards.
 */
export function hostRecording(hostname, options = {}) {
  const { kernel = "6.8.0", names = ["mlx5_0", "mlx5_1"], from = 0, seconds = 5, all = {}, odd = {} } = options;
  const blocks = [];
  const writer = new RecordingWriter((bytes) => blocks.push(bytes));
  const at = (second) => ({ time: START + second * 1000, clock: START + second * 1000 });
  const serial = options.serial ?? ++lastSerial;
  writer.start(at(from), { hostname, kernel });
  for (let second = from; second <= from + seconds; second++) {
    writer.sysfsDevices(at(second), names);
    for (const [slot, name] of names.entries()) {
      const card = { ...CARD, ...all, ...slot === 1 && odd };
      writer.sysfs(name, "info", { ...at(second), value: infoOf(card, serial, slot) });
      writer.sysfs(name, "counters", { ...at(second), value: countersOf(card, second) });
      const netdev = `eth${slot}`;
      writer.network(at(second), { topic: "counters", netdev }, { value: adapterCountersOf(card, second, netdev) });
      if (second > from) continue;
      if (card.gidIndex !== undefined) writer.sysfs(name, "gids", { ...at(second), value: gidsOf(card, serial, slot) });
      writer.network(at(second), { topic: "netdev", netdev }, { value: adapterOf(card, netdev) });
    }
    writer.endSample(at(second), at(second).clock);
  }
  return concat(blocks);
}

/** The files of gpu1, gpu2 and so on. `options` has those of each host by its number, and under `all` of the rest. */
export function fleetOf(count, options = {}) {
  const numbers = Array.from({ length: count }, (_, i) => i + 1);
  return Object.fromEntries(
    numbers.map((n) => [`gpu${n}.pcapng`, hostRecording(`gpu${n}`, options[n] ?? options.all)]),
  );
}
