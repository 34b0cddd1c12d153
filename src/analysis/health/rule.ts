// What a rule of `check` is. To add one, write a file under rules/ and name it in rules.ts.
import type { Device, Source } from "../../sources/source.ts";
import type { TrackedPort } from "../counters/tracker.ts";
import type { Sample } from "../counters/types.ts";
import type { Finding } from "../verdict/finding.ts";
import type { PortChange } from "../counters/port-watch.ts";
import type { Baseline } from "./baseline.ts";
import type { Expectations } from "./expectations.ts";
import type { LimitForm, Threshold } from "./thresholds.ts";

/** What the user asked for. */
export interface HealthSettings extends Expectations {
  thresholds: readonly Threshold[];
}

/** One sample of the window. */
export interface Observation {
  source: Source;
  /** Only the chosen devices are in it. */
  sample: Sample;
  /** The ports that exist, with their counters' growth. One whose `port` is null has a whole device's counters. */
  ports: readonly TrackedPort[];
  /** What happened to ports since the sample before. */
  changes: readonly PortChange[];
  /** The chosen devices that netlink shows. */
  devices: readonly Device[];
  isFirst: boolean;
}

/** The last sample of a baseline. Its `source` is that capture, and its ports have the IDs that they have later. */
export type BaselineObservation = Observation & Baseline;

/**
 * Something that rules need to know. A check makes one of each class, which its rules share. A fact does all the
 * reading, and must not throw for what the source lacks: it leaves that for its rules to report as not checked.
 */
export interface Fact {
  /** Called before the first sample, with --baseline. The growth in that sample then covers the time between. */
  baseline?(observation: BaselineObservation): void | Promise<void>;
  /** Called for every sample, also of a week's recording: it must be cheap, and must keep only a summary. */
  observe?(observation: Observation): void | Promise<void>;
  /** Called once with the last sample, after `observe`. This is the place for what is costly or rarely changes. */
  finish?(observation: Observation): void | Promise<void>;
}

export interface FactContext {
  settings: HealthSettings;
  /** Another fact, for a constructor to keep. It sees each sample before the fact that asks for it. */
  fact<Instance extends Fact>(type: FactClass<Instance>): Instance;
}

export type FactClass<Instance extends Fact = Fact> = new (context: FactContext) => Instance;

export interface RuleResult {
  findings: Finding[];
  /** Each as `what: why`, without a full stop. Equal lines from several rules are shown once. */
  notChecked?: string[];
}

/** A kind of finding. Its name is also what turns it off, or changes its severity, in a thresholds file. */
export interface KindSpec {
  /** What a limit for it looks like, if the rule looks one up with `thresholdsFor`. */
  limit?: LimitForm;
  /** It is a category of counters, each of which can have thresholds of its own. */
  isCounterCategory?: true;
  /** The kinds of finding that this one causes. Those on the same port are joined to it, and come after it. */
  explains?: readonly string[];
}

export interface Rule<Facts extends Record<string, Fact> = Record<string, Fact>> {
  /** Every kind of finding that it gives. */
  kinds: Readonly<Record<string, KindSpec>>;
  /** Its default thresholds. */
  thresholds?: readonly Threshold[];
  facts: { [Name in keyof Facts]: FactClass<Facts[Name]> };
  /** Called once, at the end of the window. It reads nothing, and changes no fact. */
  judge(facts: Facts, settings: HealthSettings): RuleResult;
}

/** Returns `rule`, with the types of `judge`'s facts inferred from `facts`. */
export function defineRule<Facts extends Record<string, Fact>>(rule: Rule<Facts>): Rule {
  return rule as Rule;
}
