// What a baseline does not cover: the time before a reboot or a reset, and the ports that it lacks.
import { portName } from "../../../base/text/port-name.ts";
import { formatToSecond } from "../../../base/time.ts";
import { isInactive } from "../../sampling/changes.ts";
import type { Finding } from "../../verdict/finding.ts";
import { isReadable, watchesLink } from "../facts/coverage.ts";
import { firstFew } from "../phrases.ts";
import { type BaselineObservation, defineRule, type Fact, type Observation } from "../rule.ts";

class BaselineCoverage implements Fact {
  taken: BaselineObservation | undefined;
  /** The names of the ports whose errors the baseline does not show. */
  uncovered: string[] = [];

  baseline(observation: BaselineObservation): void {
    this.taken = observation;
  }

  observe({ ports, isFirst }: Observation): void {
    if (!isFirst || !this.taken) return;
    const withErrors = this.taken.ports.filter(({ counters }) => counters.filter(watchesLink).some(isReadable));
    const covered = new Set(withErrors.map(({ id }) => id));
    this.uncovered = ports.filter((port) => port.port !== null && !isInactive(port) && !covered.has(port.id))
      .map(portName);
  }
}

function rebootNote({ sample }: BaselineObservation): Finding {
  return {
    severity: "note",
    kind: "reboot",
    summary: "The host has rebooted since the baseline.",
    evidence: [`Its boot ID is not the one that it had at ${formatToSecond(sample.time)}`],
    advice: "The counters are judged from the boot on, and what they counted before it is lost. If nobody planned " +
      "the reboot, read `journalctl -b -1`.",
  };
}

function resetNote({ place, counter }: BaselineObservation["resets"][number]): Finding {
  return {
    severity: "note",
    kind: "counter_reset",
    ...place,
    summary: "Its counters have been reset since the baseline.",
    evidence: [`${counter} is lower than it was`],
    advice: "They are judged from the reset on. What they counted between the baseline and the reset is lost.",
  };
}

export const baselineGaps = defineRule({
  kinds: { reboot: {}, counter_reset: {} },
  facts: { coverage: BaselineCoverage },
  judge({ coverage: { taken, uncovered } }) {
    if (!taken) return { findings: [] };
    const notChecked = [];
    if (uncovered.length > 0) notChecked.push(`growth since the baseline on ${firstFew(uncovered)}: it lacks them`);
    if (taken.hasRebooted === undefined) notChecked.push("a reboot since the baseline: there are no two boot IDs");
    return { findings: taken.hasRebooted ? [rebootNote(taken)] : taken.resets.map(resetNote), notChecked };
  },
});
