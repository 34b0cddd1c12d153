import { readCapture } from "../../src/capture/read.ts";
import { CaptureDecoder, type MessageFilter, type Totals } from "../../src/protocol/core/capture-decoder.ts";
import { Format } from "../../src/protocol/schema/abi.ts";
import { type Invocation, type Options, usageError } from "../command.ts";
import { openInput } from "../input.ts";
import { type Io, remark } from "../io.ts";
import { withProgress } from "../progress.ts";

function formatOf(options: Options): number {
  if (options.has("tree") && (options.has("json") || options.has("summary"))) {
    throw usageError("--tree is a form of text output, and goes with neither -j nor --summary.");
  }
  return options.has("json") ? Format.Json : options.has("tree") ? Format.Tree : Format.Line;
}

async function filterOf(options: Options): Promise<MessageFilter | undefined> {
  if (!["command", "device", "since", "until"].some((name) => options.has(name))) return undefined;
  return (await import("../../src/capture/filter.ts")).parseFilter({
    commands: options.list("command"),
    devices: options.list("device"),
    since: options.value("since"),
    until: options.value("until"),
  });
}

async function remarkOn(io: Io, totals: Totals): Promise<void> {
  const holdsRdma = totals.mads.count > 0 || totals.families.some(({ id }) => id === 20);
  if (holdsRdma && totals.shown > 0 && totals.malformed === 0 && totals.mads.unanswered === 0) return;
  for (const text of (await import("../../src/capture/remarks.ts")).remarksOn(totals)) remark(io, text);
}

export async function run({ io, options, args, rest = [] }: Invocation): Promise<void> {
  const format = formatOf(options), [path, ...others] = [...args, ...rest];
  if (options.has("hex")) {
    const { decodeHex } = await import("./decode-hex.ts");
    return remarkOn(io, await decodeHex(io, options, [...args, ...rest], format));
  }
  if (path === undefined || others.length > 0) {
    throw usageError("`decode` takes one FILE, or - for standard input. See `rdmamon decode --help`.");
  }
  const filter = await filterOf(options);
  const input = openInput(io, path);
  // Messages on the same terminal show the progress themselves.
  const chunks = options.has("summary") || !io.stdout.isTerminal() ? withProgress(io, path, input) : input;
  if (options.has("summary")) {
    const { printSummary } = await import("./decode-summary.ts");
    return remarkOn(io, await printSummary(io, chunks, filter, format === Format.Json));
  }
  const decoder = new CaptureDecoder(format, 0, filter);
  for await (const text of readCapture(chunks, decoder, () => decoder.output())) io.stdout.write(text);
  await remarkOn(io, decoder.totals());
}
