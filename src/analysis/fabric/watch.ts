// Sweeps a live fabric once, or at both ends of a window.
import type { MadPort } from "../../sources/mad-port.ts";
import type { Source } from "../../sources/source.ts";
import { sampleSteps } from "../sampling/steps.ts";
import type { Sweep } from "./model.ts";
import { sweepFabric, type SweepOptions } from "./sweep.ts";

export interface WatchOptions extends Omit<SweepOptions, "now"> {
  /** Seconds from the start of one sweep to the start of a second. Without it there is only one. */
  window?: number;
}

/** Closes the port when it is done. */
export async function watchFabric(
  clock: Pick<Source, "now" | "advance">,
  port: MadPort,
  options: WatchOptions,
): Promise<{ first?: Sweep; last: Sweep }> {
  const { window, signal } = options;
  const sweeps: Sweep[] = [];
  try {
    for await (const _ of sampleSteps(clock, { interval: window ?? 0, count: window === undefined ? 0 : 1, signal })) {
      sweeps.push(await sweepFabric(port, { ...options, now: () => clock.now() }));
    }
  } finally {
    port.close();
  }
  return { first: sweeps.at(-2), last: sweeps.at(-1)! };
}
