// Reads many files in one trip to a worker. A trip to the thread pool for each file costs more than the read, and far
// more on a busy host.
import { TIMED_OUT, within } from "./clock.ts";

/** It gives null for whatever is not plain ASCII or fails, which the caller reads again with more care. */
const WORKER = `
const ascii = new TextDecoder();
function read(path) {
  try {
    const bytes = Deno.readFileSync(path);
    return bytes.every((byte) => byte < 128) ? ascii.decode(bytes.at(-1) === 10 ? bytes.subarray(0, -1) : bytes) : null;
  } catch {
    return null;
  }
}
onmessage = ({ data: [folder, paths] }) => postMessage(paths.map((path) => read(folder + "/" + path)));
postMessage([]);`;

const PATIENCE_MILLISECONDS = 500;

type Texts = (string | null)[];

export class BatchReader {
  #worker: Worker | undefined;
  #isClosed = false;
  /** The batches that the worker owes, oldest first. */
  readonly #owed: ((texts: Texts | "slow" | undefined) => void)[] = [];
  /** Messages to let pass before it is free: the one that says that it has started, and batches that were given up. */
  #late = 1;
  #answered = (): void => {};

  /** Gives undefined when the worker is not free, and "slow" if this very batch held it up. */
  read(folder: string, paths: readonly string[]): Promise<Texts | "slow" | undefined> {
    if (!this.#worker && !this.#isClosed && "Deno" in globalThis) this.#start();
    if (this.#late > 0 || this.#isClosed) return Promise.resolve(undefined);
    this.#worker!.postMessage([folder, paths]);
    return new Promise((resolve) => {
      if (this.#owed.push(resolve) === 1) this.#watch();
    });
  }

  #start(): void {
    this.#worker = new Worker(`data:text/javascript,${encodeURIComponent(WORKER)}`, { type: "module" });
    this.#worker.onmessage = ({ data }) => {
      if (this.#late > 0) return void this.#late--;
      this.#answered();
      this.#owed.shift()?.(data);
      if (this.#owed.length > 0) this.#watch();
    };
    this.#worker.onerror = (event) => {
      event.preventDefault();
      this.close();
    };
  }

  async #watch(): Promise<void> {
    const oldest = this.#owed[0], answer = new Promise<void>((resolve) => this.#answered = resolve);
    if (await within(PATIENCE_MILLISECONDS, answer) !== TIMED_OUT || this.#owed[0] !== oldest) return;
    this.#late = this.#owed.length;
    this.#owed.splice(0).forEach((resolve, i) => resolve(i === 0 ? "slow" : undefined));
  }

  close(): void {
    this.#isClosed = true;
    this.#worker?.terminate();
    this.#answered();
    for (const resolve of this.#owed.splice(0)) resolve(undefined);
  }
}
