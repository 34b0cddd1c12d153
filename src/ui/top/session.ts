// The loops of `top`: with a screen and keys, and without.
import type { Source } from "../../sources/source.ts";
import { plainFrame, screenFrame, type ScreenSize } from "./frame.ts";
import { paint } from "./line.ts";
import type { Monitor } from "./monitor.ts";
import { INITIAL_VIEW, press, selectedPort, shownPorts, type View } from "./view.ts";

export interface TopOptions {
  seconds: number;
  /** How many samples to show after the first, which has no rates. */
  count: number;
  marks: string;
  signal: AbortSignal;
}

export interface Screen {
  size(): ScreenSize;
  draw(lines: readonly string[]): void;
}

/** Prints a frame for each sample. The first is printed only if no other follows. */
export async function printFrames(
  source: Source,
  monitor: Monitor,
  { seconds, count, marks, signal }: TopOptions,
  write: (text: string) => void,
): Promise<void> {
  let printed = new Set<unknown>(), frames = 0;
  const readProcesses = (): Promise<unknown> =>
    Promise.all(monitor.snapshot.devices.map(({ name }) => monitor.readProcesses(name)));
  const print = (): void => {
    const { events } = monitor.snapshot;
    write(plainFrame(monitor.snapshot, events.filter((event) => !printed.has(event)), marks));
    printed = new Set(events);
  };
  await readProcesses();
  for (; frames < count && await source.advance(seconds, signal); frames++) {
    await monitor.sample();
    await readProcesses();
    print();
  }
  if (frames === 0) print();
}

/** The full-screen view. Keys take effect at once, whatever `run` is waiting for. */
export class Session {
  readonly #source: Source;
  readonly #monitor: Monitor;
  readonly #screen: Screen;
  readonly #options: TopOptions & { withStyles: boolean };
  readonly #quit = new AbortController();
  readonly #signal: AbortSignal;
  #view: View = INITIAL_VIEW;
  #hasEnded = false;
  #isReadingProcesses = false;
  #failure: { error: unknown } | undefined;
  #wake = (): void => {};

  constructor(source: Source, monitor: Monitor, screen: Screen, options: TopOptions & { withStyles: boolean }) {
    [this.#source, this.#monitor, this.#screen, this.#options] = [source, monitor, screen, options];
    this.#signal = AbortSignal.any([options.signal, this.#quit.signal]);
    this.#signal.addEventListener("abort", () => this.#wake());
  }

  quit(): void {
    this.#quit.abort();
  }

  press(key: string): void {
    const device = this.#selectedDevice(), view = press(this.#view, key, this.#monitor.snapshot);
    if (!view) return this.quit();
    if (view.isPaused !== this.#view.isPaused) this.#wake();
    this.#view = view;
    this.redraw();
    if (this.#selectedDevice() !== device) this.#readProcesses().catch((error) => this.#fail(error));
  }

  /** Never throws, since it is called from handlers: a failure ends `run` instead. */
  redraw(): void {
    if (this.#signal.aborted) return;
    try {
      const size = this.#screen.size(), { marks, withStyles } = this.#options;
      const lines = screenFrame(this.#monitor.snapshot, this.#view, size, { marks, hasEnded: this.#hasEnded });
      this.#screen.draw(lines.map((line) => paint(line, size.columns, withStyles)));
    } catch (error) {
      this.#fail(error);
    }
  }

  async run(): Promise<void> {
    const { seconds, count } = this.#options, source = this.#source;
    this.redraw();
    await this.#readProcesses();
    for (let samples = 0; samples < count && !this.#signal.aborted; samples++) {
      // A capture moves on at once, and so has to be held to the pace at which it was made.
      if (source.ends) await this.#wait(seconds);
      await this.#whilePaused();
      this.#hasEnded = !await source.advance(seconds, this.#signal);
      if (this.#hasEnded) break;
      await this.#whilePaused();
      if (this.#signal.aborted) break;
      await this.#monitor.sample();
      this.redraw();
      await this.#readProcesses();
    }
    this.redraw();
    while (this.#hasEnded && count === Infinity && !this.#signal.aborted) await this.#wait();
    if (this.#failure) throw this.#failure.error;
  }

  #fail(error: unknown): void {
    this.#failure ??= { error };
    this.quit();
  }

  #selectedDevice(): string | undefined {
    return selectedPort(shownPorts(this.#monitor.snapshot, this.#view), this.#view)?.device;
  }

  /** One reading at a time: a key that is held down skips the devices that it passes. */
  async #readProcesses(): Promise<void> {
    if (this.#isReadingProcesses) return;
    this.#isReadingProcesses = true;
    try {
      for (let read, device; (device = this.#selectedDevice()) && device !== read; read = device) {
        if (this.#signal.aborted) return;
        await this.#monitor.readProcesses(device);
        this.redraw();
      }
    } finally {
      this.#isReadingProcesses = false;
    }
  }

  async #whilePaused(): Promise<void> {
    while (this.#view.isPaused && !this.#signal.aborted) await this.#wait();
  }

  /** Until the time is up, or a pause begins or ends, or the session does. */
  #wait(seconds: number = 3600): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, Math.min(seconds, 3600) * 1000);
      this.#wake = () => resolve(clearTimeout(timer));
    });
  }
}
