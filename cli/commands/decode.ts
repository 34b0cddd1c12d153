import type { MessageFilter, Totals } from "../../src/protocol/core/capture-decoder.ts";
import { Format } from "../../src/protocol/schema/abi.ts";
import { remarksAfter, writeMessages } from "../../src/ui/decode/messages.ts";
import { type Invocation, type Options, usageError } from "../command.ts";
import { openInput } from "../input.ts";
import { type Io, remark } from "../io.ts";
import { withProgress } from "../progress.ts";

const CAPTURE_OPTIONS = ["summary", "command", "device", "qp", "since", "until"];

function formatOf(options: Options): number {
  if (options.has("tree") && (options.has("json") || options.has("summary"))) {
    throw usageError("--tree is a form of text output, and goes with neither -j nor --summary.");
  }
  return options.has("json") ? Format.Json : options.has("tree") ? Format.Tree : Format.Line;
}

async function filterOf(options: Options): Promise<MessageFilter | undefined> {
  if (!["command", "device", "packets", "qp", "since", "until"].some((name) => options.has(name))) return undefined;
  const listsPackets = options.has("packets") || options.has("qp");
  if (listsPackets && options.has("summary")) {
    throw usageError("--summary always counts every packet, and goes with neither --packets nor --qp.");
  }
  return (await import("../../src/capture/filter.ts")).parseFilter({
    listsPackets,
    qp: options.integer("qp", 0, 0xffffff),
    commands: options.list("command"),
    devices: options.list("device"),
    since: options.value("since"),
    until: options.value("until"),
  });
}

async function decodeHex(io: Io, options: Options, words: string[], format: number): Promise<Totals> {
  const misplaced = CAPTURE_OPTIONS.find((name) => options.has(name));
  if (misplaced) throw usageError(`--${misplaced} is for captures, and does not go with --hex.`);
  const [{ writeHexDump }, { readTextInput }, { existsSync }] = await Promise.all([
    import("../../src/ui/decode/hex.ts"),
    import("../text-input.ts"),
    import("node:fs"),
  ]);
  const files = { exists: existsSync, read: readTextInput.bind(undefined, io) };
  return await writeHexDump(words, files, format, (text) => io.stdout.write(text));
}

async function decodeFile(io: Io, options: Options, [path, ...others]: string[], format: number): Promise<Totals> {
  if (path === undefined || others.length > 0) {
    throw usageError("`decode` takes one FILE, or - for standard input. See `rdmamon decode --help`.");
  }
  const filter = await filterOf(options);
  const input = openInput(io, path);
  const write = (text: string | Uint8Array): void => io.stdout.write(text);
  if (options.has("summary")) {
    const { writeSummary } = await import("../../src/ui/decode/summary.ts");
    return await writeSummary(withProgress(io, path, input), filter, format === Format.Json, write);
  }
  // Messages on the same terminal show the progress themselves.
  return await writeMessages(io.stdout.isTerminal() ? input : withProgress(io, path, input), filter, format, write);
}

export async function run({ io, options, args, rest = [] }: Invocation): Promise<void> {
  const decode = options.has("hex") ? decodeHex : decodeFile;
  const totals = await decode(io, options, [...args, ...rest], formatOf(options));
  for (const text of await remarksAfter(totals)) remark(io, text);
}
