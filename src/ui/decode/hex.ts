// The output of `decode --hex`.
import { RdmamonError } from "../../base/errors.ts";
import { identify } from "../../capture/hex/identify.ts";
import { parseHex } from "../../capture/hex/parse.ts";
import type { Totals } from "../../protocol/core/capture-decoder.ts";
import { LooseDecoder } from "../../protocol/core/loose-decoder.ts";

const MAX_DUMP_BYTES = 8 * 1024 * 1024;

/** How to reach the file that the arguments may name. `-` is standard input. */
export interface DumpFiles {
  exists(path: string): boolean;
  /** Fails with the message `tooLarge` on a file of more than `maxBytes`. */
  read(path: string, maxBytes: number, tooLarge: string): Promise<string>;
}

/** A lone word is a path, unless no file has that name and it could be a dump. */
function isPath(word: string, files: DumpFiles): boolean {
  return word === "-" || files.exists(word) || !/^(0x)?[\da-f]{8}|[\s,:\\]/i.test(word);
}

async function dumpText(words: readonly string[], files: DumpFiles): Promise<string> {
  const [first = "-"] = words;
  if (words.length > 1 || !isPath(first, files)) return words.join(" ");
  const text = await files.read(first, MAX_DUMP_BYTES, "The hex dump is over 8 MiB. For a capture, leave out --hex.");
  if (text.includes("\0")) {
    throw new RdmamonError("invalid", "The input is binary, not a hex dump. For a capture, leave out --hex.");
  }
  return text;
}

/** Decodes the dump that `words` spell out or name, in one of the core's text formats. */
export async function writeHexDump(
  words: readonly string[],
  files: DumpFiles,
  format: number,
  write: (text: Uint8Array) => void,
): Promise<Totals> {
  const dumps = parseHex(await dumpText(words, files));
  const decoder = new LooseDecoder(format);
  for (const dump of dumps) write(decoder.render(identify(dump)));
  return decoder.totals();
}
