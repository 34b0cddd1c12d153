import { setTimeout } from "node:timers/promises";

export type LineHandler = (line: string, stream: "stdout" | "stderr") => void;

/** Hands over each line that `child` prints, and returns its exit code. */
export async function relayLines(child: Deno.ChildProcess, onLine: LineHandler): Promise<number> {
  const [{ code }] = await Promise.all([
    child.status,
    forEachLine(child.stdout, (line) => onLine(line, "stdout")),
    forEachLine(child.stderr, (line) => onLine(line, "stderr")),
  ]);
  return code;
}

/** Creates `path` and hands over each line that is added to it, until `writerEnded` and the last one is read. */
export async function followFile(path: string, writerEnded: Promise<unknown>, onLine: (line: string) => void) {
  using file = Deno.openSync(path, { create: true, read: true, write: true });
  let hasEnded = false;
  writerEnded.then(() => hasEnded = true);
  async function* chunks() {
    const buffer = new Uint8Array(1 << 16);
    for (;;) {
      const isLastRead = hasEnded;
      const length = await file.read(buffer);
      if (length) yield buffer.slice(0, length);
      else if (isLastRead) return;
      else await setTimeout(50);
    }
  }
  await forEachLine(ReadableStream.from(chunks()), onLine);
}

async function forEachLine(stream: ReadableStream<BufferSource>, onLine: (line: string) => void): Promise<void> {
  let rest = "";
  for await (const text of stream.pipeThrough(new TextDecoderStream())) {
    const lines = (rest + text).split("\n");
    rest = lines.pop()!;
    lines.forEach((line) => onLine(line));
  }
  if (rest) onLine(rest);
}
