// A scrape beside node_exporter's, and memory over many. RDMAMON_BENCH_SYSFS names the tree.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { cached } from "../kernel/vm/cache.ts";
import { openArchive } from "../kernel/vm/debian.ts";
import { fixturePath } from "../support/fixtures.ts";
import { atMost, execute, median, race, RDMAMON } from "./measure.ts";

const H100_NODE = fileURLToPath(new URL("../../../shared/public/sysfs/gpud-h100", import.meta.url));
const TREE = Deno.env.get("RDMAMON_BENCH_SYSFS") ??
  (existsSync(H100_NODE) ? H100_NODE : fixturePath("sysfs/rxe-linux-7.3"));
const SCRAPES = Number(Deno.env.get("RDMAMON_BENCH_SCRAPES") ?? 10_000);

/** Sid's, since Debian 12's does not read the drivers' counters. */
async function findNodeExporter() {
  const name = "prometheus-node-exporter";
  const download = async (folder, scratch) => (await openArchive(["sid"], scratch)).unpack([name], folder);
  return Deno.env.get("RDMAMON_BENCH_NODE_EXPORTER") ?? `${await cached(name, "sid", download)}/usr/bin/${name}`;
}

/** Starts a server on a free port, and waits until it has `expected` to show. */
async function serve(command, expected) {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 }), address = `127.0.0.1:${listener.addr.port}`;
  listener.close();
  const [program, ...args] = command(address), child = spawn(program, args, { stdio: "ignore" });
  await once(child, "spawn");
  const scrape = async () => (await fetch(`http://${address}/metrics`)).text();
  for (let tries = 0; !(await scrape().catch(() => "")).includes(expected); tries++) {
    if (tries === 100) throw (child.kill(), new Error(`${program} shows no ${expected} for ${TREE}`));
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  const megabytes = () =>
    Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1]) * 1024 / 1e6;
  return { scrape, megabytes, stop: () => child.kill() };
}

async function againstNodeExporter(ours) {
  const program = await findNodeExporter(), { stdout, stderr } = execute([program, "--version"], true);
  const [, version] = /version (\S+)/.exec(`${stdout}${stderr}`);
  const flags = [
    "--collector.disable-defaults",
    "--collector.infiniband",
    "--web.disable-exporter-metrics",
    `--path.sysfs=${TREE}`,
  ];
  const theirs = await serve(
    (address) => [program, ...flags, `--web.listen-address=${address}`],
    "node_infiniband_info",
  );
  try {
    const [own, other] = await race([ours.scrape, theirs.scrape], Math.min(SCRAPES, 300), 100);
    const series = async ({ scrape }) => (await scrape()).match(/^\w/gm).length;
    return [
      { what: `a scrape (${await series(ours)} series)`, value: own, unit: "ms" },
      { what: `node_exporter ${version}'s (${await series(theirs)} series)`, value: other, unit: "ms" },
      atMost("a scrape beside node_exporter's", own / other, "×", 1),
    ];
  } finally {
    theirs.stop();
  }
}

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
  const ours = await serve(
    (address) => [...RDMAMON, "export", "--sysfs", TREE, "--listen", address],
    "rdmamon_device_info",
  );
  try {
    return [...await againstNodeExporter(ours), ...await memoryOverTime(ours)];
  } finally {
    ours.stop();
  }
}
