// The loops of `top`: with a screen and keys, and without.
import { sampleSteps } from "../../analysis/sampling/steps.ts";
import type { Source } from "../../sources/source.ts";
import { plainFrame, screenFrame, type ScreenSize } from "./frame.ts";
import { paint } from "./line.ts";
import type { Snapshot, TopModel } from "./monitor.ts";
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
  monitor: TopModel,
  { seconds, count, marks, signal }: TopOptions,
  write: (text: string) => void,
): Promise<void> {
  let printed = new Set<unknown>();
  let hasPrinted = false;
  const readProcesses = (): Promise<unknown> =>
    Promise.all(monitor.snapshot.devices.map(({ name }) => monitor.readProcesses(name)));
  const print = (snapshot: Snapshot): void => {
    write(plainFrame(snapshot, snapshot.events.filter((event) => !printed.has(event)), marks));
    printed = new Set(snapshot.events);
    hasPrinted = true;
  };
  for await (const { index } of sampleSteps(source, { interval: seconds, count, signal })) {
    // The model took the first sample when it was opened.
    if (index > 0) await monitor.sample();
    // In a capture the next reading is at hand and may take one back, so each frame waits for it.
    if (source.ends && index > 1) print(monitor.previous!);
    await readProcesses();
    if (!source.ends && index > 0) print(monitor.snapshot);
  }
  if (source.ends || !hasPrinted) print(monitor.snapshot);
}

/** The full-screen view. Keys take effect at once, whatever `run` is waiting for. */
export class InteractiveTop {
  readonly #source: Source;
  readonly #monitor: TopModel;
  readonly #screen: Screen;
  readonly #options: TopOptions & { withStyles: boolean };
  readonly #quit = new AbortController();
  readonly #signal: AbortSignal;
  #view: View = INITIAL_VIEW;
  #hasEnded = false;
  #isReadingProcesses = false;
  #failure: { error: unknown } | undefined;
  #wake = (): void => {};

  constructor(source: Source, monitor: TopModel, screen: Screen, options: TopOptions & { withStyles: boolean }) {
    this.#source = source;
    this.#monitor = monitor;
    this.#screen = screen;
    this.#options = options;
    this.#signal = AbortSignal.any([options.signal, this.#quit.signal]);
    this.#signal.addEventListener("abort", () => this.#wake());
  }

  quit(): void {
    this.#quit.abort();
  }

  press(key: string): void {
    const device = this.#selectedDevice();
    const view = press(this.#view, key, this.#monitor.snapshot);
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
      const size = this.#screen.size();
      const { marks, withStyles } = this.#options;
      const lines = screenFrame(this.#monitor.snapshot, this.#view, size, { marks, hasEnded: this.#hasEnded });
      this.#screen.draw(lines.map((line) => paint(line, size.columns, withStyles)));
    } catch (error) {
      this.#fail(error);
    }
  }

  async run(): Promise<void> {
    const { seconds, count } = this.#options;
    let samples = 0;
    for await (const { index } of sampleSteps(this.#source, { interval: seconds, signal: this.#signal })) {
      await this.#whilePaused();
      if (this.#signal.aborted) break;
      // The model took the first sample when it was opened.
      if (index > 0) await this.#monitor.sample();
      samples = index;
      this.redraw();
      await this.#readProcesses();
      if (index === count || this.#signal.aborted) break;
      // A capture moves on at once, and so has to be held to the pace at which it was made.
      if (this.#source.ends) await this.#wait(seconds);
      await this.#whilePaused();
    }
    this.#hasEnded = samples < count;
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
