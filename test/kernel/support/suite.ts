// uvu suites with reasons for skips, time limits and clean-up.
import { suite } from "uvu";
import { stopAll } from "./programs.ts";
import { resetScene } from "./scenes.ts";
import { within } from "./wait.ts";

export interface TestOptions {
  /** The reason not to run, if there is one: `olderThan("6.12") && "no events"`. */
  skip?: string | false;
  /** For each test and hook. Default: 180. */
  timeoutSeconds?: number;
}

type Step = () => unknown;
type Hook = ((step: Step) => void) & { each(step: Step): void };

export interface Suite {
  (name: string, body: Step, options?: TestOptions): void;
  before: Hook;
  after: Hook;
  run(): void;
}

/** The guest's kernel as `--kernel` names it; undefined on the host. */
export const kernel = Deno.env.get("RDMAMON_TEST_KERNEL") as "6.1" | "6.12" | "newest" | undefined;

/** Whether the running kernel is older than `version`, such as "6.12". */
export function olderThan(version: string): boolean {
  const ordinal = (release: string) => {
    const [major, minor = 0] = release.split(".").map((part) => parseInt(part));
    return major * 1000 + minor;
  };
  return ordinal(Deno.osRelease()) < ordinal(version);
}

/** A suite for a guest. It starts with no RDMA device, and leaves none. */
export function kernelSuite(name: string, options: TestOptions = {}): Suite {
  return suiteWithReset(name, options, resetScene);
}

/** A suite for test/kernel/host/. Its background programs end with it. */
export function hostSuite(name: string, options: TestOptions = {}): Suite {
  return suiteWithReset(name, options, stopAll);
}

function suiteWithReset(suiteName: string, defaults: TestOptions, reset: Step): Suite {
  const inner = suite(suiteName);
  const skips: string[] = [];
  let testCount = 0;

  const limited = (what: string, step: Step, options: TestOptions = {}) => async () => {
    await within(options.timeoutSeconds ?? defaults.timeoutSeconds ?? 180, what, step());
  };
  // uvu swallows what a hook throws.
  const reported = (step: Step) => () =>
    limited("a hook", step)().catch((error) => {
      console.log(`A hook of "${suiteName}" failed:`, error);
      throw error;
    });
  const hook = (register: typeof inner.before): Hook =>
    Object.assign((step: Step) => register(reported(step)), { each: (step: Step) => register.each(reported(step)) });

  function test(name: string, body: Step, options: TestOptions = {}): void {
    if (defaults.skip) return;
    if (options.skip) return void skips.push(`Skipped "${name}": ${options.skip}`);
    testCount++;
    inner(name, limited("the test", body, options));
  }

  function run(): void {
    if (defaults.skip) skips.push(`Skipped "${suiteName}": ${defaults.skip}`);
    for (const skip of skips) console.log(skip);
    if (!testCount) return suite(suiteName).run();
    inner.after(reported(reset));
    inner.run();
  }

  // Again at the start, since a failing `after` hook of the previous suite cuts its clean-up short.
  inner.before(reported(reset));
  return Object.assign(test, { before: hook(inner.before), after: hook(inner.after), run });
}
