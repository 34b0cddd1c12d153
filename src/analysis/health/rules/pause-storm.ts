// An adapter that stalls keeps pausing its switch, which pauses its neighbours in turn. mlx5 counts such stalls.
import { formatCount } from "../../../base/units.ts";
import { countsPauseStorms } from "../../counters/netdev.ts";
import type { TrackedCounter, TrackedPort } from "../../counters/tracker.ts";
import { type Finding, placeOf } from "../../verdict/finding.ts";
import { WatchWindow } from "../facts/window.ts";
import { defineRule, type Fact, type Observation } from "../rule.ts";
import { type Threshold, thresholdsFor } from "../thresholds.ts";

const ADVICE = "It could not pass packets to memory, and stopped other hosts' traffic meanwhile. Look in `dmesg` for " +
  "PCIe, IOMMU or firmware errors at that time, and reset or replace the adapter if it stalls again.";

class StormTimes implements Fact {
  /** By the port's ID: when the first step with a storm began, and when the last one ended. */
  readonly byPort = new Map<number, { first: number; last: number }>();

  observe({ ports, sample: { time } }: Observation): void {
    for (const { id, linkLayer, followed } of ports) {
      if (linkLayer !== "Ethernet") continue;
      const step = followed.find((counter) => countsPauseStorms(counter) && counter.last.amount > 0n)?.last;
      if (!step) continue;
      this.byPort.set(id, { first: this.byPort.get(id)?.first ?? time - Math.round(step.seconds * 1000), last: time });
    }
  }
}

/** A counter with a row of its own in the thresholds is judged with the other counters, or not at all. */
function stormsOf({ counters }: TrackedPort, thresholds: readonly Threshold[]): TrackedCounter[] {
  return counters.filter((counter) =>
    countsPauseStorms(counter) && !counter.supersededBy && counter.total.amount > 0n &&
    thresholdsFor(thresholds, counter.netdev!.name)?.length === 0
  );
}

export const pauseStorm = defineRule({
  kinds: { pause_storm: { explains: ["pause_sent", "gave_up", "timeout", "loss", "congestion"] } },
  facts: { times: StormTimes, window: WatchWindow },
  judge: ({ times, window }, { thresholds }) => ({
    findings: window.ports.flatMap((port): Finding[] => {
      const storms = stormsOf(port, thresholds);
      if (storms.length === 0) return [];
      const hasDropped = storms.some(({ netdev }) => netdev!.name === "pause_storm_errors");
      return [{
        severity: hasDropped ? "critical" : "warning",
        kind: "pause_storm",
        ...placeOf(port),
        summary: `The adapter stalled and sent a pause storm${hasDropped ? ", until it had to drop packets" : ""}.`,
        evidence: storms.map(({ name, total }) => `${name} rose by ${formatCount(total.amount)}`),
        advice: ADVICE,
        ...times.byPort.get(port.id),
      }];
    }),
  }),
});
