import { parseTarget } from "../../src/analysis/counters/select.ts";
import { readDevices } from "../../src/analysis/info/read.ts";
import { printable } from "../../src/base/text/escape.ts";
import { toJson } from "../../src/base/text/json.ts";
import { infoAsText } from "../../src/ui/info/text.ts";
import { type Invocation, usageError } from "../command.ts";
import { remark } from "../io.ts";
import { withSource } from "../source.ts";

export function run(invocation: Invocation): Promise<void> {
  const { io, options, args, rest = [] } = invocation;
  const [word, ...others] = [...args, ...rest];
  if (others.length > 0) throw usageError("`info` takes one DEV or DEV/PORT. See `rdmamon info --help`.");
  const choice = { ...word === undefined ? {} : parseTarget(word), excluded: options.list("exclude") };
  return withSource(invocation, "end", async (source) => {
    const devices = await readDevices(source, choice);
    const indent = options.has("pretty") ? 2 : 0;
    io.stdout.write(options.has("json") ? `${toJson(devices, indent)}\n` : devices.map(infoAsText).join("\n"));
    for (const { device, errors } of devices) {
      for (const error of errors) remark(io, printable(`${device}: ${error}`));
    }
  });
}
