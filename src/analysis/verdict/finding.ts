/** A `note` is worth knowing and changes no verdict. `unknown` is something that should be measured and cannot be. */
export type Severity = "note" | "unknown" | "warning" | "critical";

/** Where a finding is. It has only the members that apply, and none if it is about everything. */
export interface Place {
  host?: string;
  /** By the name that it had then. */
  device?: string;
  port?: number;
}

/** One thing that a verdict found. Its text can hold names from outside, and is not escaped. */
export interface Finding<Kind extends string = string> extends Place {
  severity: Severity;
  /** A word in snake_case that scripts can rely on. */
  kind: Kind;
  /** One sentence. */
  summary: string;
  evidence: string[];
  /** The likely causes, and what to try next. */
  advice: string;
  /** When it was first and last seen, in milliseconds since 1970. Both are absent for what held all along. */
  first?: number;
  last?: number;
}

const LEAST_SERIOUS_FIRST: readonly Severity[] = ["note", "unknown", "warning", "critical"];

/** Sorts the more serious first. */
export function compareSeverity(a: Severity, b: Severity): number {
  return LEAST_SERIOUS_FIRST.indexOf(b) - LEAST_SERIOUS_FIRST.indexOf(a);
}

/** The most serious of `severities`, or `note` if there are none. */
export function worstOf(severities: readonly Severity[]): Severity {
  return severities.reduce((worst, severity) => compareSeverity(severity, worst) < 0 ? severity : worst, "note");
}

/** The place of a port, or of its device where `port` is null. */
export function placeOf({ device, port }: { device: string; port: number | null }): Place {
  return { device, port: port ?? undefined };
}
