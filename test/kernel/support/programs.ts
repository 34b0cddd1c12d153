// Running programs from a test, in a guest or on the host.
import { spawnSync } from "node:child_process";
import { constants } from "node:os";
import { waitFor, within } from "./wait.ts";

export interface Outcome {
  /** As a shell gives it: 128 plus the number of a fatal signal. */
  code: number;
  stdout: string;
  stderr: string;
}

export interface ProgramOptions {
  env?: Record<string, string>;
  cwd?: string;
}

export interface RunOptions extends ProgramOptions {
  input?: string | Uint8Array;
  timeoutSeconds?: number;
}

/** Runs a program to its end, whatever its exit code. Throws if it cannot start or takes too long. */
export function run(argv: string[], { input, env, cwd, timeoutSeconds = 120 }: RunOptions = {}): Outcome {
  const result = spawnSync(argv[0], argv.slice(1), {
    input,
    cwd,
    env: { ...Deno.env.toObject(), ...env },
    encoding: "utf8",
    maxBuffer: 1 << 28,
    timeout: timeoutSeconds * 1000,
    killSignal: "SIGKILL",
  });
  if (result.error) throw new Error(`${argv.join(" ")}: ${result.error.message}\n${result.stderr ?? ""}`);
  const code = result.status ?? 128 + constants.signals[result.signal!];
  return { code, stdout: result.stdout, stderr: result.stderr };
}

/** The standard output of a program that must succeed. */
export function output(argv: string[], options?: RunOptions): string {
  const { code, stdout, stderr } = run(argv, options);
  if (code !== 0) throw new Error(`${argv.join(" ")} exited with ${code}: ${stderr || stdout}`);
  return stdout;
}

/** The standard output of shell commands that must all succeed. */
export function sh(commands: string, options?: RunOptions): string {
  return output(["sh", "-ec", commands], options);
}

const running = new Set<Background>();

/** A program that runs beside the test. `stdout` and `stderr` grow whenever the test awaits. */
export class Background {
  stdout = "";
  stderr = "";
  readonly pid: number;
  readonly #name: string;
  readonly #child: Deno.ChildProcess;
  readonly #ended: Promise<Outcome>;

  constructor(argv: string[], options: ProgramOptions) {
    const streams = { stdin: "null", stdout: "piped", stderr: "piped" } as const;
    this.#name = argv.join(" ");
    this.#child = new Deno.Command(argv[0], { args: argv.slice(1), ...streams, ...options }).spawn();
    this.pid = this.#child.pid;
    running.add(this);
    this.#ended = Promise.all([this.#child.status, this.#collect("stdout"), this.#collect("stderr")])
      .then(([{ code }]) => {
        running.delete(this);
        return { code, stdout: this.stdout, stderr: this.stderr };
      });
  }

  async #collect(stream: "stdout" | "stderr"): Promise<void> {
    for await (const text of this.#child[stream].pipeThrough(new TextDecoderStream())) this[stream] += text;
  }

  get isRunning(): boolean {
    return running.has(this);
  }

  /** The first whole line, of either stream and since the start, that holds `pattern`. */
  waitForLine(pattern: string | RegExp, timeoutSeconds?: number): Promise<string> {
    const matches = (line: string) => typeof pattern === "string" ? line.includes(pattern) : line.search(pattern) >= 0;
    const what = () => `${pattern} from ${this.#name}, which printed:\n${(this.stdout + this.stderr).slice(-2000)}`;
    return waitFor(what, () => {
      const found = [this.stdout, this.stderr].flatMap((text) => text.split("\n").slice(0, -1)).find(matches);
      if (!found && !this.isRunning) throw new Error(`the program ended without ${what()}`);
      return found;
    }, timeoutSeconds);
  }

  /** Sends a signal to this program alone, unless it has ended. */
  signal(signal: Deno.Signal): void {
    try {
      this.#child.kill(signal);
    } catch (error) {
      const hasEnded = error instanceof TypeError || error instanceof Deno.errors.NotFound;
      if (!hasEnded) throw error;
    }
  }

  wait(timeoutSeconds = 60): Promise<Outcome> {
    return within(timeoutSeconds, `the end of ${this.#name}`, this.#ended);
  }

  stop(signal: Deno.Signal = "SIGTERM"): Promise<Outcome> {
    this.signal(signal);
    return this.wait();
  }
}

/** Starts a program in the background. If it is still running when its suite ends, it is killed. */
export function start(argv: string[], options: ProgramOptions = {}): Background {
  return new Background(argv, options);
}

export async function stopAll(): Promise<void> {
  const programs = [...running];
  running.clear();
  await Promise.all(programs.map((program) => program.stop("SIGKILL")));
}
