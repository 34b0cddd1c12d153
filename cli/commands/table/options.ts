// Options that several commands share.
import type { OptionSpec } from "../../command.ts";

export const JSON_OUTPUT: OptionSpec = { name: "json", short: "j", help: "Print JSON" };
export const PRETTY: OptionSpec = { name: "pretty", short: "p", help: "Indent the JSON" };
export const OVERWRITE: OptionSpec = { name: "overwrite", help: "Replace an existing file" };
export const SYSFS: OptionSpec = {
  name: "sysfs",
  value: "DIR",
  help: "Read DIR/class/infiniband instead of /sys/class/infiniband",
};
export const SINCE: OptionSpec = {
  name: "since",
  value: "TIME",
  help: "With --from: where growth is measured from (default: the start)",
};

/** For every command that can read from this host or from a capture. */
export const SOURCE_OPTIONS: readonly OptionSpec[] = [
  { name: "from", value: "FILE", help: "Answer from a capture instead of the kernel. Repeat it, or name a folder" },
  { name: "host", value: "NAME", help: "With --from: which host, where the files hold several" },
  {
    name: "at",
    value: "TIME",
    help: "With --from: the state at this time, ISO 8601 or such as +12s (default: the end)",
  },
  { name: "write", value: "FILE", help: "Also save what this command exchanged, as pcapng" },
  OVERWRITE,
];
