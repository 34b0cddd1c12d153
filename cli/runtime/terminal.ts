// Takes over the real terminal for a full-screen view, and gives it back whatever happens.
import { openSync } from "node:fs";
import process from "node:process";
import { isatty, ReadStream } from "node:tty";
import type { Output } from "../io.ts";

// The other screen, no cursor and no wrapping of long lines; and the reverse.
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

export class Terminal {
  readonly #output: Output;
  readonly #keyboard: ReadStream | undefined = openKeyboard();
  #listeners: [string, () => void][] = [];
  #isTaken = false;

  constructor(output: Output) {
    this.#output = output;
  }

  open(handlers: TerminalHandlers): void {
    const resume = (): void => {
      this.#take();
      handlers.redraw();
    };
    const stop = (): void => {
      this.#giveBack();
      process.kill(process.pid, "SIGSTOP");
    };
    const signals: [string, () => void][] = [["SIGTSTP", stop], ["SIGCONT", resume], ["SIGQUIT", handlers.quit]];
    this.#listeners = [
      ["exit", () => this.#giveBack()],
      ["SIGWINCH", () => setTimeout(handlers.redraw)],
      ...process.platform === "win32" ? [] : signals,
    ];
    // The size is followed from the first time that it is asked for.
    this.size();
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

  /** Ctrl-Z, which raw mode delivers as a key. The whole group stops, so that a wrapper such as `deno task` does too. */
  suspend(): void {
    if (process.platform === "win32") return;
    this.#giveBack();
    process.kill(0, "SIGTSTP");
  }

  close(): void {
    for (const [event, listener] of this.#listeners) process.off(event, listener);
    this.#giveBack();
    this.#keyboard?.pause();
  }

  #take(): void {
    // A shell that saw this process stop has put back its own settings, which the stream does not know.
    if (this.#isTaken) this.#keyboard?.setRawMode(false);
    this.#isTaken = true;
    this.#keyboard?.setRawMode(true);
    this.#output.write(ENTER);
  }

  #giveBack(): void {
    if (!this.#isTaken) return;
    this.#isTaken = false;
    try {
      this.#keyboard?.setRawMode(false);
      this.#output.write(LEAVE);
    } catch {
      // The terminal has hung up, so there is nothing to restore.
    }
  }
}
