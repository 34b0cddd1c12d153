// Joins a cause, such as a small MTU, with the symptoms that it explains, such as refused requests.
import { type Finding, worstOf } from "../verdict/finding.ts";
import type { HealthFinding } from "./report.ts";
import { FINDING_KINDS } from "./rules.ts";

/** Two things in one sample can be seen a sample apart, and QPs take a while to run out of retries. */
const MAX_LEAD_MS = 2000;
const MAX_LAG_MS = 120_000;

/** A cause that is about several ports has no place of its own, and names them in its text. */
function isAtSamePlace(cause: Finding, symptom: Finding): boolean {
  if (symptom.device === undefined) return false;
  if (cause.device === undefined) {
    return [cause.summary, ...cause.evidence].join(" ").split(/\.?(?:[\s,/:()]|$)/).includes(symptom.device);
  }
  const isSamePort = cause.port === undefined || symptom.port === undefined || cause.port === symptom.port;
  return cause.device === symptom.device && isSamePort;
}

/** A cause without times held all along. */
function follows(symptom: Finding, { first, last }: Finding): boolean {
  if (first === undefined || last === undefined) return true;
  return symptom.first !== undefined && symptom.first >= first - MAX_LEAD_MS && symptom.first <= last + MAX_LAG_MS;
}

function explains(cause: Finding, symptom: Finding): boolean {
  const canExplain = FINDING_KINDS.get(cause.kind)?.explains?.includes(symptom.kind) ?? false;
  return canExplain && isAtSamePlace(cause, symptom) && follows(symptom, cause);
}

/** A note is too weak to be blamed for anything. */
function canBeCause({ kind, severity }: Finding): boolean {
  return (severity === "warning" || severity === "critical") && FINDING_KINDS.get(kind)?.explains !== undefined;
}

function withSymptoms(cause: Finding, symptoms: readonly Finding[]): HealthFinding[] {
  const lines = symptoms.map(({ summary, evidence }) => `Likely effect: ${[summary, evidence.join("; ")].join(" ")}`);
  // A cause is as serious as the worst that it does, so it always comes before its symptoms.
  const severity = worstOf([cause, ...symptoms].map((finding) => finding.severity));
  return [
    { ...cause, severity, evidence: [...cause.evidence, ...lines] },
    ...symptoms.map((symptom) => ({ ...symptom, cause: cause.kind })),
  ];
}

/** A setting that is only unusual is worth a look once something fails that it could explain. */
function withPossibleCauses(symptom: Finding, findings: readonly Finding[]): Finding {
  if (symptom.severity === "note") return symptom;
  const lines = findings.filter((each) =>
    each.severity === "note" && each.first === undefined && explains(each, symptom)
  )
    .map(({ summary }) => `Possible cause: ${summary}`);
  return lines.length > 0 ? { ...symptom, evidence: [...symptom.evidence, ...lines] } : symptom;
}

/** The causes that explain something come first, each followed by its symptoms. Nothing is left out. */
export function joinCauses(findings: readonly Finding[]): HealthFinding[] {
  const candidates = findings.filter(canBeCause);
  const isRoot = (cause: Finding): boolean => !candidates.some((other) => explains(other, cause));
  const rootsFirst = [...candidates.filter(isRoot), ...candidates.filter((cause) => !isRoot(cause))];
  const unjoined = new Set(findings);
  const joined: HealthFinding[] = [];
  for (const cause of rootsFirst) {
    if (!unjoined.has(cause)) continue;
    const symptoms = [...unjoined].filter((finding) => finding !== cause && explains(cause, finding));
    if (symptoms.length === 0) continue;
    for (const finding of [cause, ...symptoms]) unjoined.delete(finding);
    joined.push(...withSymptoms(cause, symptoms));
  }
  return [...joined, ...Array.from(unjoined, (finding) => withPossibleCauses(finding, findings))];
}
