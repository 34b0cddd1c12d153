// A terminal for tests: one pane with a shell, on a tmux server of its own.
import { output, run, waitFor } from "../../support/mod.ts";

export class Pane {
  readonly #folder = Deno.makeTempDirSync({ prefix: "rdmamon-tmux-" });
  readonly #tmux = ["tmux", "-u", "-f", "/dev/null", "-S", `${this.#folder}/socket`];

  constructor(columns: number, rows: number) {
    const shell = "env -u NO_COLOR LC_ALL=C.UTF-8 TZ=UTC HISTFILE= PS1='$ ' bash --norc --noprofile --noediting";
    this.#ask("new-session", "-d", "-x", `${columns}`, "-y", `${rows}`, shell, ";", "set", "status", "off");
    this.resize(columns, rows);
  }

  #ask(...args: string[]): string {
    return output([...this.#tmux, ...args]);
  }

  type(commandLine: string): void {
    this.#ask("send-keys", "-l", `${commandLine}\n`);
  }

  press(...keys: string[]): void {
    this.#ask("send-keys", ...keys);
  }

  resize(columns: number, rows: number): void {
    this.#ask("resize-window", "-x", `${columns}`, "-y", `${rows}`);
  }

  screen({ withStyles = false } = {}): string {
    return this.#ask("capture-pane", "-p", ...withStyles ? ["-e"] : []);
  }

  /** The screen, once it shows `pattern`. */
  see(pattern: RegExp): Promise<string> {
    return waitFor(() => `${pattern} on this screen:\n${this.screen()}`, () => {
      const screen = this.screen();
      return pattern.test(screen) ? screen : "";
    }, 30);
  }

  /** What a program can leave changed: the screen in use, the cursor, wrapping, and the line discipline. */
  modes(): string {
    const [tty, flags] = this.#ask("display", "-p", "#{pane_tty} #{alternate_on}#{cursor_flag}#{wrap_flag}").split(" ");
    return flags + output(["stty", "-g", "-F", tty]);
  }

  close(): void {
    run([...this.#tmux, "kill-server"]);
    Deno.removeSync(this.#folder, { recursive: true });
  }
}
