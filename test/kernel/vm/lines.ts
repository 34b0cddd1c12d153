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

async function forEachLine(stream: ReadableStream<BufferSource>, onLine: (line: string) => void): Promise<void> {
  let rest = "";
  for await (const text of stream.pipeThrough(new TextDecoderStream())) {
    const lines = (rest + text).split("\n");
    rest = lines.pop()!;
    lines.forEach((line) => onLine(line));
  }
  if (rest) onLine(rest);
}
