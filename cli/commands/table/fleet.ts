import type { CommandSpec } from "../../command.ts";
import { JSON_OUTPUT, OVERWRITE, PRETTY } from "./options.ts";

const COMPARE: CommandSpec = {
  name: "compare",
  readsFiles: true,
  summary: "Name the hosts that are unlike the others",
  usage: ["compare FILE… [--since TIME] [--at TIME]"],
  description: [
    "Takes the recordings or the `check --write` files of many hosts, or a folder of them. It compares their " +
    "kernels, devices, firmware, PCIe links, rates, MTUs, GID indexes, PFC and error growth, and puts what `check` " +
    "finds on each on one time line, so that the first host to fail comes first.",
    "The exit code is 0 for OK, 1 for a warning, 2 for critical and 3 for unknown.",
  ],
  options: [
    { name: "since", value: "TIME", help: "From this time on. An offset such as +12s counts from each host's start" },
    { name: "at", value: "TIME", help: "Up to this time, and with the settings of this time (default: the end)" },
    { name: "device", value: "NAMES", help: "Only these devices, separated by commas; * matches anything" },
    { name: "exclude", value: "NAMES", help: "Read nothing of these devices" },
    JSON_OUTPUT,
    PRETTY,
  ],
  examples: [
    { command: "compare fleet/", does: "Find the odd hosts among all in a folder" },
    { command: "compare gpu17.pcapng gpu18.pcapng", does: "Show how two hosts differ" },
  ],
  failureCode: 3,
  load: () => import("../compare.ts"),
};

const EXTRACT: CommandSpec = {
  name: "extract",
  readsFiles: true,
  summary: "Cut a part out of a recording, and redact it on request",
  usage: ["extract FILE… FILE [--since TIME] [--at TIME] [--device NAMES] [--redact]"],
  description: [
    "Reads a recording, or the files or the folder of a rotation, and writes the last FILE. That stands alone: it " +
    "begins with the state at --since, and gives the same answers as the original does with the same options.",
    "--redact makes it fit for a vendor's ticket. Names, addresses and GUIDs get consistent stand-ins, and keys, raw " +
    "contexts and all that is not known to be harmless are dropped. It lists what it did.",
  ],
  options: [
    { name: "since", value: "TIME", help: "From this time on, ISO 8601 or such as +12s (default: the start)" },
    { name: "at", value: "TIME", help: "Up to this time (default: the end)" },
    { name: "device", value: "NAMES", help: "Only these devices, separated by commas; * matches anything" },
    { name: "host", value: "NAME", help: "Which host, where the files hold several" },
    { name: "redact", help: "Keep only what is known to be harmless, with stand-ins for names and addresses" },
    OVERWRITE,
  ],
  examples: [
    { command: "extract node.pcapng minute.pcapng --since +10m --at +11m", does: "Cut out one minute" },
    { command: "extract /var/lib/rdmamon ticket.pcapng --device mlx5_5 --redact", does: "Make a file for a vendor" },
  ],
  load: () => import("../extract.ts"),
};

export const FLEET_COMMANDS: readonly CommandSpec[] = [COMPARE, EXTRACT];
