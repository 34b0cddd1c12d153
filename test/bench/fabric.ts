// `fabric` as a whole process on ibsim, against ibqueryerrors, and how it grows with the fabric.
import { readFileSync } from "node:fs";
import { Simulator } from "../kernel/host/support/ibsim.ts";
import { fatTree } from "../support/cabling.ts";
import { atMost, race, RDMAMON } from "./measure.ts";

const TICKS_PER_SECOND = 100;

/** The simulator's own CPU milliseconds so far. */
function simulatorTime({ pid }) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(" ");
  return (Number(fields[13]) + Number(fields[14])) * 1000 / TICKS_PER_SECOND;
}

function succeed(simulator, ...argv) {
  const { code, stderr } = simulator.run("sh", "-c", 'exec "$@" >/dev/null', "sh", ...argv);
  if (code !== 0) throw new Error(`${argv.join(" ")} exited with ${code}: ${stderr}`);
  return stderr;
}

async function measure(cabling, rounds) {
  const simulator = await Simulator.start(cabling);
  try {
    simulator.configure();
    // Without --skip-sl it would ask a subnet manager for paths, and none is running.
    const commands = [[...RDMAMON, "fabric"], [...RDMAMON, "fabric", "-j"], ["ibqueryerrors", "--skip-sl"]];
    const [text, json, theirs] = await race(commands.map((argv) => () => succeed(simulator, ...argv)), rounds);
    const before = simulatorTime(simulator);
    const kilobytes = succeed(simulator, "time", "-f", "%M", ...commands[1]).trim().split("\n").at(-1);
    const simulated = simulatorTime(simulator) - before;
    return { text, json, theirs, simulated, megabytes: kilobytes * 1024 / 1e6, links: cabling.cables.length };
  } finally {
    await simulator.stop();
  }
}

export async function run() {
  const small = await measure(fatTree({ leaves: 128, spines: 32, hosts: 32 }), 5);
  const large = await measure(fatTree({ pods: 5, leaves: 125, spines: 16, cores: 16, hosts: 32, parallel: 2 }), 1);
  return [
    { what: "fabric of 4,096 hosts", value: small.text, unit: "ms" },
    atMost("  time against ibqueryerrors", small.text / small.theirs, "×", 1),
    { what: "  the same with -j", value: small.json / small.theirs, unit: "×" },
    { what: "  the simulator's own CPU time", value: small.simulated / small.theirs, unit: "×" },
    atMost("  peak memory with -j", small.megabytes, "MB", 250),
    { what: "fabric of 20,000 hosts", value: large.text, unit: "ms" },
    atMost("  time a link against 4,096 hosts", large.text / large.links / (small.text / small.links), "×", 1.25),
    { what: "  peak memory with -j", value: large.megabytes, unit: "MB" },
  ];
}
