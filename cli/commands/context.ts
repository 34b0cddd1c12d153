import { diffContexts } from "../../src/analysis/contexts/diff.ts";
import { decodePasted, type ListedContext, splitInTwo } from "../../src/analysis/contexts/listed.ts";
import { hasCode } from "../../src/base/errors.ts";
import { parsePastedContexts, type PastedContext } from "../../src/capture/pasted-contexts.ts";
import { CONTEXT_KINDS } from "../../src/protocol/schema/contexts/types.ts";
import { type Invocation, usageError } from "../command.ts";
import { contextPrinter, finishContexts } from "../contexts.ts";
import type { Io } from "../io.ts";
import { readTextInput } from "../text-input.ts";

const MAX_BYTES = 64 * 1024 * 1024;
const TOO_LARGE =
  "The text is over 64 MiB. Dump fewer resources, or for a capture use `-r resource show --fields --from`.";

async function readPaste(io: Io, path: string): Promise<PastedContext[]> {
  const text = await readTextInput(io, path, MAX_BYTES, TOO_LARGE);
  try {
    return parsePastedContexts(text);
  } catch (error) {
    throw hasCode(error, "invalid") && path !== "-" ? usageError(`${path}: ${error.message}`) : error;
  }
}

export async function run(invocation: Invocation): Promise<number> {
  const { io, options, args, rest = [] } = invocation;
  const [word, ...paths] = [...args, ...rest];
  const kind = CONTEXT_KINDS.find((kind) => kind === word?.toLowerCase());
  if (!kind) throw usageError("Name the kind of context first: qp, cq, mr or srq, as in `rdmamon context qp FILE`.");
  if (paths.length === 0) throw usageError("Name the file that holds the dump, or - for standard input.");
  if (paths.length > (options.has("diff") ? 2 : 1)) throw usageError("`context` reads one file, or two with --diff.");
  if (paths[0] === "-" && paths[1] === "-") throw usageError("Name - once: one paste can hold both dumps.");
  const pastes: PastedContext[][] = [];
  for (const path of paths) pastes.push(await readPaste(io, path));
  const decode = (paste: PastedContext[]): ListedContext[] =>
    paste.map((pasted) => decodePasted(kind, pasted, options.value("driver")));
  const printer = contextPrinter(invocation);
  if (options.has("diff")) {
    const [before, after] = (pastes.length === 2 ? pastes : splitInTwo(pastes[0])).map(decode);
    for (const diff of diffContexts(before, after)) printer.addDiff(diff);
  } else {
    for (const pasted of pastes[0]) printer.addContext(decodePasted(kind, pasted, options.value("driver")));
  }
  return finishContexts(invocation, printer);
}
