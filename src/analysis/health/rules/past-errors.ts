// Flaps, link errors and exhausted retries from before the window. They may be why a job died, or may be months old.
import { formatCount } from "../../../base/units.ts";
import { countsPauseStorms, thresholdNamesOf } from "../../counters/netdev.ts";
import type { TrackedCounter, TrackedPort } from "../../counters/tracker.ts";
import { type Finding, type Place, placeOf } from "../../verdict/finding.ts";
import { isReadable } from "../facts/coverage.ts";
import { type DetailedDevice, DeviceDetails } from "../facts/device-details.ts";
import { WatchWindow } from "../facts/window.ts";
import { defineRule, type Fact, type FactContext } from "../rule.ts";
import { type Threshold, thresholdsFor } from "../thresholds.ts";

const WORDS: ReadonlyMap<string, string> = new Map([
  ["fatal", "adapter failures"],
  ["flap", "flaps"],
  ["link_error", "link errors"],
  ["gave_up", "exhausted retries"],
  ["pause_storm", "pause storms"],
]);

function kindOf(counter: TrackedCounter): string {
  return countsPauseStorms(counter) ? "pause_storm" : counter.category;
}

function note(place: Place, what: readonly string[], evidence: string[]): Finding {
  const list = what.length > 1 ? `${what.slice(0, -1).join(", ")} and ${what.at(-1)}` : what[0];
  return {
    severity: "note",
    kind: "past_errors",
    ...place,
    summary: `It had ${list} before this check.`,
    evidence,
    advice: "These are totals since boot, or since the counters were cleared, and `dmesg` may tell their times. To " +
      "learn what one job met, run `rdmamon check --write FILE` before it and `rdmamon check --baseline FILE` after.",
  };
}

function hasPast(counter: TrackedCounter, thresholds: readonly Threshold[]): boolean {
  if (!WORDS.has(kindOf(counter)) || counter.supersededBy || !isReadable(counter)) return false;
  // Most drivers drop a netdev's carrier once while they set it up.
  const harmless = counter.name === "carrier_down_count" ? 1n : 0n;
  const isTurnedOff = thresholdsFor(thresholds, ...thresholdNamesOf(counter), kindOf(counter)) === undefined;
  return counter.value! - counter.total.amount > harmless && !isTurnedOff;
}

function judgePort(port: TrackedPort, thresholds: readonly Threshold[]): Finding[] {
  const counters = port.counters.filter((counter) => hasPast(counter, thresholds));
  if (counters.length === 0) return [];
  const what = [...WORDS].filter(([kind]) => counters.map(kindOf).includes(kind)).map(([, word]) => word);
  const evidence = counters.map(({ name, value, total, saturated }) =>
    `${name} had reached ${saturated ? "at least " : ""}${formatCount(value! - total.amount)}`
  );
  return [note(placeOf(port), what, evidence)];
}

/** The devices as they were first read. What grew after that has a finding of its own. */
class FirstDetails implements Fact {
  devices: readonly DetailedDevice[] | undefined;
  readonly #details: DeviceDetails;

  constructor({ fact }: FactContext) {
    this.#details = fact(DeviceDetails);
  }

  baseline(): void {
    this.observe();
  }

  observe(): void {
    this.devices ??= this.#details.devices;
  }
}

function judgePcie({ sample, pciPath, isVirtualFunction }: DetailedDevice): Finding[] {
  const evidence = pciPath.flatMap(({ address, errors }) =>
    Object.entries(errors).filter(([, total]) => total > 0)
      .map(([severity, total]) => `aer_dev_${severity} of ${address} had reached ${formatCount(total)}`)
  );
  if (evidence.length === 0 || isVirtualFunction) return [];
  return [note({ device: sample.name }, ["PCIe errors"], evidence)];
}

export const pastErrors = defineRule({
  kinds: { past_errors: {} },
  facts: { window: WatchWindow, first: FirstDetails },
  judge: ({ window, first }, { thresholds }) => ({
    findings: [
      ...window.portsAndDevices.flatMap((port) => judgePort(port, thresholds)),
      ...first.devices?.flatMap(judgePcie) ?? [],
    ],
  }),
});
