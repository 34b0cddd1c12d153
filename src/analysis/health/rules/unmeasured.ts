// Ports and devices whose errors could not be seen up to the end of the window. They are unknown, not OK.
import { groupBy } from "../../../base/group-by.ts";
import { plural } from "../../../base/text/plural.ts";
import { portName } from "../../../base/text/port-name.ts";
import { formatToSecond } from "../../../base/time.ts";
import type { TrackedCounter, TrackedPort } from "../../counters/tracker.ts";
import type { DeviceSample } from "../../counters/types.ts";
import { isInactive } from "../../sampling/changes.ts";
import { type Finding, placeOf } from "../../verdict/finding.ts";
import { countsErrors, Coverage, isReadable, type PortCoverage, watchesLink } from "../facts/coverage.ts";
import { WatchWindow } from "../facts/window.ts";
import { defineRule } from "../rule.ts";

const UNKNOWN = { severity: "unknown", kind: "unmeasured" } as const;
const DRIVER_ADVICE = "Look in `dmesg` for what its driver says, or choose other devices with --device.";
/** A recording has stopped reading a port when it has been silent this long, and for three of its longest steps. */
const MIN_SILENCE_MS = 10_000;

function whyUnreadable(counter: TrackedCounter | undefined): string {
  return counter?.error ?? counter?.rejected ?? "it is no longer there";
}

function failingDevice({ name, errors }: DeviceSample): Finding {
  const evidence = errors.length > 0 ? errors : ["It shows no port"];
  return { ...UNKNOWN, device: name, summary: "It could not be read.", evidence, advice: DRIVER_ADVICE };
}

function neverMeasured(port: TrackedPort, { firstReadAt }: PortCoverage): Finding {
  const finding = { ...UNKNOWN, ...placeOf(port), summary: "Its errors could not be measured." };
  if (firstReadAt !== undefined) {
    const advice = port.device.startsWith("lid:")
      ? "Growth needs two readings. If this is a saved sweep of a fabric, `rdmamon fabric --from FILE` judges it."
      : "Growth needs two readings: give a longer --window, or a recording from `rdmamon record`.";
    return { ...finding, evidence: ["Its counters were read only once"], advice };
  }
  const failed = port.counters.find((counter) => watchesLink(counter) && !isReadable(counter));
  return {
    ...finding,
    evidence: [failed ? `${failed.name}: ${whyUnreadable(failed)}` : "It shows no error counter"],
    advice: "See what `rdmamon counters` shows. A container or a virtual function may be denied them: check on " +
      "the host, or choose devices with --device. A capture has them if `rdmamon record` made it.",
  };
}

/** The finding for a port that lost error counters in the window, unless a few failed only in the last sample. */
function wentBlind(port: TrackedPort, { best, worseSamples }: PortCoverage): Finding | undefined {
  if (!best || worseSamples === 0) return undefined;
  const now = new Map((port.present ? port.counters : []).map((counter) => [counter.id, counter]));
  const isLost = ({ id }: TrackedCounter): boolean => !now.has(id) || !isReadable(now.get(id)!);
  const watched = best.port.counters.filter((counter) => countsErrors(counter) && isReadable(counter));
  const lost = watched.filter(isLost);
  const isWholeGroup = [...groupBy(watched, ({ group }) => group).values()]
    .some((counters) => counters.length > 1 && counters.every(isLost));
  const areFew = lost.length * 2 < best.readable && !isWholeGroup;
  if (lost.length === 0 || (worseSamples === 1 && areFew)) return undefined;
  return {
    ...UNKNOWN,
    ...placeOf(port),
    summary: `${plural(lost.length, "error counter")} stopped being readable.`,
    evidence: [`${lost[0].name}: ${whyUnreadable(now.get(lost[0].id))}`, `Last read at ${formatToSecond(best.time)}`],
    advice: DRIVER_ADVICE,
  };
}

/** A driver may refuse counters by design, as for a virtual function, but it never hangs by design. */
function hungThroughout(port: TrackedPort, { worseSamples }: PortCoverage): Finding | undefined {
  const hung = port.counters.filter((counter) => countsErrors(counter) && counter.error === "ETIMEDOUT");
  if (hung.length === 0 || worseSamples > 0) return undefined;
  return {
    ...UNKNOWN,
    ...placeOf(port),
    summary: `${plural(hung.length, "error counter")} did not answer in time.`,
    evidence: [`${hung[0].name}: ${whyUnreadable(hung[0])}`],
    advice: DRIVER_ADVICE,
  };
}

function wentSilent(port: TrackedPort, coverage: PortCoverage, endClock: number): Finding | undefined {
  const silence = endClock - coverage.newestClock;
  if (silence <= Math.max(MIN_SILENCE_MS, 3 * coverage.longestGap)) return undefined;
  return {
    ...UNKNOWN,
    ...placeOf(port),
    summary: "Its counters stopped being read.",
    evidence: [`The last reading is from ${Math.round(silence / 1000)} s before the end`],
    advice: "The capture lacks them from then on. End the window earlier with --at, or choose devices with --device.",
  };
}

/** Such a port may well be down. A single failure is most often a rename or a removal in the middle of a reading. */
function stateUnreadable(port: TrackedPort, { stateFailure, samples }: PortCoverage): Finding | undefined {
  if (!stateFailure || stateFailure.samples < Math.min(2, samples)) return undefined;
  return {
    ...UNKNOWN,
    ...placeOf(port),
    summary: "Its state could not be read.",
    evidence: [`state: ${stateFailure.error}`],
    advice: DRIVER_ADVICE,
  };
}

function nothingMeasured(hasPorts: boolean): Finding {
  return {
    ...UNKNOWN,
    summary: hasPorts ? "No port could be measured." : "There is no RDMA port to check.",
    evidence: [],
    advice: "See `rdmamon link`, and whether the adapter's driver is loaded.",
  };
}

/** What was missed on a port that was measured otherwise. */
function gapsOf(port: TrackedPort, { blindAtFirst, firstReadAt }: PortCoverage): string[] {
  const gaps: string[] = [];
  const [first, ...others] = port.counters.filter((counter) => watchesLink(counter) && !isReadable(counter));
  const more = others.length > 0 ? ` and ${others.length} more error counters` : "";
  if (first) gaps.push(`${first.name}${more} of ${portName(port)}: ${whyUnreadable(first)}`);
  if (blindAtFirst > 1) {
    gaps.push(`the errors of ${portName(port)} before ${formatToSecond(firstReadAt!)}: no counter could be read`);
  }
  return gaps;
}

export const unmeasured = defineRule({
  kinds: { unmeasured: {} },
  facts: { coverage: Coverage, window: WatchWindow },
  judge({ coverage, window }) {
    const findings: Finding[] = [];
    const notChecked: string[] = [];
    for (const { device, samples } of coverage.failingDevices) {
      // A single failure is most often a rename or a removal in the middle of a reading.
      if (samples > 1 || coverage.samples === 1) findings.push(failingDevice(device));
      else notChecked.push(`the last sample of ${device.name}: ${device.errors[0]?.replace(/\.$/, "") ?? "no port"}`);
    }
    const failing = new Set(coverage.failingDevices.map(({ device }) => device.name));
    const isAnyMeasured = [...coverage.ports.values()].some(({ isMeasured }) => isMeasured);
    for (const port of window.portsAndDevices) {
      const seen = coverage.ports.get(port.id)!;
      if (!port.present || isInactive(port)) continue;
      if (seen.isMeasured) {
        const finding = wentBlind(port, seen) ?? hungThroughout(port, seen) ??
          wentSilent(port, seen, window.end.clock) ??
          stateUnreadable(port, seen);
        const isReported = findings.some(({ device, port: number }) => device === port.device && number === undefined);
        if (finding && !isReported) findings.push(finding);
        if (!finding) notChecked.push(...gapsOf(port, seen));
      } else if (port.port !== null && !failing.has(port.device)) {
        const isJustAdded = seen.samples === 1 && coverage.samples > 1 && isAnyMeasured;
        if (isJustAdded) notChecked.push(`the errors of ${portName(port)}: it appeared in the last sample`);
        else findings.push(neverMeasured(port, seen));
      }
    }
    if (findings.length === 0 && !isAnyMeasured) findings.push(nothingMeasured(window.ports.length > 0));
    return { findings, notChecked };
  },
});
