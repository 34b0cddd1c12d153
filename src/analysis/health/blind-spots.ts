// Findings about what the counters cannot show.
import { isTrouble } from "../counters/meanings.ts";
import type { TrackedCounter, TrackedPort } from "../counters/tracker.ts";
import type { Sample } from "../counters/types.ts";
import { portName } from "../../base/text/port-name.ts";
import { formatCount } from "../../base/units.ts";
import { isInactive } from "./changes.ts";
import { at, type Finding } from "./finding.ts";
import { passed, type Threshold, thresholdsFor } from "./thresholds.ts";

/** The connection manager's counters say nothing of the link. */
function watchesLink({ category, group, supersededBy }: TrackedCounter): boolean {
  return isTrouble(category) && group !== "cm" && !supersededBy;
}

function saturation(port: TrackedPort, all: readonly Threshold[]): Finding[] {
  const stuck = port.counters.filter(({ saturated, supersededBy }) => saturated && !supersededBy);
  const thresholds = thresholdsFor(all, "saturated");
  if (stuck.length === 0 || !thresholds) return [];
  const errors = stuck.filter((counter) => watchesLink(counter) && counter.category !== "congestion").length;
  const hidden = errors > 0 ? "new errors" : "any growth";
  return [{
    severity: isInactive(port) ? "note" : passed(thresholds, errors)?.level ?? "note",
    kind: "saturated",
    ...at(port),
    summary: stuck.length === 1 ? `A counter is full and hides ${hidden}.` : `Counters are full and hide ${hidden}.`,
    evidence: stuck.map(({ name, value, bits }) => `${name} has stopped at ${formatCount(value!)} (${bits} bits)`),
    advice: "Note their values, clear them (`perfquery -R` on InfiniBand, or reload the driver) and check again.",
  }];
}

function unmeasured(where: Pick<Finding, "device" | "port">, summary: string, ...texts: string[]): Finding {
  return { severity: "unknown", kind: "unmeasured", ...where, summary, advice: texts.pop()!, evidence: texts };
}

function whyUnmeasured(port: TrackedPort): Finding {
  const counters = port.counters.filter(watchesLink), summary = "Its errors could not be measured.";
  if (counters.some(({ value }) => value !== undefined)) {
    const advice = "Growth needs two readings: give a longer --window, or a recording from `rdmamon record`.";
    return unmeasured(at(port), summary, "Its counters were read only once", advice);
  }
  const evidence = counters.length > 0 ? `${counters[0].name}: ${counters[0].error}` : "It shows no error counter";
  const advice = "See what `rdmamon counters` shows. A container or a virtual function may be denied them: check on " +
    "the host, or choose devices with --device. A capture has them if `rdmamon record` made it.";
  return unmeasured(at(port), summary, evidence, advice);
}

/** Follows which ports were really measured, since nothing to measure is not the same as nothing wrong. */
export class BlindSpots {
  readonly #thresholds: readonly Threshold[];
  readonly #measured = new Set<number>();
  #previous: Sample | undefined;
  #sample: Sample | undefined;
  #ports: readonly TrackedPort[] = [];
  #justAdded = new Set<number>();

  constructor(thresholds: readonly Threshold[]) {
    this.#thresholds = thresholds;
  }

  observe(sample: Sample, ports: readonly TrackedPort[]): void {
    const known = new Set(this.#ports.map(({ id }) => id));
    this.#justAdded = new Set(this.#measured.size > 0 ? ports.map(({ id }) => id).filter((id) => !known.has(id)) : []);
    [this.#previous, this.#sample, this.#ports] = [this.#sample, sample, ports];
    for (const { id, counters } of ports) {
      if (counters.some((counter) => watchesLink(counter) && counter.last.seconds > 0)) this.#measured.add(id);
    }
  }

  findings(): Finding[] {
    // A single failure is most often a rename or a removal in the middle of a reading.
    const failing = (this.#sample?.devices ?? []).filter(({ name, errors }) =>
      errors.length > 0 && (this.#previous?.devices.some((old) => old.name === name && old.errors.length > 0) ?? true)
    );
    const blind = this.#ports.filter((port) =>
      port.port !== null && !isInactive(port) && !this.#measured.has(port.id) && !this.#justAdded.has(port.id) &&
      !failing.some(({ name }) => name === port.device)
    );
    const advice = "Look in `dmesg` for what its driver says, or choose other devices with --device.";
    const findings = [
      ...failing.map(({ name, errors }) => unmeasured({ device: name }, "It could not be read.", ...errors, advice)),
      ...blind.map(whyUnmeasured),
    ];
    if (findings.length === 0 && this.#measured.size === 0) {
      const summary = this.#ports.length > 0 ? "No port could be measured." : "There is no RDMA port to check.";
      findings.push(unmeasured({}, summary, "See `rdmamon link`, and whether the adapter's driver is loaded."));
    }
    return [...findings, ...this.#ports.flatMap((port) => saturation(port, this.#thresholds))];
  }

  /** The error counters that cannot be read on ports where others can. */
  notChecked(): string[] {
    return this.#ports.filter(({ id }) => this.#measured.has(id)).flatMap((port) => {
      const [first, ...others] = port.counters.filter((counter) => watchesLink(counter) && counter.value === undefined);
      const more = others.length > 0 ? ` and ${others.length} more error counters` : "";
      return first ? [`${first.name}${more} of ${portName(port)}: ${first.error}`] : [];
    });
  }
}
