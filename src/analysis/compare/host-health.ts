// What `check` finds on each host, sorted into what sets a host apart and what all have.
import { groupBy } from "../../base/group-by.ts";
import { portName } from "../../base/text/port-name.ts";
import { worstOf } from "../verdict/finding.ts";
import { describeHosts } from "./hosts.ts";
import type { HostProfile } from "./profile.ts";
import type { HostFinding } from "./report.ts";
import { DEVICE_TRAITS, PORT_TRAITS } from "./traits.ts";

/** For each kind of `check`'s findings, the kind of difference that says the same. */
const COVERED_BY: ReadonlyMap<string, string> = new Map(
  [...DEVICE_TRAITS, ...PORT_TRAITS].flatMap(({ kind, covers = [] }) => covers.map((covered) => [covered, kind])),
);

export interface HealthAcrossHosts {
  /** The differences, some of them more serious now, and the findings that they do not cover. */
  findings: HostFinding[];
  notChecked: string[];
}

function faultsOf({ host, health }: HostProfile): HostFinding[] {
  return health.findings.filter(({ severity }) => severity !== "note").map((finding) => ({ ...finding, host }));
}

/** Takes a fault into the difference that says the same, if there is one. */
function mergeIntoDifference(fault: HostFinding, differences: readonly HostFinding[]): boolean {
  const difference = differences.find(({ kind, device }) =>
    kind === COVERED_BY.get(fault.kind) && (device === fault.device || !device || !fault.device)
  );
  if (difference) difference.severity = worstOf([difference.severity, fault.severity]);
  return difference !== undefined;
}

function notCheckedOnHosts(profiles: readonly HostProfile[]): string[] {
  const lines = profiles.flatMap(({ host, health }) => health.not_checked.map((text) => ({ host, text })));
  return [...groupBy(lines, ({ text }) => text)].map(([text, same]) =>
    `on ${describeHosts(same.map(({ host }) => host), profiles.length)}, ${text}`
  );
}

/**
 * What happened at some time is always a finding. What held all along is one unless every host has it: then it is no
 * difference, and is listed as not checked. Even then what is critical or unknown stays a finding.
 */
export function joinHealth(profiles: readonly HostProfile[], found: readonly HostFinding[]): HealthAcrossHosts {
  const differences = found.map((finding) => ({ ...finding }));
  const differencesByHost = groupBy(differences, ({ host }) => host);
  const faults = profiles.flatMap(faultsOf);
  const events = faults.filter(({ first }) => first !== undefined).sort((a, b) => a.first! - b.first!);
  // One reading of each host shows no growth, and is enough to compare their settings.
  const areSnapshots = profiles.every(({ health }) => health.seconds === 0 && health.ports > 0);
  const lasting: HostFinding[][] = [];
  const common: string[] = [];
  const alike = groupBy(
    faults.filter(({ first }) => first === undefined),
    (fault) => `${fault.kind}\0${portName(fault)}`,
  );
  for (const same of alike.values()) {
    const own = same.filter((fault) => !mergeIntoDifference(fault, differencesByHost.get(fault.host) ?? []));
    const isOnAll = new Set(same.map(({ host }) => host)).size === profiles.length;
    if (!isOnAll || same.some(({ severity }) => severity === "critical" || (severity === "unknown" && !areSnapshots))) {
      lasting.push(own);
    } else {
      const what = [portName(same[0]), same[0].summary.replace(/\.$/, "")].filter(Boolean).join(": ");
      common.push(`what \`rdmamon check\` finds on every host alike: ${what}`);
    }
  }
  return {
    findings: [...events, ...differences, ...lasting.flat()],
    notChecked: [...common, ...notCheckedOnHosts(profiles)],
  };
}
