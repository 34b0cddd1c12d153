import { existsSync } from "node:fs";
import type { Totals } from "../../src/protocol/core/capture-decoder.ts";
import { LooseDecoder } from "../../src/protocol/core/loose-decoder.ts";
import { identify } from "../../src/capture/hex/identify.ts";
import { parseHex } from "../../src/capture/hex/parse.ts";
import { type Options, usageError } from "../command.ts";
import type { Io } from "../io.ts";
import { readTextInput } from "../text-input.ts";

const LARGEST_TEXT = 8 * 1024 * 1024;
const CAPTURE_OPTIONS = ["summary", "command", "device", "since", "until"];

async function readText(io: Io, path: string): Promise<string> {
  const tooLarge = "The hex dump is over 8 MiB. For a capture, leave out --hex.";
  const text = await readTextInput(io, path, LARGEST_TEXT, tooLarge);
  if (text.includes("\0")) throw usageError("The input is binary, not a hex dump. For a capture, leave out --hex.");
  return text;
}

/** One word is a file, unless there is none of that name and it could be a dump. */
function isPath(word: string): boolean {
  return word === "-" || existsSync(word) || !/^(0x)?[\da-f]{8}|[\s,:\\]/i.test(word);
}

export async function decodeHex(io: Io, options: Options, words: string[], format: number): Promise<Totals> {
  const misplaced = CAPTURE_OPTIONS.find((name) => options.has(name));
  if (misplaced) throw usageError(`--${misplaced} is for captures, and does not go with --hex.`);
  const [first = "-"] = words;
  const text = words.length <= 1 && isPath(first) ? await readText(io, first) : words.join(" ");
  const decoder = new LooseDecoder(format);
  for (const dump of parseHex(text)) io.stdout.write(decoder.render(identify(dump)));
  return decoder.totals();
}
