import { hasCode } from "../../base/errors.ts";
import { answerPerfMgt, type PortTotals } from "../../protocol/mad/agent.ts";
import { LONGEST_RECEIVE, type MadPort } from "../../sources/mad-port.ts";

export interface ServeOptions {
  totals(): Promise<PortTotals>;
  signal: AbortSignal;
  /** Hears why a request went unanswered, unless that is the reason that it heard last. */
  onTrouble(text: string): void;
}

/** Answers PerfMgt requests on a listening port until `signal` aborts, and returns how many. */
export async function servePerfMgt(port: MadPort, { totals, signal, onTrouble }: ServeOptions): Promise<number> {
  let answered = 0, lastTrouble = "";
  while (!signal.aborted) {
    const received = await port.receive(LONGEST_RECEIVE);
    if (!received || received.hasTimedOut) continue;
    try {
      const reply = answerPerfMgt(received.mad, await totals());
      if (!reply) continue;
      port.send(reply, received.from, 0);
      answered++;
    } catch (error) {
      // Silence makes the asker try again, whereas zeros would look like a reset.
      if (!hasCode(error, "kernel", "not_found", "unavailable", "timeout")) throw error;
      if (error.message !== lastTrouble) onTrouble(lastTrouble = error.message);
    }
  }
  return answered;
}
