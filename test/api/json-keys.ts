// The path of every key that the commands print as JSON, over captures that bring out the optional ones.
import { findCommand } from "../../cli/parse.ts";
import { cli, jsonLines } from "../support/cli.ts";
import { fixturePath } from "../support/fixtures.ts";
import { inCheckout } from "../support/markdown.ts";
import { ACTIVE_PORT, inFolder, withSysfsTree } from "../support/sysfs-tree.ts";
import { CASES } from "../ui/rdma/support/cases.ts";

const SAMPLE = inCheckout("samples/incident.pcapng.gz");
const RECORDINGS = [SAMPLE, fixturePath("recordings/version-1.pcapng.gz"), fixturePath("recordings/timeline.pcap")];
const WIRE = ["mad/perfquery-erf.pcap", "mad/roce-pma.pcap", "mad/roce-stock-rxe.pcap"].map(fixturePath);
const FAULTS = ["loss-ecn-pfc.pcap", "black-hole.sender.pcap.gz", "dead-peer.sender.pcap.gz", "mixed.sender.pcap.gz"]
  .map((name) => fixturePath(`flows/${name}`));
const SYSFS = fixturePath("sysfs/rxe-linux-7.3");

const RDMA_RUNS = CASES
  .filter(({ changes }) => !changes)
  .map(({ args, capture }) => [...args, "--from", fixturePath(capture)]);

/** No capture holds an adapter, so this one is made up. */
const ADAPTER = {
  ...ACTIVE_PORT,
  ...inFolder("counters", { symbol_error: 65535, port_xmit_data: 1 }),
  "ports/1/link_layer": "InfiniBand",
  "ports/1/lid": "0x3",
  "ports/1/sm_lid": "0x1",
  "ports/1/lid_mask_count": 0,
  "device/uevent": "DRIVER=mlx5_core\nPCI_SLOT_NAME=0000:01:00.0",
  "device/numa_node": 0,
  fw_ver: "28.41.1000",
  hca_type: "MT4129",
  board_id: "MT_0000000838",
};

const fromEach = (files, name, ...args) => files.map((file) => [name, ...args, "--from", file]);

/** Command lines, each of which gets `-j`. A new command adds its lines here. */
const RUNS = [
  ...RDMA_RUNS,
  ...[...RECORDINGS, ...WIRE].flatMap((file) => [["decode", file], ["decode", "--summary", file]]),
  ...FAULTS.map((file) => ["decode", "--packets", file]),
  ...[...FAULTS, ...WIRE].map((file) => ["flows", file]),
  ["flows", "--qp", "18", FAULTS[0]],
  ...fromEach([...RECORDINGS, ...FAULTS], "check"),
  ...fromEach(RECORDINGS, "info"),
  ...fromEach([...RECORDINGS, ...WIRE], "counters", "--all"),
  ...fromEach(RECORDINGS, "counters", "--explain", "--interval", "5"),
  ...fromEach(RECORDINGS, "ps", "--connections", "--at", "+20s"),
  ...fromEach(RECORDINGS, "ps", "--interval", "5"),
  ...fromEach(WIRE, "perf"),
  // Only this agent announces PortXmitWait and QP1Dropped.
  ["perf", "--interval", "1", "--from", fixturePath("mad/made-up-capabilities.pcap")],
  ...fromEach(WIRE, "perf", "--interval", "1"),
  ["context", "qp", fixturePath("pasted-context.txt")],
  ["context", "qp", "--diff", fixturePath("pasted-twice.txt")],
  ...RECORDINGS.slice(1).map((file) => ["compare", SAMPLE, file]),
  ["fabric", "--from", inCheckout("samples/fabric.pcapng.gz")],
  ["info", "--sysfs", SYSFS],
  ["counters", "--all", "--sysfs", SYSFS],
];

function addPaths(paths, path, value) {
  if (Array.isArray(value)) {
    for (const item of value) addPaths(paths, `${path}[]`, item);
  } else if (typeof value === "object" && value !== null) {
    for (const [key, member] of Object.entries(value)) {
      paths.add(`${path}.${key}`);
      addPaths(paths, `${path}.${key}`, member);
    }
  }
}

/** `rdma`'s commands can be abbreviated and can follow their options. */
function commandOf(args) {
  const words = args.filter((word) => !word.startsWith("-"));
  const name = findCommand(words[0]).name;
  return args.includes("--summary") ? `${name} --summary` : name;
}

async function pathsOf(runs) {
  const paths = new Set();
  for (const args of runs) {
    const { stdout } = await cli(["-j", ...args]);
    // As in `rdma`, an array spans several lines.
    const values = stdout.startsWith("[") ? [JSON.parse(stdout)] : jsonLines(stdout);
    for (const value of values) addPaths(paths, `${commandOf(args)} `, value);
  }
  return [...paths];
}

export function jsonKeys() {
  return withSysfsTree({ mlx5_0: ADAPTER }, ({ root }) => {
    const commands = [["info"], ["counters"], ["check", "--window", "0"]];
    return pathsOf([...RUNS, ...commands.map((args) => [...args, "--sysfs", root])]);
  });
}
