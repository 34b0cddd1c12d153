// A scrape beside node_exporter's, and memory over many. RDMAMON_BENCH_SYSFS names the tree.
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { fixturePath } from "../support/fixtures.ts";
import { atMost, median, RDMAMON } from "./measure.ts";
import { againstNodeExporter, findNodeExporter, serve } from "./scrape/servers.ts";

const H100_NODE = fileURLToPath(new URL("../../../shared/public/sysfs/gpud-h100", import.meta.url));
const TREE = Deno.env.get("RDMAMON_BENCH_SYSFS") ??
  (existsSync(H100_NODE) ? H100_NODE : fixturePath("sysfs/rxe-linux-7.3"));
const SCRAPES = Number(Deno.env.get("RDMAMON_BENCH_SCRAPES") ?? 10_000);

/** Medians of whole quarters, since the heap swings between collections. The first quarter is warm-up. */
async function memoryOverTime({ scrape, megabytes }) {
  const sizes = [];
  for (let i = 0; i < SCRAPES; i++) {
    await scrape();
    sizes.push(megabytes());
  }
  const [early, late] = [1, 3].map((quarter) =>
    median(sizes.slice(quarter * SCRAPES / 4, (quarter + 1) * SCRAPES / 4))
  );
  return [
    { what: `memory in the last quarter of ${SCRAPES} scrapes`, value: late, unit: "MB" },
    atMost("beside the second quarter", late / early, "×", 1.05),
  ];
}

export async function run() {
  const nodeExporter = await findNodeExporter();
  const ours = await serve(
    (address) => [...RDMAMON, "export", "--sysfs", TREE, "--listen", address],
    "rdmamon_device_info",
  );
  try {
    const speed = await againstNodeExporter(ours, nodeExporter, [`--path.sysfs=${TREE}`], "node_infiniband_info");
    return [...speed, ...await memoryOverTime(ours)];
  } finally {
    ours.stop();
  }
}
