// Batch files: one command a line, as editors and shells save them.
import { type Chunks, peek } from "../../capture/chunks.ts";
import { RdmamonError } from "../../base/errors.ts";
import { savedTextDecoder } from "../../base/text/saved.ts";

export interface BatchLine {
  /** Counted from 1; of a continued line, the first. */
  number: number;
  /** Throws `invalid` for a quote that is not closed. */
  words(): string[];
}

const MAX_LINE_LENGTH = 1 << 16;

function requireText(line: string, number: number): void {
  if (line.length <= MAX_LINE_LENGTH && !line.includes("\0")) return;
  throw new RdmamonError(
    "invalid",
    `Line ${number} of the batch file is not text, or is far too long. Check the file.`,
  );
}

/** Yields each line as soon as it is complete, so that another program can feed commands one by one. */
async function* linesOf(chunks: Chunks, decoder: TextDecoder): AsyncGenerator<string> {
  let unfinished = "", afterReturn = false;
  for await (const chunk of chunks) {
    const text = decoder.decode(chunk, { stream: true });
    const lines = (unfinished + (afterReturn ? text.replace(/^\n/, "") : text)).split(/\r\n?|\n/);
    if (text) afterReturn = text.endsWith("\r");
    unfinished = lines.pop()!;
    yield* lines;
    // Stop at an overlong line, which the caller then refuses.
    if (unfinished.length > MAX_LINE_LENGTH) break;
  }
  unfinished += decoder.decode();
  if (unfinished) yield unfinished;
}

/** A comment, a quoted word, a bare word, or the start of a quote that never ends. */
const TOKEN = /#.*|"[^"]*"|'[^']*'|[^\s#"'][^\s#]*|["']/gs;

function tokensOf(line: string): string[] {
  return (line.match(TOKEN) ?? []).filter((token) => !token.startsWith("#"));
}

function unquote(token: string): string {
  if (!/^["']/.test(token)) return token;
  if (token.length === 1) throw new RdmamonError("invalid", `The quote ${token} is not closed.`);
  return token.slice(1, -1);
}

async function* commandsOf(lines: AsyncIterable<string>): AsyncGenerator<BatchLine> {
  let number = 0, first = 0, tokens: string[] = [];
  for await (const line of lines) {
    requireText(line, ++number);
    if (tokens.length === 0) first = number;
    const command = tokens = [...tokens, ...tokensOf(line)];
    if (command.at(-1)?.endsWith("\\")) {
      tokens = [...command.slice(0, -1), command.at(-1)!.slice(0, -1)].filter(Boolean);
      requireText(tokens.join(" "), first);
    } else if (command.length) {
      tokens = [];
      yield { number: first, words: () => command.map(unquote) };
    }
  }
  if (tokens.length) {
    throw new RdmamonError("invalid", `Line ${first} of the batch file ends in a backslash, but nothing follows it.`);
  }
}

/** The commands, without blank lines and comments. A backslash at the end of a line continues it. */
export async function* readBatch(input: Chunks): AsyncGenerator<BatchLine> {
  const { head, chunks, close } = await peek(input, 2, () => false);
  try {
    yield* commandsOf(linesOf(chunks, savedTextDecoder(head)));
  } finally {
    await close();
  }
}
