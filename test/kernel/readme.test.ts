import * as assert from "uvu/assert";
import { startCli } from "../support/cli.ts";
import { codeBlocks, commandsIn, inCheckout } from "../support/markdown.ts";
import { hold, kernel, kernelSuite, output, samplesIn, softRoce, waitFor } from "./support/mod.ts";

const test = kernelSuite("the README", { skip: kernel !== "newest" && "one kernel is enough" });

/** What each command of its list must print before it is interrupted, or ends. */
const SHOWS = {
  top: /rxe0\/1 .* ACTIVE/,
  ps: /trainer/,
  counters: /Growth in/,
  resource: /state ERR .* comm trainer/,
  view: /http:\/\/127.0.0.1/,
  export: /Serving/,
};

test("its commands run in order, as they are written", async () => {
  await hold(softRoce(), "name trainer qps 1 rc err");
  const start = Deno.cwd();
  Deno.chdir(Deno.makeTempDirSync());
  Deno.writeTextFileSync("train.sh", "#!/bin/sh\n", { mode: 0o755 });
  try {
    const commands = codeBlocks("README.md", "sh").flatMap(({ code }) => commandsIn(code));
    assert.ok(commands.length > Object.keys(SHOWS).length);
    for (const args of commands) {
      const [name] = args, running = startCli(args), printed = () => running.stdout() + running.stderr();
      if (name in SHOWS) await waitFor(() => `${name}: ${printed()}`, () => SHOWS[name].test(printed()));
      if (name === "record") await waitFor("two samples", () => samplesIn("incident.pcapng") >= 2);
      if (name !== "check") running.interrupt();
      assert.is((await running.done).code, name === "check" ? 1 : 0, printed());
      if (name === "check") assert.match(printed(), "1 QP is in the error state");
    }
  } finally {
    Deno.chdir(start);
  }
});

test("the launcher runs through a link", () => {
  const link = `${Deno.makeTempDirSync()}/rdmamon`;
  Deno.symlinkSync(inCheckout("build/rdmamon"), link);
  assert.match(output([link, "link"]), "rxe0/1 state ACTIVE");
});

test.run();
