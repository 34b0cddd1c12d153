import { samplePorts } from "../../src/analysis/counters/sample.ts";
import { deviceFilter, noSuchDevice, parseTarget } from "../../src/analysis/counters/select.ts";
import { RdmamonError } from "../../src/base/errors.ts";
import { readInfo } from "../../src/analysis/info/read.ts";
import { infoAsText } from "../../src/ui/info/text.ts";
import { printable } from "../../src/base/text/escape.ts";
import { toJson } from "../../src/base/text/json.ts";
import { type Invocation, usageError } from "../command.ts";
import { remark } from "../io.ts";
import { withSource } from "../source.ts";

export function run(invocation: Invocation): Promise<void> {
  const { io, options, args, rest = [] } = invocation, [word, ...others] = [...args, ...rest];
  if (others.length > 0) throw usageError("`info` takes one DEV or DEV/PORT. See `rdmamon info --help`.");
  const { device, port } = word === undefined ? {} : parseTarget(word);
  return withSource(invocation, "end", async (source) => {
    const wants = deviceFilter(device === undefined ? [] : [device], options.list("exclude"));
    const { devices: samples } = await samplePorts(source, { wants, withoutCounters: true });
    if (samples.length === 0) throw await noSuchDevice(source, device);
    const devices = [];
    for (const sample of samples) {
      const ports = sample.ports.filter((each) => port === undefined || each.port === port);
      if (port !== undefined && ports.length === 0) {
        throw new RdmamonError("not_found", `${sample.name} has no port ${port}. See \`rdmamon info\`.`);
      }
      devices.push(await readInfo(source, { ...sample, ports }));
    }
    io.stdout.write(
      options.has("json") ? `${toJson(devices, options.has("pretty") ? 2 : 0)}\n` : devices.map(infoAsText).join("\n"),
    );
    for (const { device, errors } of devices) for (const error of errors) remark(io, printable(`${device}: ${error}`));
  });
}
