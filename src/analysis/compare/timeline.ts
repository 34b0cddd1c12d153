// Puts what happened on all hosts in one order of time, so that the first to fail comes first.
import type { HostProfile } from "./profile.ts";
import type { HostFinding, TimelineEntry } from "./report.ts";

export interface Stretch {
  start: number;
  end: number;
}

/** Recordings that are stopped or collected one after another end within this much of each other. */
const EARLY_END_MS = 60_000;

/** The time that every host's recording covers, if there is any. */
export function commonStretch(profiles: readonly HostProfile[]): Stretch | undefined {
  const start = profiles.reduce((latest, { health }) => Math.max(latest, health.start), -Infinity);
  const end = profiles.reduce((earliest, { health }) => Math.min(earliest, health.end), Infinity);
  return profiles.length > 0 && start < end ? { start, end } : undefined;
}

/** A host that crashes records no error. Its recording just stops while the others go on. */
function earlyEnds(profiles: readonly HostProfile[]): HostFinding[] {
  const ends = profiles.map(({ health }) => health.end).sort((a, b) => a - b);
  const usualEnd = ends[Math.floor(ends.length / 2)];
  return profiles.filter(({ health }) => health.end < usualEnd - EARLY_END_MS).map(({ host, health }) => ({
    severity: "note",
    kind: "recording_ends",
    host,
    summary: "Its recording ends, while most others go on.",
    evidence: [],
    advice: "",
    first: health.end,
  }));
}

export function timelineOf(profiles: readonly HostProfile[], findings: readonly HostFinding[]): TimelineEntry[] {
  const common = commonStretch(profiles);
  const timed = [...findings, ...common ? earlyEnds(profiles) : []].filter(({ first }) => first !== undefined);
  return timed.map(({ first, host, device, port, severity, kind, summary }) => {
    const time = first!;
    const in_common_stretch = common !== undefined && time >= common.start && time <= common.end;
    return { time, host, device, port, severity, kind, summary, in_common_stretch };
  }).sort((a, b) => a.time - b.time);
}
