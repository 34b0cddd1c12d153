import { test } from "uvu";
import * as assert from "uvu/assert";
import { capture, devices } from "../../sources/replay/script.ts";
import { cli } from "../../support/cli.ts";

test("a capture that a recording follows gives an extract of one host", async () => {
  const stdin = capture(devices("rxe0"), 1, { host: { hostname: "node07" } }, devices("rxe1"), { sample: 0 });
  const { bytes } = await cli(["extract", "-", "-"], { stdin });
  const { stdout, stderr } = await cli(["dev", "--from", "-"], { stdin: bytes });
  assert.equal([stdout.includes("rxe1"), stderr], [true, ""]);
});

test.run();
