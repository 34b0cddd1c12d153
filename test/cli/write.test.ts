import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { withFolder } from "../sources/replay/recordings.ts";
import { cli } from "../support/cli.ts";
import { fixturePath } from "../support/fixtures.ts";

test("--write compresses a file that is named .gz, and it replays", () =>
  withFolder({}, async (folder) => {
    const path = `${folder}/info.pcapng.gz`;
    const live = await cli(["info", "--sysfs", fixturePath("sysfs/rxe-linux-7.3"), "--write", path]);
    assert.is(live.code, 0, live.stderr);
    assert.is((await cli(["info", "--from", "-"], { stdin: gunzipSync(readFileSync(path)) })).stdout, live.stdout);
  }));

test.run();
