// Whether a thousand hosts can be compared on one machine.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { hostRecording } from "../analysis/compare/fleet.ts";
import { atMost, execute, peakMegabytes, race, RDMAMON } from "./measure.ts";

const CARDS = Array.from({ length: 8 }, (_, i) => `mlx5_${i}`);

/** Each file is what `check --write` saves of a host with eight cards: six samples. */
function writeFleet(folder, hosts) {
  mkdirSync(folder);
  for (let i = 0; i < hosts; i++) writeFileSync(`${folder}/gpu${i}.pcapng`, hostRecording(`gpu${i}`, { names: CARDS }));
  return [...RDMAMON, "compare", folder];
}

export async function run() {
  const folder = mkdtempSync(`${tmpdir()}/rdmamon-bench-`);
  try {
    const commands = [100, 1000].map((hosts) => writeFleet(`${folder}/${hosts}`, hosts));
    const [few, many] = await race(commands.map((command) => () => execute(command)), 1, 0);
    return [
      atMost("compare on a thousand hosts with eight cards each", many / 1000, "s", 30),
      atMost("its time, against a hundred hosts", many / few, "times", 10),
      atMost("its peak memory", peakMegabytes(commands[1]), "MB", 500),
    ];
  } finally {
    rmSync(folder, { recursive: true });
  }
}
