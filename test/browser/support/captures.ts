import { concat } from "../../../src/capture/chunks.ts";
import { encodeNetlink } from "../../../src/mod.ts";
import { fileHeader, netlinkPacket, notePacket } from "../../../src/capture/write-pcapng.ts";
import { NLM_F_DUMP, NLM_F_MULTI, NLM_F_REQUEST } from "../../../src/protocol/schema/netlink.ts";
import { fixture } from "../../support/fixtures.ts";

const PCAP_HEADER_SIZE = 24;
export const START = Date.parse("2026-03-01T12:00:00Z");

/** The packets of several pcaps of netlink, as one. */
export function joined(...names) {
  return concat(names.map((name, i) => fixture(name).subarray(i && PCAP_HEADER_SIZE)));
}

function done(seq) {
  return new Uint8Array(Uint32Array.of(20, 3 | NLM_F_MULTI << 16, seq, 0, 0).buffer);
}

/**
 * A recording with made-up values: one device, sampled each second. A sample has `counters` (the driver's), `pma`
 * (files in sysfs), `adapter` (the counters of the netdev eth0), `qps`, `processes` (names by pid) and `clockShift`, in milliseconds.
 */
export function madeUpRecording(samples, { device = "dev0", hostname = "node1" } = {}) {
  const packets = [fileHeader()], onDevice = { dev_index: 0, dev_name: device };
  let seq = 0, time = START;
  const note = (members) => packets.push(notePacket(time, JSON.stringify({ rdmamon: 1, ...members })));
  function exchange(command, asked, told, isDump = false) {
    const flags = NLM_F_REQUEST | (isDump ? NLM_F_DUMP : 0), attributes = { ...onDevice, ...asked, ...told };
    const reply = { command: command.replace("PORT_", ""), attributes, seq: ++seq, flags: isDump ? NLM_F_MULTI : 0 };
    packets.push(netlinkPacket(time, true, encodeNetlink({ command, attributes: asked, seq, flags })));
    packets.push(netlinkPacket(time, false, encodeNetlink(reply)));
    if (isDump) packets.push(netlinkPacket(time, false, done(seq)));
  }
  note({ host: { hostname, kernel: "7.3.0" } });
  for (const [i, { counters = {}, pma, adapter, qps, processes = {}, clockShift = 0 }] of samples.entries()) {
    time = START + i * 1000 + clockShift;
    note({ clock_offset: clockShift });
    const port = { dev_index: 0, port_index: 1 };
    exchange("GET", {}, { port_index: 1, ...adapter && { dev_protocol: "roce" } }, true);
    exchange("PORT_GET", port, {
      port_state: "ACTIVE",
      port_phys_state: "LINK_UP",
      ...adapter && { ndev_name: "eth0" },
    });
    exchange("STAT_GET", port, {
      stat_hwcounters: Object.entries(counters).map(([name, value]) => (
        { stat_hwcounter_entry_name: name, stat_hwcounter_entry_value: BigInt(value) }
      )),
    });
    if (pma) {
      const files = Object.entries(pma).map(([name, value]) => [`ports/1/counters/${name}`, String(value)]);
      note({ sysfs_devices: [device], sysfs: { device, part: "counters", files: Object.fromEntries(files) } });
    }
    if (adapter) {
      const values = Object.entries(adapter).map(([name, value]) => [`eth0/${name}`, String(value)]);
      note({ network: { topic: "counters", netdev: "eth0", value: Object.fromEntries(values) } });
    }
    if (qps) exchange("RES_QP_GET", { dev_index: 0 }, { res_qp: qps }, true);
    note({ processes: Object.fromEntries(Object.entries(processes).map(([pid, name]) => [pid, { name }])) });
    note({ sample: 0 });
  }
  return concat(packets);
}

export function qp(lqpn, pid, state = "RTS") {
  return { port_index: 1, res_lqpn: lqpn, res_pid: pid, res_type: "RC", res_state: state };
}
