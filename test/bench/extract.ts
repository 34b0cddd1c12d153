// Whether the time of `extract` and `context` grows with their input, and their memory less. The values are made up.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { mlx5Qp, rdmaJson } from "../support/contexts.ts";
import { recordBusyNode } from "./busy-node.ts";
import { atMost, growthOf, RDMAMON } from "./measure.ts";

export async function run() {
  const folder = mkdtempSync(`${tmpdir()}/rdmamon-bench-`);
  try {
    const recordings = [180, 1800].map((seconds) => {
      recordBusyNode(`${folder}/${seconds}.pcapng`, seconds);
      return [...RDMAMON, "extract", `${folder}/${seconds}.pcapng`, "-"];
    });
    const pastes = [1000, 10_000].map((count) => {
      writeFileSync(
        `${folder}/${count}.json`,
        rdmaJson("mlx5_0", ...Array.from({ length: count }, (_, i) => mlx5Qp(i + 2))),
      );
      return [...RDMAMON, "context", "qp", `${folder}/${count}.json`];
    });
    const figures = [];
    for (
      const [what, commands, mostMemory] of [
        ["extract of half an hour of nine ports", recordings, 2],
        ["extract --redact of the same", recordings.map((command) => [...command, "--redact"]), 2],
        ["context of 10,000 QPs", pastes, 10],
      ]
    ) {
      const { seconds, time, memory } = await growthOf(commands);
      figures.push(
        { what, value: seconds, unit: "s" },
        atMost("  its time, against a tenth", time, "times", 10),
        atMost("  its peak memory, against a tenth", memory, "times", mostMemory),
      );
    }
    return figures;
  } finally {
    rmSync(folder, { recursive: true });
  }
}
