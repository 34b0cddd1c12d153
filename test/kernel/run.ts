// Runs the kernel tests, or one script, on Debian's kernels in QEMU. See docs/kernel-tests.md.
import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { checkout, DEFAULT_TIMEOUT_SECONDS, type GuestOptions, runInGuest, shellQuote } from "./vm/guest.ts";
import { messageOf } from "./vm/host-command.ts";
import { fetchKernel, KERNEL_NAMES, type KernelName } from "./vm/kernels.ts";
import { relayLines } from "./vm/lines.ts";
import { emptyTally, readTally, type Tally } from "./vm/tally.ts";

const USAGE = `Usage: run.ts [--kernel 6.1|6.12|newest]... [OPTION]... [FILE.test.ts]...
       run.ts [--kernel 6.1|6.12|newest] [OPTION]... (--script FILE | -c COMMANDS)
Options, for each guest: --timeout SECONDS, --memory MIB, --cpus N, --exchange FOLDER`;

const PARALLEL_GUESTS = 2;
/** The emulator translates all the code that V8 compiles, which costs the suites more than it saves. */
const INTERPRET = "--v8-flags=--no-opt,--no-maglev,--no-sparkplug,--single-threaded";
const here = join(checkout, "test/kernel");
const suiteRunner = join(here, "vm/run-suites.ts");

async function main(): Promise<number> {
  const text = { type: "string" } as const;
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      kernel: { ...text, multiple: true },
      script: text,
      command: { ...text, short: "c" },
      timeout: text,
      memory: text,
      cpus: text,
      exchange: text,
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) {
    console.log(USAGE);
    return 0;
  }
  const kernels = values.kernel && [...new Set(values.kernel.map(kernelNamed))];
  const options: GuestOptions = {
    timeoutSeconds: positiveNumber("timeout", values.timeout),
    memoryMiB: positiveNumber("memory", values.memory),
    cpus: positiveNumber("cpus", values.cpus),
    exchange: values.exchange,
  };
  const script = values.script ? Deno.readTextFileSync(values.script) : values.command;
  if (script === undefined) return await runTests(testFiles(positionals), kernels, options);
  if (positionals.length || (kernels && kernels.length > 1)) throw new Error("a script takes one kernel and no tests");
  return await runInGuest(script, { ...options, kernel: kernels?.[0] });
}

function kernelNamed(name: string): KernelName {
  const kernel = KERNEL_NAMES.find((known) => known === name);
  if (!kernel) throw new Error(`no kernel is called ${name}: choose from ${KERNEL_NAMES.join(", ")}`);
  return kernel;
}

function positiveNumber(option: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (!(Number(text) > 0)) throw new Error(`--${option} takes a positive number, not ${text}`);
  return Number(text);
}

function testFiles(named: string[]): string[] {
  if (named.length) return named.map((file) => Deno.realPathSync(resolve(file)));
  return [here, join(here, "host")].filter(existsSync).flatMap((folder) =>
    [...Deno.readDirSync(folder)].map(({ name }) => join(folder, name)).filter((file) => file.endsWith(".test.ts"))
  ).sort();
}

async function runTests(files: string[], named: KernelName[] | undefined, options: GuestOptions): Promise<number> {
  const hostFiles = files.filter((file) => basename(dirname(file)) === "host");
  const guestFiles = files.filter((file) => !hostFiles.includes(file));
  // The newest kernel has the most tests, so it starts first.
  const kernels = guestFiles.length ? named ?? KERNEL_NAMES.toReversed() : [];
  const jobs = kernels.map((kernel) => () => testKernel(kernel, guestFiles, options, !named));
  if (hostFiles.length) jobs.push(() => testHost(hostFiles, options));

  const tallies: Tally[] = [];
  await Promise.all(Array.from({ length: PARALLEL_GUESTS }, async () => {
    for (let job; (job = jobs.shift());) tallies.push(await job());
  }));

  const failures = tallies.flatMap((tally) => tally.failures);
  const sum = (count: (tally: Tally) => number) => tallies.reduce((total, tally) => total + count(tally), 0);
  console.log();
  for (const failure of failures) console.log(`FAILED ${failure}`);
  console.log(`${sum((tally) => tally.passed)} passed, ${sum((tally) => tally.failed)} failed`);
  return failures.length ? 1 : 0;
}

async function testKernel(kernel: KernelName, files: string[], base: GuestOptions, mayBeSkipped: boolean) {
  const say = (line: string) => console.log(`[${kernel}] ${line}`);
  try {
    say(`Linux ${(await fetchKernel(kernel)).release}`);
  } catch (error) {
    if (kernel !== "newest" || !mayBeSkipped) return tallied(kernel, () => Promise.reject(error));
    say(`skipped, since backports cannot be had: ${messageOf(error)}`);
    return emptyTally();
  }
  const exchange = join(base.exchange ?? join(checkout, ".cache/kernel"), kernel);
  const tallyName = `tally-${Deno.pid}.json`;
  const argv = ["deno", "run", "-A", INTERPRET, suiteRunner, `/exchange/${tallyName}`, ...files];
  const options = { ...base, kernel, exchange, precompile: [suiteRunner, ...files], onLine: say };
  return tallied(kernel, () => runInGuest(argv.map(shellQuote).join(" "), options), join(exchange, tallyName));
}

function testHost(files: string[], { timeoutSeconds = DEFAULT_TIMEOUT_SECONDS }: GuestOptions): Promise<Tally> {
  const tallyFile = Deno.makeTempFileSync({ prefix: "rdmamon-tally-" });
  const command = new Deno.Command("setpriv", {
    args: ["--pdeathsig", "TERM", Deno.execPath(), "run", "-A", suiteRunner, tallyFile, ...files],
    cwd: checkout,
    stdout: "piped",
    stderr: "piped",
    signal: AbortSignal.timeout(timeoutSeconds * 1000),
  });
  return tallied("host", () => relayLines(command.spawn(), (line) => console.log(`[host] ${line}`)), tallyFile);
}

/** A run that breaks off keeps the results it had, and counts as one more failure. */
async function tallied(place: string, run: () => Promise<number>, tallyFile?: string): Promise<Tally> {
  const ending = await run().then((code) => `the tests ended early, with code ${code}`, messageOf);
  const tally = tallyFile ? readTally(tallyFile) : emptyTally();
  if (tallyFile) await Deno.remove(tallyFile).catch(() => {});
  if (!tally.finished) {
    console.log(`[${place}] ${ending}`);
    tally.failed++;
    tally.failures.push(ending.split("\n")[0]);
  }
  return { ...tally, failures: tally.failures.map((failure) => `[${place}] ${failure}`) };
}

// Unlike death by the signal, this removes the guests' temporary files.
Deno.addSignalListener("SIGINT", () => Deno.exit(130));
Deno.addSignalListener("SIGTERM", () => Deno.exit(143));

try {
  Deno.exitCode = await main();
} catch (error) {
  console.error(`run.ts: ${messageOf(error)}`);
  Deno.exitCode = 1;
}
