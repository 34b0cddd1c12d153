// Tiny recordings, each about one subject, with the questions that read it. The values are made up.
import { NO_ANSWER_REASONS } from "../../src/sources/failures.ts";
import { capture, counters, devices, event, exchange, qp, qpDump } from "../sources/replay/script.ts";
import { commandLines, distinct, fixturesIn, packetsOf } from "./seeds.ts";

const HOST = { host: { hostname: "node07", kernel: "6.8.0-41-generic" }, clock_offset: 0 };
const LINK = { dev_index: 0, port_index: 1 };
const DEVICE = exchange("GET", {}, [{ ...LINK, dev_name: "mlx5_0", dev_protocol: "roce" }], { dump: true, seq: 1 });
const LISTING = { sysfs_devices: ["mlx5_0"] };
const END = { sample: 1 };

const inPort = (files) => Object.fromEntries(Object.entries(files).map(([name, text]) => [`ports/1/${name}`, text]));
const sysfs = (part, files, member = "files") => ({ sysfs: { device: "mlx5_0", part, took: 1, [member]: files } });
const network = (topic, rest) => ({ network: { topic, netdev: "eth0", ...rest } });
const dump = (command, member, row) =>
  exchange(command, { dev_index: 0 }, [{ dev_index: 0, [member]: [{ res_pid: 7, ...row }] }], { dump: true });
const port = (port_state) => exchange("PORT_GET", LINK, [{ ...LINK, port_state, ndev_name: "eth0" }], { seq: 2 });

const INFO = sysfs("info", {
  fw_ver: "28.41.1000",
  node_guid: "0200:0000:0000:0001",
  "device/uevent": "PCI_SLOT_NAME=0000:01:00.0",
  ...inPort({ state: "4: ACTIVE", link_layer: "Ethernet", rate: "400 Gb/sec (4X NDR)", netdev: "eth0" }),
});
const GIDS = sysfs(
  "gids",
  inPort({
    "gids/3": "0000:0000:0000:0000:0000:ffff:0a00:0001",
    "gid_attrs/types/3": "RoCE v2",
    "gid_attrs/ndevs/3": "eth0",
  }),
);
const COUNTS = { "counters/link_downed": "1", "counters/port_xmit_data": "80", "hw_counters/np_cnp_sent": "0" };
const ETH0 = { name: "eth0", isUp: true, hasCarrier: true, state: "UP", mtu: 9000, mac: "02:00:00:00:00:01" };
const NETDEV = network("netdev", {
  value: {
    ...ETH0,
    addresses: [{ address: "10.0.0.1", prefixLength: 24 }],
    arp: { arpIgnore: 0, arpAnnounce: 0, arpFilter: 0, rpFilter: 1 },
    through: [],
    adapters: [{
      ...ETH0,
      pause: { rx: true, tx: false },
      pfcPriorities: [3],
      dscpPriorities: [{ dscp: 26, priority: 3 }],
    }],
  },
});
const PROCESSES = {
  processes: {
    7: {
      name: "train.py",
      tgid: 7,
      cgroup: "0::/system.slice/slurmstepd.scope/job_42/step_0",
      rdma_limits: { mlx5_0: [{ resource: "hca_object", current: 9, max: 10, cgroup: "/job_42" }] },
      job: { memlock: { limit: 65536, pinned: 60000 }, environment: { NCCL_IB_GID_INDEX: "3" } },
    },
    8: null,
  },
};
const FAILED_QP = qpDump([qp(17, 1, { res_state: "ERR", res_pid: 7 })], { driver_details: 1 });
const SUMMARY = [{ res_summary_entry_name: "qp", res_summary_entry_curr: 9n, res_summary_entry_max: 10n }];

/** Two samples of a host that is known from sysfs. */
const withSysfs = (first, second = []) => [HOST, LISTING, INFO, first, END, 1, second, END];
const withNetlink = (first, second = []) => [HOST, DEVICE, first, END, 1, { again: [[1, 0.5]] }, second, END];

const OF_COUNTERS = ["counters", "counters --interval 1", "counters --csv", "check", "export --once", "top"];

/** Each has the questions, and the steps that `capture` takes. */
const SCENES = [
  [
    OF_COUNTERS,
    withSysfs([sysfs("counters", inPort(COUNTS))], [
      sysfs(
        "counters",
        inPort({ "counters/link_downed": "2", "counters/port_xmit_data": { error: "EIO" } }),
        "changed",
      ),
    ]),
  ],
  [
    ["counters", "check"],
    withSysfs([sysfs("counters", inPort(COUNTS))], [
      { clock_offset: 5000, sysfs: { device: "mlx5_0", part: "counters", removed: ["ports/1/counters/link_downed"] } },
      { lost: { kind: "note", count: 2, sysfs: "unknown" }, left_out: [{ name: "mlx5_1", index: 1 }] },
    ]),
  ],
  [
    OF_COUNTERS,
    withSysfs(
      [network("counters", { value: { "eth0/rx_pfc_duration/3": "5", "eth0/pause_storm_errors": "0" } })],
      [network("counters", { changed: { "eth0/rx_pfc_duration/3": "900000" } })],
    ),
  ],
  [["info", "check"], withSysfs([GIDS, NETDEV], [network("netdev", { error: { code: "kernel", errno: 1 } })])],
  [
    ["info", "check"],
    withSysfs([
      GIDS,
      NETDEV,
      network("routes", { value: [{ destination: "10.0.0.0/24", gateway: "10.0.0.254", table: 254 }] }),
      { network: { topic: "rules", value: [{ family: "INET", priority: 9, source: "10.0.0.1/32", table: 100 }] } },
      network("neighbours", { value: [{ address: "10.0.0.2", state: "FAILED", ageSeconds: 3 }] }),
      network("lookup", { source: "10.0.0.1", destination: "10.0.0.2", value: { netdev: "eth1", isLocal: false } }),
    ]),
  ],
  [
    ["info", "check", "export --once"],
    withSysfs([
      sysfs("hardware", {
        boot_id: "0b0e4f0c-1111-4222-8333-444455556666",
        "ports/1/pkeys/0": "0x7fff",
        "pci/0/address": "0000:01:00.0",
        "pci/0/current_link_width": "8",
        "pci/0/max_link_width": "16",
        "pci/0/current_link_speed": "16.0 GT/s PCIe",
        "pci/0/max_link_speed": "32.0 GT/s PCIe",
        "pci/0/aer_dev_fatal": "TOTAL_ERR_FATAL 1",
        "pci/1/address": "0000:00:01.0",
        "pci/1/acs_control": "0x001d",
      }),
      sysfs("verbs", { uverbs: "uverbs0", dev: "host", open: { error: "EACCES" } }),
    ]),
  ],
  [["statistic", "counters", "check"], withNetlink([counters(5)], [counters(9)])],
  [
    OF_COUNTERS,
    withNetlink([LISTING, INFO, counters(5), sysfs("counters", inPort(COUNTS))], [
      { ...sysfs("counters", inPort({ "counters/link_downed": "2" }), "changed"), series: "a" },
      network("counters", { value: { "eth0/rx_pfc_duration/3": "5" } }),
      { ...network("counters", { changed: { "eth0/rx_pfc_duration/3": "6" } }), series: "b" },
      { rdmamon: 2, rises: [[1, 400], [7, 300, [4]], ["a", 200, [1], 0.5], ["b", 100, [-3]]] },
    ]),
  ],
  [["link -d", "dev -d", "info", "check"], withNetlink([port("ACTIVE")], [port("DOWN")])],
  [["resource show qp -dd", "ps", "ps --interval 1", "check"], withNetlink([FAILED_QP, PROCESSES])],
  [
    ["resource show mr -dd", "ps"],
    withNetlink([dump("RES_MR_GET", "res_mr", { res_mrn: 1, res_mrlen: 4096n }), PROCESSES]),
  ],
  [
    ["resource show cm_id", "check"],
    withNetlink([
      dump("RES_CM_ID_GET", "res_cm_id", { port_index: 1, res_cm_idn: 1, res_state: "CONNECT", res_ps: "TCP" }),
    ]),
  ],
  [
    ["resource", "check"],
    withNetlink([exchange("RES_GET", { dev_index: 0 }, [{ dev_index: 0, res_summary: SUMMARY }])], [
      { unanswered: { command: "RES_GET", attributes: { dev_index: 0 }, dump: false, reason: NO_ANSWER_REASONS[0] } },
    ]),
  ],
  [["monitor", "dev", "decode --summary"], [HOST, devices("rxe0"), END, 1, [
    event("RENAME", { dev_index: 0, dev_name: "storage0" }),
    { event: { kind: "inferred", attributes: { event_type: "UNREGISTER", dev_index: 0 } } },
    { event: { kind: "overflow", attributes: {} } },
  ], END]],
];

/** More would only slow each input down. */
const MAX_PACKETS = 16;
const MAX_BYTES = 4096;

const isSmall = ({ packets }) =>
  packets.length <= MAX_PACKETS && packets.reduce((sum, { data }) => sum + data.length, 0) <= MAX_BYTES;

export function sceneSeeds() {
  return SCENES.map(([questions, steps]) => ({ questions, packets: packetsOf(capture(...steps)) }));
}

/** What the kernel and PerfMgt agents really sent: the captures of `rdma`'s commands, and of `perfquery`. */
export function capturedSeeds() {
  const ofRdma = commandLines().map(({ capture, args }) => ({
    questions: [args.join(" ")],
    packets: packetsOf(capture),
  }));
  const ofAgents = fixturesIn("mad", /pma|erf/)
    .map((bytes) => ({ questions: ["counters"], packets: packetsOf(bytes).slice(0, 8) }));
  return [...distinct(ofRdma.filter(isSmall), ({ packets }) => packets.at(-2)?.data.length), ...ofAgents];
}
