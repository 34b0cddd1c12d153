// Start-up from the release's archive, which has no cache, against an empty Deno script. It needs `npm run release`.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unpacked } from "../release/support.ts";
import { fixturePath } from "../support/fixtures.ts";
import { BENCH_FOLDER } from "./captures.ts";
import { atMost, execute, race } from "./measure.ts";

export async function run() {
  const empty = join(BENCH_FOLDER, "empty.ts");
  mkdirSync(BENCH_FOLDER, { recursive: true });
  writeFileSync(empty, "");
  const commands = [
    [join(unpacked(), "bin/rdmamon"), "decode", "-j", fixturePath("containers/qp.pcapng")],
    [join(unpacked(), "lib/rdmamon/deno"), "run", "-A", empty],
  ];
  const [small, nothing] = await race(commands.map((command) => () => execute(command)), 101);
  return [atMost("decode of a small capture, time against an empty Deno script", small / nothing, "×", 1.7)];
}
