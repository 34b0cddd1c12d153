// A PerfMgt agent for a port whose driver has none.
import { hasCode, RdmamonError } from "../../base/errors.ts";
import { plural } from "../../base/text/plural.ts";
import { answerPerfMgt, type PortTotals } from "../../protocol/mad/agent.ts";
import { type MadPort, type MadPortOpener, MAX_RECEIVE_MS } from "../../sources/mad-port.ts";
import type { Source } from "../../sources/source.ts";
import { hasOwnAgent, samplePort, totalsOf } from "./local-counters.ts";
import type { LocalPort } from "./target.ts";

export interface ServeOptions {
  totals(): Promise<PortTotals>;
  signal: AbortSignal;
  /** Hears why a request went unanswered, unless that is the reason that it heard last. */
  onTrouble(text: string): void;
}

/** Answers PerfMgt requests on a listening port until `signal` aborts, and returns how many. */
export async function servePerfMgt(port: MadPort, { totals, signal, onTrouble }: ServeOptions): Promise<number> {
  let answered = 0;
  let lastTrouble = "";
  while (!signal.aborted) {
    const received = await port.receive(MAX_RECEIVE_MS);
    if (!received || received.hasTimedOut) continue;
    try {
      const reply = answerPerfMgt(received.mad, await totals());
      if (!reply) continue;
      port.send(reply, received.from, 0);
      answered++;
    } catch (error) {
      // Silence makes the asker try again, whereas zeros would look like a reset.
      if (!hasCode(error, "kernel", "not_found", "unavailable", "timeout")) throw error;
      if (error.message !== lastTrouble) onTrouble(error.message);
      lastTrouble = error.message;
    }
  }
  return answered;
}

export interface AgentJob {
  local: LocalPort;
  openPort: MadPortOpener;
  /** Is called once the agent listens. */
  interruption(): AbortSignal;
  remark(text: string): void;
}

async function readTotals(source: Source, device: string, number: number): Promise<PortTotals> {
  const totals = totalsOf(await samplePort(source, { device, number }));
  if (totals.transmitBytes !== undefined || totals.transmitPackets !== undefined) return totals;
  throw new RdmamonError("unavailable", `${device}/${number} shows no traffic counters. See \`rdmamon counters\`.`);
}

/** Answers for a local port from its driver's counters, until it is interrupted. */
export async function runAgent(source: Source, { local, openPort, interruption, remark }: AgentJob): Promise<void> {
  const sample = await samplePort(source, local);
  const name = `${sample.device}/${sample.port}`;
  if (hasOwnAgent(sample)) {
    throw new RdmamonError("invalid", `${name} has a PerfMgt agent in its driver, which gets every request first.`);
  }
  const totals = (): Promise<PortTotals> => readTotals(source, sample.device, sample.port!);
  const { transmitBytes } = await totals();
  const port = openPort(sample.device, sample.port!);
  try {
    port.listen();
    const signal = interruption();
    if (transmitBytes === undefined) remark(`${name} counts no bytes, so its data counters will read 0.`);
    remark(`Answering PerfMgt requests on ${name}. Ctrl-C stops.`);
    const answered = await servePerfMgt(port, { totals, signal, onTrouble: remark });
    remark(`Answered ${plural(answered, "request")}.`);
  } finally {
    port.close();
  }
}
