// Ports and devices whose errors could not be seen. They are unknown, not OK.
import { portName } from "../../../base/text/port-name.ts";
import type { TrackedPort } from "../../counters/tracker.ts";
import type { DeviceSample } from "../../counters/types.ts";
import { type Finding, placeOf } from "../../verdict/finding.ts";
import { isInactive } from "../../sampling/changes.ts";
import { Coverage, watchesLink } from "../facts/coverage.ts";
import { WatchWindow } from "../facts/window.ts";
import { defineRule } from "../rule.ts";

const UNKNOWN = { severity: "unknown", kind: "unmeasured" } as const;

function failingDevice({ name, errors }: DeviceSample): Finding {
  const advice = "Look in `dmesg` for what its driver says, or choose other devices with --device.";
  return { ...UNKNOWN, device: name, summary: "It could not be read.", evidence: errors, advice };
}

function unmeasuredPort(port: TrackedPort): Finding {
  const counters = port.counters.filter(watchesLink);
  const finding = { ...UNKNOWN, ...placeOf(port), summary: "Its errors could not be measured." };
  if (counters.some(({ value }) => value !== undefined)) {
    const advice = "Growth needs two readings: give a longer --window, or a recording from `rdmamon record`.";
    return { ...finding, evidence: ["Its counters were read only once"], advice };
  }
  return {
    ...finding,
    evidence: [counters.length > 0 ? `${counters[0].name}: ${counters[0].error}` : "It shows no error counter"],
    advice: "See what `rdmamon counters` shows. A container or a virtual function may be denied them: check on " +
      "the host, or choose devices with --device. A capture has them if `rdmamon record` made it.",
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

/** The error counters that cannot be read, on a port where others can. */
function unreadableCounters(port: TrackedPort): string[] {
  const [first, ...others] = port.counters.filter((counter) => watchesLink(counter) && counter.value === undefined);
  const more = others.length > 0 ? ` and ${others.length} more error counters` : "";
  return first ? [`${first.name}${more} of ${portName(port)}: ${first.error}`] : [];
}

export const unmeasured = defineRule({
  kinds: { unmeasured: {} },
  facts: { coverage: Coverage, window: WatchWindow },
  judge({ coverage: { measured, justAdded, failingDevices }, window }) {
    const blindPorts = window.ports.filter((port) =>
      !isInactive(port) && !measured.has(port.id) && !justAdded.has(port.id) &&
      !failingDevices.some(({ name }) => name === port.device)
    );
    const findings = [...failingDevices.map(failingDevice), ...blindPorts.map(unmeasuredPort)];
    if (findings.length === 0 && measured.size === 0) findings.push(nothingMeasured(window.portsAndDevices.length > 0));
    const notChecked = window.portsAndDevices.filter(({ id }) => measured.has(id)).flatMap(unreadableCounters);
    return { findings, notChecked };
  },
});
