import { existsSync, statSync } from "node:fs";
import { extract } from "../../src/analysis/extract/extract.ts";
import type { CaptureParts } from "../../src/sources/replay/replay.ts";
import { formatExtractReport } from "../../src/ui/extract/text.ts";
import { type Invocation, usageError } from "../command.ts";
import { partsAt } from "../replay.ts";
import { createCaptureFile } from "../runtime/capture-file.ts";

function refuseToReplaceInput(parts: CaptureParts, output: string): void {
  if (output === "-" || !existsSync(output)) return;
  const { dev, ino } = statSync(output);
  for (const { name, isStream } of [parts].flat()) {
    const input = isStream ? undefined : statSync(name);
    if (input?.dev === dev && input.ino === ino) throw usageError(`${output} is also the input. Choose another name.`);
  }
}

export async function run({ io, options, args, rest = [] }: Invocation): Promise<void> {
  const inputs = [...args, ...rest];
  const output = inputs.pop();
  if (output === undefined || inputs.length === 0) {
    throw usageError("`extract` needs a recording and a file to write: `rdmamon extract IN OUT`.");
  }
  const parts = await partsAt(io, inputs, true);
  refuseToReplaceInput(parts, output);
  // The file is made only once there is something to put in it, so that a mistyped option leaves none behind.
  let file: ReturnType<typeof createCaptureFile> | undefined;
  const write = (blocks: Uint8Array): void => {
    file ??= createCaptureFile(io, output, options.has("overwrite"));
    file.write(blocks);
  };
  const report = await extract(parts, write, {
    since: options.value("since"),
    at: options.value("at"),
    host: options.value("host"),
    devices: options.list("device"),
    redact: options.has("redact"),
  }).finally(() => file?.close());
  if (output === "-") io.stderr.write(formatExtractReport(report, "standard output"));
  else io.stdout.write(formatExtractReport(report, output));
  if (report.damage) throw report.damage;
}
