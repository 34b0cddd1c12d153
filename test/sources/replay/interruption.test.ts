import { suite } from "uvu";
import * as assert from "uvu/assert";
import { openCapture } from "../../../src/sources/replay/replay.ts";
import { cli, startCli } from "../../support/cli.ts";
import { ACTIVE_PORT } from "../../support/sysfs-tree.ts";
import { recording } from "./recordings.ts";
import { capture } from "./script.ts";

const test = suite("replay of what is long or large");

test("a replay that never waits for input still lets a timer, or a signal, stop it", async () => {
  let files = 0;
  function* almostEndless() {
    while (files++ < 200_000) yield recording("a", [files]);
  }
  const replay = await openCapture(almostEndless(), { position: "start" });
  assert.is(await replay.advance(Infinity, AbortSignal.timeout(1)), false);
  assert.ok(files < 200_000);
  assert.match(replay.gaps()[0], "the replay was interrupted");
});

for (const args of [["check"], ["counters", "--interval", "1"], ["monitor"], ["ps", "--interval", "1"]]) {
  test(`Ctrl-C ends ${args[0]} on a silent pipe, and not as a success`, async () => {
    async function* stdin() {
      yield recording("a", [0, 1, 2]);
      run.interrupt();
      await new Promise(() => {});
    }
    const run = startCli([...args, "--from", "-"], { stdin: stdin() });
    const { code, stdout, stderr } = await run.done;
    assert.is(code, args[0] === "check" ? 3 : 1);
    assert.not.match(stdout, "OK");
    if (args[0] !== "ps") assert.match(stderr, "interrupted");
  });
}

test("a recording with 130,000 counters does not overflow the stack", async () => {
  const sample = (value) => {
    const counters = Array.from({ length: 130_000 }, (_, i) => [`ports/1/hw_counters/c${i}_err`, `${value}`]);
    return [
      { sysfs_devices: ["big"] },
      { sysfs: { device: "big", part: "info", files: ACTIVE_PORT } },
      { sysfs: { device: "big", part: "counters", files: Object.fromEntries(counters) } },
      { sample: 0 },
    ];
  };
  const stdin = capture({ host: { hostname: "a" } }, sample(0), 1, sample(5));
  for (const args of [["counters", "--all"], ["check"]]) {
    const { stdout, stderr } = await cli([...args, "--from", "-"], { stdin });
    assert.not.match(stderr, "Unexpected", args[0]);
    assert.ok(stdout.length > 0, args[0]);
  }
});

test.run();
