// Errors that PCIe's Advanced Error Reporting counts on a card or on a bridge above it.
import { formatCount } from "../../../base/units.ts";
import { AER_SEVERITIES, type AerSeverity } from "../../info/pcie.ts";
import { type Finding, type Severity, worstOf } from "../../verdict/finding.ts";
import { type DetailedDevice, DeviceDetails } from "../facts/device-details.ts";
import { LimitWatch } from "../limit-watch.ts";
import { firstFew } from "../phrases.ts";
import { type BaselineObservation, defineRule, type Fact, type FactContext } from "../rule.ts";
import { type ActiveThreshold, describeThreshold, OWN, thresholdsFor } from "../thresholds.ts";

const ADVICE = "The link to the CPU is unreliable: each corrected error costs a replay, and an uncorrected one can " +
  "reset the card. `dmesg` names the errors. Reseat the card and its riser, or try another slot.";

/** The thresholds are for corrected errors. Any other is at least this serious. */
const MIN_SEVERITY: Readonly<Record<AerSeverity, Severity>> = {
  correctable: "note",
  nonfatal: "warning",
  fatal: "critical",
};

/** One AER total of one PCI function, which several cards can have above them. */
interface AerCount {
  value: number;
  time: number;
  readings: number;
  growth: number;
  first?: number;
  last?: number;
  watches: { threshold: ActiveThreshold; watch: LimitWatch }[];
}

function addReading(count: AerCount, value: number, time: number): void {
  // A total that falls has started again, as when the function was removed and found again.
  const amount = value >= count.value ? value - count.value : value;
  if (amount > 0) {
    count.growth += amount;
    count.first ??= count.time;
    count.last = time;
    for (const { watch } of count.watches) watch.add({ amount, seconds: (time - count.time) / 1000, clock: time });
  }
  count.value = value;
  count.time = time;
  count.readings++;
}

class AerCounts implements Fact {
  /** By address and severity. */
  readonly counts = new Map<string, AerCount>();
  readonly #details: DeviceDetails;
  readonly #thresholds: readonly ActiveThreshold[];

  constructor({ fact, settings }: FactContext) {
    this.#details = fact(DeviceDetails);
    this.#thresholds = thresholdsFor(settings.thresholds, "pcie_error") ?? [];
  }

  baseline({ hasRebooted }: BaselineObservation): void {
    this.finish();
    if (hasRebooted) this.counts.forEach((count) => count.value = 0);
  }

  observe(): void {
    if (this.#details.areNew) this.finish();
  }

  finish(): void {
    for (const { pciPath, hardware } of this.#details.devices) {
      for (const { address, errors } of pciPath) {
        for (const [severity, value] of Object.entries(errors)) {
          this.#add(`${address} ${severity}`, value, hardware!.time);
        }
      }
    }
  }

  #add(key: string, value: number, time: number): void {
    const count = this.counts.get(key);
    if (!count) {
      const watches = this.#thresholds.map((threshold) => ({ threshold, watch: new LimitWatch(threshold.limit) }));
      this.counts.set(key, { value, time, readings: 1, growth: 0, watches });
    } else if (time > count.time) addReading(count, value, time);
  }
}

function judgeDevice({ sample, pciPath }: DetailedDevice, counts: ReadonlyMap<string, AerCount>): Finding[] {
  const grown = pciPath.flatMap(({ address }, hop) =>
    AER_SEVERITIES.flatMap((aer) => {
      const count = counts.get(`${address} ${aer}`);
      if (!count?.growth) return [];
      const broken = count.watches.find(({ watch }) => watch.isOver)?.threshold;
      const shown = aer === "correctable" ? broken ?? count.watches.at(-1)?.threshold : undefined;
      const line = `aer_dev_${aer} of the ${hop === 0 ? "card" : "bridge"} ${address} rose by ${
        formatCount(count.growth)
      }`;
      const severity = worstOf([MIN_SEVERITY[aer], broken?.level ?? "note"]);
      return [{ count, severity, evidence: shown ? `${line} (${describeThreshold(shown)})` : line }];
    })
  );
  if (grown.length === 0) return [];
  const severity = worstOf(grown.map((each) => each.severity));
  return [{
    severity,
    kind: "pcie_error",
    device: sample.name,
    summary: `PCIe errors are growing on its path${severity === "note" ? ", within the limits" : ""}.`,
    evidence: grown.map(({ evidence }) => evidence),
    advice: ADVICE,
    first: Math.min(...grown.map(({ count }) => count.first!)),
    last: Math.max(...grown.map(({ count }) => count.last!)),
  }];
}

export const pcieErrors = defineRule({
  kinds: { pcie_error: { limit: "rate", explains: ["gave_up", "timeout", "loss", "error", "qp_error"] } },
  thresholds: [{ name: "pcie_error", level: "warning", limit: { over: 5, per: "min" }, source: OWN }],
  facts: { details: DeviceDetails, aer: AerCounts },
  judge({ details, aer: { counts } }) {
    const cards = details.devices.filter(({ pciPath, isVirtualFunction }) => pciPath.length > 0 && !isVirtualFunction);
    const isMeasured = ({ pciPath }: DetailedDevice): boolean =>
      pciPath.some(({ address }) => AER_SEVERITIES.some((aer) => (counts.get(`${address} ${aer}`)?.readings ?? 0) > 1));
    const names = firstFew(cards.filter((card) => !isMeasured(card)).map(({ sample }) => sample.name));
    const why = "there are no two readings of AER's counts, which many BIOSes keep to themselves";
    return {
      findings: cards.flatMap((card) => judgeDevice(card, counts)),
      notChecked: names ? [`PCIe errors of ${names}: ${why}`] : [],
    };
  },
});
