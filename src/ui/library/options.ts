// The options of `rdmamon/health`, and the check that a caller without types gave the right kinds of value.
import { RdmamonError } from "../../base/errors.ts";
import { didYouMean } from "../../base/text/suggest.ts";
import type { CaptureInput } from "../../capture/chunks.ts";

export interface ReadOptions {
  /** Names or indexes, in which `*` stands for anything. The default is every device. */
  devices?: readonly string[];
  /** Devices to leave out, in the same form. */
  exclude?: readonly string[];
  /** Where a capture ends: a `Date`, ISO 8601, or an offset from its start such as `+12s`. */
  at?: string | Date;
  /** Which host, where a capture holds several. */
  host?: string;
}

export interface WindowOptions extends ReadOptions {
  /** Where in a capture the window begins, in the same form as `at`. */
  since?: string | Date;
  /** How long to watch. A capture is by default watched to its end. */
  seconds?: number;
  /** Ends the window early. The result tells of the time up to then. */
  signal?: AbortSignal;
}

export interface CheckOptions extends WindowOptions {
  /** How many ports should be active; or which, as `mlx5_0/1`, or `mlx5_0` for all of a device's. */
  expectPorts?: number | readonly string[];
  /** The least rate of those ports, in Gb/s. */
  expectRate?: number;
  /** The text of a thresholds file. */
  thresholds?: string;
  /** An earlier capture of the same host. Growth is judged from its end. */
  baseline?: CaptureInput;
}

/** What a value must be, in words, and the test for it. */
type Requirement = readonly [description: string, isMet: (value: unknown) => boolean];
type Requirements<Options> = Readonly<Record<keyof Options, Requirement>>;

const isText = (value: unknown): boolean => typeof value === "string";
const isNames = (value: unknown): boolean => Array.isArray(value) && value.every(isText);
const isPositive = (value: unknown): boolean => typeof value === "number" && value > 0 && value < Infinity;
const isCount = (value: unknown): boolean => Number.isInteger(value) && (value as number) >= 0;

const NAMES: Requirement = ['an array of names, such as ["mlx5_0"]', isNames];
const TIME: Requirement = ["a Date, or text such as +12s", (value) => isText(value) || value instanceof Date];

export const READ_OPTIONS: Requirements<ReadOptions> = {
  devices: NAMES,
  exclude: NAMES,
  at: TIME,
  host: ["a name", isText],
};

export const WINDOW_OPTIONS: Requirements<WindowOptions> = {
  ...READ_OPTIONS,
  since: TIME,
  seconds: ["a number above zero", isPositive],
  signal: ["an AbortSignal", (value) => value instanceof AbortSignal],
};

export const CHECK_OPTIONS: Requirements<CheckOptions> = {
  ...WINDOW_OPTIONS,
  expectPorts: ["a whole number, or an array of names", (value) => isCount(value) || isNames(value)],
  expectRate: ["a number of Gb/s, such as 400", isPositive],
  thresholds: ["the text of a thresholds file", isText],
  baseline: ["a capture", (value) => typeof value === "object" && value !== null],
};

/** A misspelt option is refused too: ignoring `expectedPorts` would give a false OK. */
export function validateOptions(options: unknown, requirements: Readonly<Record<string, Requirement>>): void {
  if (typeof options !== "object" || options === null || options instanceof Date || Array.isArray(options)) {
    throw new RdmamonError("invalid", 'The options must be an object, such as { at: "+12s" }.');
  }
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(requirements, name)) {
      throw new RdmamonError("invalid", `There is no option "${name}".${didYouMean(name, Object.keys(requirements))}`);
    }
    const [description, isMet] = requirements[name];
    if (!isMet(value)) throw new RdmamonError("invalid", `The option "${name}" must be ${description}.`);
  }
}
