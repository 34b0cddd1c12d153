import { ReplayInterrupted } from "../../src/sources/replay/interruption.ts";
import type { Source } from "../../src/sources/source.ts";
import { parseKeys } from "../../src/ui/top/keys.ts";
import { TopModel } from "../../src/ui/top/monitor.ts";
import { InteractiveTop, printFrames, type TopOptions } from "../../src/ui/top/interactive.ts";
import { ASCII_BLOCKS, BLOCKS } from "../../src/ui/top/sparkline.ts";
import type { Invocation } from "../command.ts";
import type { Io } from "../io.ts";
import { withSource } from "../source.ts";
import { chosenDevices, pacing, refuseArguments } from "../watching.ts";

/** With no locale at all, as in many containers, the terminal most likely still speaks UTF-8. */
function marksFor(io: Io): string {
  const locale = io.env("LC_ALL") || io.env("LC_CTYPE") || io.env("LANG");
  return !locale || /utf-?8/i.test(locale) ? BLOCKS : ASCII_BLOCKS;
}

async function runOnTerminal(io: Io, source: Source, monitor: TopModel, options: TopOptions): Promise<void> {
  const { Terminal } = await import("../runtime/terminal.ts");
  const terminal = new Terminal(io.stdout);
  const session = new InteractiveTop(source, monitor, terminal, { ...options, withStyles: !io.env("NO_COLOR") });
  try {
    terminal.open({
      input: (text) => parseKeys(text).forEach((key) => key === "ctrl-z" ? terminal.suspend() : session.press(key)),
      redraw: () => session.redraw(),
      quit: () => session.quit(),
    });
    await session.run();
  } finally {
    terminal.close();
  }
}

export async function run(invocation: Invocation): Promise<void> {
  const { io, options } = invocation;
  const pace = pacing(options);
  refuseArguments("top", invocation);
  const isInteractive = io.stdout.isTerminal() && io.env("TERM") !== "dumb";
  await withSource(invocation, "start", async (source) => {
    const monitor = await TopModel.open(source, await chosenDevices(source, options));
    const settings = { ...pace, marks: marksFor(io), signal: io.interruption() };
    if (isInteractive) await runOnTerminal(io, source, monitor, settings);
    else await printFrames(source, monitor, settings, (text) => io.stdout.write(text));
  }).catch((error) => {
    // On a terminal a signal is one more way to quit, and leaves no partial answer behind.
    if (!(isInteractive && error instanceof ReplayInterrupted)) throw error;
  });
}
