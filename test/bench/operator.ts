// How the work of ps, check and top grows with ten times the QPs, samples and ports. Their source is made up.
import { checkHealth } from "../../src/analysis/health/check.ts";
import { readUsage } from "../../src/analysis/processes/read.ts";
import { screenFrame } from "../../src/ui/top/frame.ts";
import { TopModel } from "../../src/ui/top/monitor.ts";
import { BLOCKS } from "../../src/ui/top/sparkline.ts";
import { INITIAL_VIEW } from "../../src/ui/top/view.ts";
import { qps, scriptedHost } from "../support/scripted-host.ts";
import { atMost, race } from "./measure.ts";

const MAX_GROWTH = 15;

const lossy = (n) => ({ counters: { "counters/symbol_error": n >> 4, "hw_counters/packet_seq_err": n } });

function ps(count) {
  const qp = Array.from({ length: count / 100 }, (_, pid) => qps(100, pid + 1)).flat();
  const source = scriptedHost(1, () => ({ resources: { qp } }));
  return async () => readUsage(source, (await source.devices())[0]);
}

const check = (samples) => () => checkHealth(scriptedHost(samples, lossy));

const top = (ports) => async () => {
  const source = scriptedHost(20, (n) => Array(ports).fill(lossy(n))), monitor = await TopModel.open(source);
  while (await source.advance(1)) {
    await monitor.sample();
    screenFrame(monitor.snapshot, INITIAL_VIEW, { columns: 80, rows: 24 }, { marks: BLOCKS, hasEnded: false });
  }
};

export async function run() {
  const figures = [];
  for (
    const [what, job, size] of [
      ["ps: totalling 200,000 QPs against 20,000", ps, 20_000],
      ["check: 36,000 samples against 3,600", check, 3600],
      ["top: 130 ports against 13", top, 13],
    ]
  ) {
    const [small, large] = await race([job(size), job(10 * size)], 3);
    figures.push(atMost(what, large / small, "× the time", MAX_GROWTH));
  }
  return figures;
}
