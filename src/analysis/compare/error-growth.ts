// Ports whose errors grow far faster than on the same port of the other hosts, also below `check`'s thresholds.
import { groupBy } from "../../base/group-by.ts";
import { formatCount, formatPerSecond } from "../../base/units.ts";
import type { ErrorGrowth, HostProfile } from "./profile.ts";
import type { HostFinding } from "./report.ts";
import type { Slots } from "./slots.ts";

interface PortGrowth extends ErrorGrowth {
  profile: HostProfile;
  device: string;
  slot: string;
}

/** Fewer events than this can be chance. */
const MIN_COUNT = 10;
const NOTE_FACTOR = 10;
const WARNING_FACTOR = 100;
/** Against hosts that have no errors at all, a warning needs `WARNING_FACTOR` times this rate. */
const MIN_USUAL_RATE = 1;

const ADVICE = "Unless this host does other work than the rest, look at its cable and its switch port. " +
  "`rdmamon counters --explain --from FILE` shows what the counter means.";

function isReportedByCheck({ profile, device, port, category }: PortGrowth): boolean {
  return profile.health.findings.some((finding) =>
    finding.severity !== "note" && finding.kind === category && finding.device === device && finding.port === port
  );
}

function judge(growth: PortGrowth, usualRate: number, others: number): HostFinding[] {
  const { profile, device, port, category, counter, count, perSecond } = growth;
  if (count < MIN_COUNT || perSecond < NOTE_FACTOR * usualRate || isReportedByCheck(growth)) return [];
  // Congestion control at work depends on the traffic, and is no fault.
  const isFault = category !== "congestion" && perSecond >= WARNING_FACTOR * Math.max(usualRate, MIN_USUAL_RATE);
  const usual = others === 1 ? "the other host has" : `the median of ${others} others is`;
  return [{
    severity: isFault ? "warning" : "note",
    kind: "errors_differ",
    host: profile.host,
    device,
    port,
    summary: `Its ${counter} grows by ${formatPerSecond(perSecond)}; ${usual} ${formatPerSecond(usualRate)}.`,
    evidence: [`${counter} rose by ${formatCount(count)}`],
    advice: ADVICE,
  }];
}

export function findErrorOutliers(slotsByHost: ReadonlyMap<HostProfile, Slots>): HostFinding[] {
  const all = [...slotsByHost].flatMap(([profile, slots]) =>
    [...slots].flatMap(([slot, { name, growth }]) => growth.map((row) => ({ ...row, profile, slot, device: name })))
  );
  const columns = groupBy(all, ({ slot, port, category }) => `${slot}\0${port}\0${category}`);
  return [...columns.values()].flatMap((column) => {
    const others = column.length - 1;
    column.sort((a, b) => a.perSecond - b.perSecond);
    // Only a port above the median can stand out, and for each of those the median of the others is this one.
    const median = Math.floor((others - 1) / 2);
    return others === 0
      ? []
      : column.slice(median + 1).flatMap((each) => judge(each, column[median].perSecond, others));
  });
}
