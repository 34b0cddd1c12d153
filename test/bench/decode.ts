// `decode -j` as a whole process, against libmnl with fprintf, tshark and an empty Deno script.
import { rmSync, statSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { fixturePath } from "../support/fixtures.ts";
import { BENCH_FOLDER, repeatedCapture } from "./captures.ts";
import { atLeast, atMost, execute, peakMegabytes, race, RDMAMON } from "./measure.ts";

const decode = (path) => [...RDMAMON, "decode", "-j", path];
const job = (command) => () => execute(command);

function buildBaseline() {
  const program = `${BENCH_FOLDER}libmnl-decode`, sample = repeatedCapture(1);
  execute(["cc", "-O2", "-o", program, fileURLToPath(new URL("libmnl-decode.c", import.meta.url)), "-lmnl"]);
  if (!execute([program, sample], true).stdout.equals(execute(decode(sample), true).stdout)) {
    throw new Error("The libmnl program and `decode -j` print different bytes, so they cannot be compared.");
  }
  return program;
}

export async function run() {
  const capture = repeatedCapture(100), baseline = buildBaseline(), empty = `${BENCH_FOLDER}empty.ts`;
  const [ours, libmnl] = await race([decode(capture), [baseline, capture]].map(job), 9);
  const [tshark] = await race([job(["tshark", "-T", "ek", "-r", capture])], 1, 0);

  writeFileSync(empty, "");
  const startCommands = [decode(fixturePath("containers/qp.pcapng")), [...RDMAMON.slice(0, -1), empty]];
  const [small, nothing] = await race(startCommands.map(job), 41);

  const large = repeatedCapture(1000);
  const [atGigabyte] = await race([job(decode(large))], 3);
  const [memory, memoryAtGigabyte] = [capture, large].map((path) => peakMegabytes(decode(path)));
  rmSync(large);
  return [
    { what: "decode -j of 100 MB", value: statSync(capture).size / 1e3 / ours, unit: "MB/s" },
    atLeast("  speed against libmnl and fprintf", libmnl / ours, "×", 10),
    atLeast("  speed against tshark -T ek", tshark / ours, "×", 10),
    atMost("  peak memory", memory, "MB", 80),
    atMost("  peak memory at 1 GB", memoryAtGigabyte, "MB", 80),
    atMost("  time at 1 GB against 100 MB", atGigabyte / ours, "×", 10),
    atMost("decode of a small capture, time against an empty Deno script", small / nothing, "×", 2.5),
  ];
}
