import { RdmamonError } from "../../src/base/errors.ts";
import { openMadPort } from "../../src/sources/linux/umad.ts";
import type { PortTotals } from "../../src/protocol/mad/agent.ts";
import { servePerfMgt } from "../../src/analysis/perf/serve.ts";
import { hasOwnAgent, samplePort, totalsOf } from "../../src/analysis/perf/stand-ins.ts";
import type { Source } from "../../src/sources/source.ts";
import { printable } from "../../src/base/text/escape.ts";
import { plural } from "../../src/base/text/plural.ts";
import { type Invocation, usageError } from "../command.ts";
import { remark } from "../io.ts";
import { withSource } from "../source.ts";
import { PERF } from "./table/perf.ts";
import { parseLocalPort } from "./perf-target.ts";

async function readTotals(source: Source, device: string, number: number): Promise<PortTotals> {
  const totals = totalsOf(await samplePort(source, { device, number }));
  if (totals.transmitBytes !== undefined || totals.transmitPackets !== undefined) return totals;
  throw new RdmamonError("unavailable", `${device}/${number} shows no traffic counters. See \`rdmamon counters\`.`);
}

export function serve(invocation: Invocation): Promise<void> {
  const { io, options, args: [, word, ...others] } = invocation;
  if (word === undefined || others.length > 0) throw usageError("`perf serve` takes one DEV/PORT, such as rxe0/1.");
  const misplaced = PERF.options.find(({ name }) => name !== "sysfs" && options.has(name));
  if (misplaced) throw usageError(`--${misplaced.name} is for queries, and does not go with \`perf serve\`.`);
  return withSource(invocation, "end", async (source) => {
    const sample = await samplePort(source, parseLocalPort(word)), { device } = sample, number = sample.port!;
    if (hasOwnAgent(sample)) {
      throw usageError(`${device}/${number} has a PerfMgt agent in its driver, which gets every request first.`);
    }
    const totals = (): Promise<PortTotals> => readTotals(source, device, number);
    const { transmitBytes } = await totals();
    const port = openMadPort(device, number), say = (text: string): void => remark(io, printable(text));
    try {
      port.listen();
      const signal = io.interruption();
      if (transmitBytes === undefined) say(`${device}/${number} counts no bytes, so its data counters will read 0.`);
      say(`Answering PerfMgt requests on ${device}/${number}. Ctrl-C stops.`);
      say(`Answered ${plural(await servePerfMgt(port, { totals, signal, onTrouble: say }), "request")}.`);
    } finally {
      port.close();
    }
  });
}
