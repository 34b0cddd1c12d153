import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { quoteForShell } from "../../src/base/text/escape.ts";
import { type Invocation, usageError } from "../command.ts";
import type { Io } from "../io.ts";
import { runCli } from "../run.ts";

/** By the shell variable that the tour keeps each in. */
const SAMPLES: Readonly<Record<string, string>> = {
  FILE: fileURLToPath(new URL("../../samples/incident.pcapng.gz", import.meta.url)),
  FAILURE: fileURLToPath(new URL("../../samples/moved-gid.pcapng.gz", import.meta.url)),
  WIRE: fileURLToPath(new URL("../../samples/dead-peer.pcap.gz", import.meta.url)),
  SWEEP: fileURLToPath(new URL("../../samples/fabric.pcapng.gz", import.meta.url)),
};

interface Stop {
  says: string;
  command: string;
  /** Only so many lines are shown, as if through `head`. */
  lines?: number;
}

const TOUR: readonly Stop[] = [
  { says: "Everything that iproute2's rdma shows, at any moment", command: "link --from $FILE --at +27s" },
  { says: "Which QPs have failed, and whose are they?", command: "resource show qp state ERR --from $FILE" },
  { says: "Who holds what? One process leaks QPs", command: "ps --from $FILE" },
  {
    says: "Throughput, and the errors that grew",
    command: "counters rxe0 --interval 2 --from $FILE --since +10s --at +18s",
  },
  { says: "Hot-plug events", command: "monitor --timestamp --from $FILE" },
  { says: "A verdict, with evidence and what to try next", command: "check --from $FILE", lines: 10 },
  { says: "On another host a job failed. Why?", command: "check --from $FAILURE", lines: 13 },
  { says: "The messages behind it all", command: "decode --tree --command MONITOR $FILE" },
  { says: "Which QP failed, and why? A tcpdump of Soft-RoCE, where a peer dies", command: "flows $WIRE" },
  { says: "Which cable is bad? A sweep of a simulated InfiniBand fabric", command: "fabric --from $SWEEP", lines: 20 },
];

async function visit(io: Io, { command, lines }: Stop): Promise<boolean> {
  const decoder = new TextDecoder();
  let text = "";
  const write = (data: string | Uint8Array): void => {
    text += typeof data === "string" ? data : decoder.decode(data, { stream: true });
  };
  const args = command.split(" ").map((word) => word.startsWith("$") ? SAMPLES[word.slice(1)] : word);
  await runCli(args, { ...io, stdout: { write, isTerminal: () => false } });
  io.stdout.write(text.split(/(?<=\n)/).slice(0, lines).join(""));
  return text !== "";
}

export async function run({ io, args }: Invocation): Promise<number> {
  if (args.length > 0) throw usageError("`demo` takes no arguments.");
  const isStyled = io.stdout.isTerminal() && !io.env("NO_COLOR");
  const typed = (line: string): string => isStyled ? `\x1b[1m$ ${line}\x1b[0m\n` : `$ ${line}\n`;
  const assignments = Object.entries(SAMPLES).map(([name, path]) => {
    const nearby = relative(".", path);
    return typed(`${name}=${quoteForShell(nearby.startsWith("..") ? path : nearby)}`);
  });
  io.stdout.write(
    "# A tour of 40 seconds that `rdmamon record` took of two Soft-RoCE links, with a staged incident.\n" +
      "# Without --from, the same commands read this host.\n" +
      assignments.join(""),
  );
  for (const stop of TOUR) {
    const head = stop.lines ? ` | head -n ${stop.lines}` : "";
    io.stdout.write(`\n# ${stop.says}\n${typed(`rdmamon ${stop.command.replace(/\$\w+/, '"$&"')}${head}`)}`);
    if (!await visit(io, stop)) return 1;
  }
  io.stdout.write('\n# Next: `rdmamon top --from "$FILE"` plays it, `rdmamon view "$FILE"` serves it to a browser,\n');
  io.stdout.write("# and `rdmamon --help` lists every command.\n");
  return 0;
}
