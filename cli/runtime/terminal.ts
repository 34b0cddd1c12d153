// Takes over the real terminal for a full-screen view, and gives it back whatever happens.
import { openSync } from "node:fs";
import process from "node:process";
import { isatty, ReadStream } from "node:tty";
import { isShellJob } from "../../src/sources/linux/job-control.ts";
import type { Output } from "../io.ts";

// Switch to the alternate screen, hide the cursor and turn off line wrapping; and the reverse.
const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l";
const LEAVE = "\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l";

export interface TerminalHandlers {
  input(text: string): void;
  /** The screen has a new size, or has lost what was on it. */
  redraw(): void;
  quit(): void;
}

/** Keys come from the controlling terminal when standard input is taken, as by `--from -`. */
function openKeyboard(): ReadStream | undefined {
  try {
    return isatty(0) ? process.stdin : new ReadStream(openSync("/dev/tty", "r"));
  } catch {
    return undefined;
  }
}

const HAS_JOB_CONTROL = process.platform !== "win32";

export class Terminal {
  readonly #output: Output;
  readonly #keyboard: ReadStream | undefined = openKeyboard();
  readonly #onStopSignal = (): void => this.#stop(process.pid, "SIGTSTP");
  #handlers: TerminalHandlers | undefined;
  #listeners: [string, () => void][] = [];
  #isTaken = false;

  constructor(output: Output) {
    this.#output = output;
  }

  open(handlers: TerminalHandlers): void {
    this.#handlers = handlers;
    // The size is followed from the first time that it is asked for.
    this.size();
    this.#listeners = [["exit", () => this.#giveBack()], ["SIGWINCH", () => setTimeout(handlers.redraw)]];
    if (HAS_JOB_CONTROL) this.#listeners.push(["SIGCONT", () => this.#resume()], ["SIGQUIT", handlers.quit]);
    for (const [event, listener] of this.#listeners) process.on(event, listener);
    this.#keyboard?.setEncoding("utf8").on("data", handlers.input).on("end", handlers.quit).on("error", handlers.quit);
    this.#take();
  }

  size(): { columns: number; rows: number } {
    return { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
  }

  draw(lines: readonly string[]): void {
    if (this.#isTaken) this.#output.write(lines.map((line, row) => `\x1b[${row + 1}H\x1b[2K${line}`).join(""));
  }

  /** Ctrl-Z, which raw mode delivers as a key. The shell waits for the whole group, and `deno task` catches SIGTSTP. */
  suspend(): void {
    if (HAS_JOB_CONTROL) this.#stop(0, isShellJob() ? "SIGSTOP" : "SIGTSTP");
  }

  close(): void {
    this.#handlers = undefined;
    this.#giveBack();
    for (const [event, listener] of this.#listeners) process.off(event, listener);
    this.#keyboard?.pause();
  }

  #stop(pid: number, signal: "SIGSTOP" | "SIGTSTP"): void {
    this.#giveBack();
    process.kill(pid, signal);
    // Where no shell could continue it, as under `ssh -t`, the kernel ignores SIGTSTP.
    setTimeout(() => this.#resume(), 200);
  }

  #resume(): void {
    if (!this.#handlers) return;
    try {
      this.#take();
      this.#handlers.redraw();
    } catch {
      // The terminal hung up meanwhile.
      this.#handlers.quit();
    }
  }

  #take(): void {
    // After SIGSTOP the shell has put back its own settings, which the stream does not know.
    if (this.#isTaken) this.#keyboard?.setRawMode(false);
    else if (HAS_JOB_CONTROL) process.on("SIGTSTP", this.#onStopSignal);
    this.#isTaken = true;
    this.#keyboard?.setRawMode(true);
    this.#output.write(ENTER);
  }

  #giveBack(): void {
    if (!this.#isTaken) return;
    this.#isTaken = false;
    if (HAS_JOB_CONTROL) process.off("SIGTSTP", this.#onStopSignal);
    try {
      this.#keyboard?.setRawMode(false);
      this.#output.write(LEAVE);
    } catch {
      // The terminal has hung up, so there is nothing to restore.
    }
  }
}
