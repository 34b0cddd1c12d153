// A late minute of a week of nine busy ports, in compressed files of an hour each. The values are made up.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { gzipSync } from "node:zlib";
import { ignoringVerdict, recordBusyNode } from "./busy-node.ts";
import { atMost, execute, race, RDMAMON } from "./measure.ts";

const HOURS = 7 * 24;
/** Only the last hour is whole. The others are cut to this, of which a week still takes many times 3 s to replay. */
const SECONDS_OF_EARLIER_FILES = 120;
const ENHANCED_PACKET = 6;

function later(recording, hours) {
  const bytes = Uint8Array.from(recording), view = new DataView(bytes.buffer);
  for (let at = 0; at < bytes.length; at += view.getUint32(at + 4, true)) {
    if (view.getUint32(at, true) !== ENHANCED_PACKET) continue;
    const microseconds = view.getUint32(at + 12, true) * 2 ** 32 + view.getUint32(at + 16, true) + hours * 3600e6;
    view.setUint32(at + 12, Math.floor(microseconds / 2 ** 32), true);
    view.setUint32(at + 16, microseconds % 2 ** 32, true);
  }
  return bytes;
}

function writeWeek(folder, scratch) {
  const [short, whole] = [SECONDS_OF_EARLIER_FILES, 3600].map((seconds) => {
    recordBusyNode(scratch, seconds);
    return readFileSync(scratch);
  });
  mkdirSync(folder);
  for (let age = 0; age < HOURS; age++) {
    const recording = later(age === 0 ? whole : short, HOURS - 1 - age);
    writeFileSync(`${folder}/node${age === 0 ? "" : `.${age}`}.pcapng.gz`, gzipSync(recording));
  }
}

export async function run() {
  const folder = mkdtempSync(`${tmpdir()}/rdmamon-bench-`);
  try {
    writeWeek(`${folder}/week`, `${folder}/scratch`);
    const minute = ["--from", `${folder}/week`, "--since", `+${HOURS * 60 - 2}m`, "--at", `+${HOURS * 60 - 1}m`];
    const names = ["check", "counters"];
    const jobs = names.map((name) => () => {
      const text = execute(ignoringVerdict([...RDMAMON, name, ...minute]), true).stdout.toString();
      if (!text.includes("60.0 s")) throw new Error(`${name} did not cover a minute: ${text.slice(0, 200)}`);
    });
    const times = await race(jobs, 3);
    return names.map((name, i) =>
      atMost(`${name} of a late minute of a week (${HOURS} files)`, times[i] / 1000, "s", 3)
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}
