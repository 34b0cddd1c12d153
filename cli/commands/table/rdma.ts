import type { CommandSpec, OptionSpec } from "../../command.ts";
import { CONTEXT_CAVEAT, CONTEXT_DRIVER } from "./context.ts";
import { JSON_OUTPUT, PRETTY, SINCE, SOURCE_OPTIONS } from "./options.ts";

/** `rdma` takes all of its flags with every command. */
const FLAGS: readonly OptionSpec[] = [
  JSON_OUTPUT,
  PRETTY,
  { name: "details", short: "d", help: "Show more; twice, also the driver's own fields and QPs" },
  { name: "raw", short: "r", help: "Show the hardware context of each QP, CQ, MR or SRQ" },
  { name: "oneline", short: "o", help: "Keep each row on one line, with \\ for its line breaks" },
  { name: "force", short: "f", help: "With -b: go on after a command fails" },
];
const OPTIONS = [...FLAGS, ...SOURCE_OPTIONS];

const LINK_FORMS = "A LINK is DEV/PORT, or DEV for all of its ports.";
const FILTER_VALUES = "VALUES is a list of names in either case, or of numbers and ranges: rc,ud or 1,18-20.";

const DEV: CommandSpec = {
  name: "dev",
  abbreviates: true,
  summary: "Devices: list, rename, move, add and delete them",
  usage: [
    "dev [show [DEV]]",
    "dev set DEV name NAME",
    "dev set DEV netns NAMESPACE|PID",
    "dev set DEV adaptive-moderation on|off",
    "dev add NAME type smi parent DEV",
    "dev delete DEV",
  ],
  description: [
    "-d adds the capabilities. add and delete are for sub-devices, which give a port a subnet management interface. " +
    "A device moves to another network namespace only in exclusive mode (see system). Changes need CAP_NET_ADMIN.",
  ],
  options: OPTIONS,
  examples: [
    { command: "-d dev show mlx5_0", does: "Show one device with its capabilities" },
    { command: "dev set mlx5_0 name storage0", does: "Rename it" },
  ],
  load: () => import("../dev.ts"),
};

const LINK: CommandSpec = {
  name: "link",
  abbreviates: true,
  summary: "Ports and their state; add and delete software links",
  usage: ["link [show [LINK]]", "link add NAME type rxe|siw netdev NETDEV", "link delete DEV"],
  description: [`${LINK_FORMS} -d adds the capabilities of InfiniBand ports. Changes need CAP_NET_ADMIN.`],
  options: OPTIONS,
  examples: [
    { command: "link", does: "See which ports are up" },
    { command: "link add rxe0 type rxe netdev eth0", does: "Make a Soft-RoCE device on eth0" },
    { command: "link --from incident.pcapng --at +90s", does: "See the ports as they were 90 s into a recording" },
  ],
  load: () => import("../link.ts"),
};

const RESOURCE: CommandSpec = {
  name: "resource",
  abbreviates: true,
  summary: "QPs, connections, CQs, MRs and the rest, with their owners",
  usage: [
    "resource [show [DEV]]",
    "resource show qp [link LINK] [lqpn|rqpn|type|state|path-mig-state|sq-psn|rq-psn|pdn|pid VALUES]…",
    "resource show cm_id [link LINK] [cm-idn|lqpn|qp-type|state|ps|src-addr|src-port|dst-addr|dst-port|pid VALUES]…",
    "resource show cq [dev DEV] [cqn|users|poll-ctx|ctxn|pid VALUES]…",
    "resource show mr [dev DEV] [mrn|rkey|lkey|mrlen|pdn|pid VALUES]…",
    "resource show pd [dev DEV] [pdn|users|ctxn|pid VALUES]…",
    "resource show ctx [dev DEV] [ctxn|pid VALUES]…",
    "resource show srq [dev DEV] [srqn|type|lqpn|pdn|cqn|pid VALUES]…",
    "resource show frmr_pools [dev DEV] [ats|access_flags|vendor_key|num_dma_blocks|queue|in_use|max_in_use|pinned VALUES]…",
    "resource set frmr_pools dev DEV aging SECONDS",
    "resource set frmr_pools dev DEV pinned KEY COUNT",
  ],
  description: [
    "Without a kind of resource it counts each kind, with the device's limit where the kernel gives one.",
    `${LINK_FORMS} DEV/- is for what has no port yet. ${FILTER_VALUES} A row must match every filter.`,
    "A pool's KEY is VENDOR_KEY:NUM_DMA_BLOCKS:ACCESS_FLAGS:ATS in hexadecimal. -r and set need CAP_NET_ADMIN.",
    `--fields says what each raw context means, and lists its fields that are not zero; with -d, all. ${CONTEXT_CAVEAT}`,
  ],
  options: [
    ...OPTIONS,
    { name: "fields", help: "With -r: decode each context into named fields" },
    { name: "diff", help: "With -r: show the fields that change between two moments" },
    { name: "interval", value: "SECONDS", help: "With --diff: the time between the two readings (default: 1)" },
    { ...SINCE, help: "With --diff and --from: the first of the two moments (default: the start)" },
    CONTEXT_DRIVER,
  ],
  examples: [
    { command: "resource show qp state err", does: "Find the QPs that have failed" },
    { command: "-j resource show mr pid 4242", does: "List the memory that a process has registered" },
    { command: "-dd resource show srq dev hns_0", does: "Add the driver's own fields" },
    { command: "-r resource show qp link mlx5_0/1 lqpn 178", does: "Dump the hardware context of one QP" },
    { command: "-r resource show qp pid 4242 --fields", does: "Decode the contexts of a process's QPs" },
    { command: "-r resource show qp link hns_0/1 lqpn 178 --diff", does: "See whether a QP's queues move" },
  ],
  load: () => import("../resource.ts"),
};

const SYSTEM: CommandSpec = {
  name: "system",
  abbreviates: true,
  summary: "The settings of the RDMA subsystem",
  usage: ["system [show]", "system set netns shared|exclusive", "system set privileged-qkey on|off"],
  description: [
    "In shared mode every network namespace sees every device; in exclusive mode a device belongs to one. " +
    "privileged-qkey lets any user set a controlled Q_Key. monitor says whether the kernel sends events.",
  ],
  options: OPTIONS,
  examples: [
    { command: "-j system", does: "Read the settings as JSON" },
    { command: "system set netns exclusive", does: "Prepare to hand devices to containers" },
  ],
  load: () => import("../system.ts"),
};

const STATISTIC: CommandSpec = {
  name: "statistic",
  abbreviates: true,
  summary: "The driver's counters for ports, MRs and groups of QPs",
  usage: [
    "statistic [show [link LINK]]",
    "statistic mr [dev DEV] [mrn VALUES]",
    "statistic qp [show [link LINK] [cntn|lqpn|pid|qp-type VALUES]…]",
    "statistic qp mode [link LINK]",
    "statistic qp set link LINK auto type|pid|type,pid on [optional-counters on|off]",
    "statistic qp set link LINK auto off",
    "statistic qp bind link LINK lqpn QP [cntn COUNTER]",
    "statistic qp unbind link LINK cntn COUNTER [lqpn QP]",
    "statistic mode [supported] [link LINK]",
    "statistic set link LINK optional-counters NAMES",
    "statistic unset link LINK optional-counters",
  ],
  description: [
    "mr shows the on-demand paging counters. qp shows the sets of counters that QPs are bound to, by hand or, in " +
    "auto mode, by type or owner as they are created. mode lists the optional counters that are on; set turns on " +
    "those named, and the others off. For rates and meanings, see the counters command.",
    `${LINK_FORMS} ${FILTER_VALUES}`,
  ],
  options: OPTIONS,
  examples: [
    { command: "statistic show link mlx5_0/1", does: "Read a port's counters" },
    { command: "statistic qp set link mlx5_0/1 auto pid on", does: "Count the new QPs of each process apart" },
    { command: "statistic mode supported", does: "List the counters that can be turned on" },
  ],
  load: () => import("../statistic.ts"),
};

const MONITOR: CommandSpec = {
  name: "monitor",
  abbreviates: true,
  summary: "Devices and netdevs as they come, go and are renamed",
  usage: ["monitor [--timestamp]"],
  description: [
    "Prints one line an event until Ctrl-C, or with -j one JSON object a line. It needs Linux 6.12 or later. " +
    "If the kernel drops events, it says so and reports what changed meanwhile, marked as inferred. " +
    "No event tells of a port going up or down: top and record watch for that.",
  ],
  options: [
    { name: "timestamp", help: "Give the time of each event" },
    ...OPTIONS,
    { ...SINCE, help: "With --from: only the events from this time on" },
  ],
  examples: [
    { command: "monitor --timestamp", does: "Watch this host" },
    { command: "-j monitor --from incident.pcapng", does: "List the events in a recording" },
  ],
  load: () => import("../monitor.ts"),
};

/** `system` comes before `statistic`, so that `s` means what it does in `rdma`. */
export const RDMA_COMMANDS: readonly CommandSpec[] = [DEV, LINK, RESOURCE, SYSTEM, STATISTIC, MONITOR];

/** Chosen by its option, and not by a word. */
export const BATCH: CommandSpec = {
  name: "-b",
  summary: "Run the commands of rdma that a file lists",
  usage: ["[-f] -b FILE"],
  description: [
    "One command a line, without options; those of the command line apply to all. # begins a comment, a backslash " +
    "continues a line, and - is standard input. It stops at the first failure unless -f is given, and exits 1 after any.",
  ],
  options: [{ name: "batch", short: "b", value: "FILE", help: "Run the commands in this file" }, ...OPTIONS],
  examples: [{ command: "-j -b questions.txt --from incident.pcapng", does: "Ask many things of one reading" }],
  load: () => import("../../rdma/batch.ts"),
};
