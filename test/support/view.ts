import * as assert from "uvu/assert";
import { startCli } from "./cli.ts";

/** Runs `rdmamon view` in this process while `use` has its address, and checks that Ctrl-C ends it cleanly. */
export async function withView(args, options, use) {
  const running = startCli(["view", ...args], options);
  let hasEnded = false;
  running.done.then(() => hasEnded = true);
  while (!running.stdout() && !hasEnded) await new Promise((resolve) => setTimeout(resolve, 5));
  assert.not.ok(hasEnded, running.stderr());
  try {
    await use(new URL(running.stdout()));
  } finally {
    running.interrupt();
  }
  assert.is((await running.done).code, 0);
}
