import { startCli } from "./cli.ts";

/** The values, as text, of the series of one metric that have these labels. */
export function valuesOf(exposition, name, labels = {}) {
  const wanted = Object.entries(labels).map(([label, value]) => `,${label}="${value}"`);
  return [...exposition.matchAll(new RegExp(`^${name}(?:\\{(.*)\\})? (\\S+)$`, "gm"))]
    .filter(([, found]) => wanted.every((label) => `,${found}`.includes(label))).map(([, , value]) => value);
}

/** Runs `use` on an exporter in this process, on a free port of the loopback. */
export async function withExporter(args, use) {
  const exporter = startCli(["export", "--listen", "0", ...args]);
  let url, ended = false;
  exporter.done.then(() => ended = true);
  while (!(url = /http:\S+/.exec(exporter.stderr())?.[0])) {
    if (ended) throw new Error(`The exporter ended: ${exporter.stderr()}`);
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
  try {
    return await use({ url, log: exporter.stderr, scrape: async (init) => (await fetch(url, init)).text() });
  } finally {
    exporter.interrupt();
    await exporter.done;
  }
}
