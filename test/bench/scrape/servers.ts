// Runs the exporter and node_exporter, and races their scrapes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { cached } from "../../kernel/vm/cache.ts";
import { openArchive } from "../../kernel/vm/debian.ts";
import { atMost, execute, race } from "../measure.ts";

/** Sid's, since Debian 12's does not read the drivers' counters. */
export async function findNodeExporter() {
  const name = "prometheus-node-exporter";
  const download = async (folder, scratch) => (await openArchive(["sid"], scratch)).unpack([name], folder);
  return Deno.env.get("RDMAMON_BENCH_NODE_EXPORTER") ?? `${await cached(name, "sid", download)}/usr/bin/${name}`;
}

/** Starts a server on a free port, and waits until it has `expected` to show. */
export async function serve(command, expected) {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 }), address = `127.0.0.1:${listener.addr.port}`;
  listener.close();
  const [program, ...args] = command(address), child = spawn(program, args, { stdio: "ignore" });
  await once(child, "spawn");
  const scrape = async () => (await fetch(`http://${address}/metrics`)).text();
  for (let tries = 0; !(await scrape().catch(() => "")).includes(expected); tries++) {
    if (tries === 100) throw (child.kill(), new Error(`${program} shows no ${expected}`));
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  const megabytes = () =>
    Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1]) * 1024 / 1e6;
  return { scrape, megabytes, stop: () => child.kill() };
}

/** `more` adds to the flags that choose its infiniband collector, and it is ready when it shows `expected`. */
export async function againstNodeExporter(ours, program, more, expected) {
  const { stdout, stderr } = execute([program, "--version"], true);
  const [, version] = /version (\S+)/.exec(`${stdout}${stderr}`);
  const flags = [
    "--collector.disable-defaults",
    "--collector.infiniband",
    "--web.disable-exporter-metrics",
    ...more,
  ];
  const theirs = await serve(
    (address) => [program, ...flags, `--web.listen-address=${address}`],
    expected,
  );
  try {
    const [own, other] = await race([ours.scrape, theirs.scrape], 300, 100);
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
