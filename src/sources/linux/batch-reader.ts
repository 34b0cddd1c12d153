// Reads many files in one trip to a worker. A trip to the thread pool for each file costs more than the read, and far
// more on a busy host.
import { TIMED_OUT, within } from "./clock.ts";

/** Stands for a file that fails or is not short plain text, which the caller reads again with more care. */
export const UNREAD = "\x01";

// It takes a folder and paths, and gives texts, each list joined by NUL. libc's calls cost a third of Deno's own.
const WORKER = `
const { openat, read, close } = Deno.dlopen("libc.so.6", {
  openat: { parameters: ["i32", "buffer", "i32"], result: "i32" },
  read: { parameters: ["i32", "buffer", "u32"], result: "i32" },
  close: { parameters: ["i32"], result: "i32" },
}).symbols;
const AT_FDCWD = -100, O_CLOEXEC = 0x80000, utf8 = new TextEncoder(), bytes = new Uint8Array(512);
function textOf(file) {
  if (file < 0) return "${UNREAD}";
  const size = read(file, bytes, bytes.length);
  close(file);
  if (size < 0 || size === bytes.length) return "${UNREAD}";
  let text = "";
  for (let i = 0, end = bytes[size - 1] === 10 ? size - 1 : size; i < end; i++) {
    if (bytes[i] < 2 || bytes[i] > 127) return "${UNREAD}";
    text += String.fromCharCode(bytes[i]);
  }
  return text;
}
onmessage = ({ data }) => {
  const names = utf8.encode(data + "\\0"), folder = openat(AT_FDCWD, names, O_CLOEXEC), texts = [];
  for (let at = names.indexOf(0) + 1; at < names.length; at = names.indexOf(0, at) + 1) {
    texts.push(textOf(openat(folder, names.subarray(at), O_CLOEXEC)));
  }
  if (folder >= 0) close(folder);
  postMessage(texts.join("\\0"));
};
postMessage("");`;

/** Starting the worker costs about as much as reading this many files without it, so a short command never does. */
const FILES_BEFORE_START = 1000;
const PATIENCE_MILLISECONDS = 500;

type Texts = string[];

export class BatchReader {
  #worker: Worker | undefined;
  #isClosed = false;
  #files = 0;
  /** The batches that the worker owes, oldest first. */
  readonly #owed: ((texts: Texts | "slow" | undefined) => void)[] = [];
  /** Messages to let pass before it is free: the one that says that it has started, and batches that were given up. */
  #late = 1;
  #answered = (): void => {};

  /** Gives undefined when the worker is not free, and "slow" if this very batch held it up. */
  read(folder: string, paths: readonly string[]): Promise<Texts | "slow" | undefined> {
    const paysOff = (this.#files += paths.length) >= FILES_BEFORE_START;
    if (paysOff && !this.#worker && !this.#isClosed && "Deno" in globalThis) this.#start();
    if (this.#late > 0 || this.#isClosed) return Promise.resolve(undefined);
    this.#worker!.postMessage(`${folder}\0${paths.join("\0")}`);
    return new Promise((resolve) => {
      if (this.#owed.push(resolve) === 1) this.#watch();
    });
  }

  #start(): void {
    this.#worker = new Worker(`data:text/javascript,${encodeURIComponent(WORKER)}`, { type: "module" });
    this.#worker.onmessage = ({ data }) => {
      if (this.#late > 0) return void this.#late--;
      this.#answered();
      this.#owed.shift()?.(data.split("\0"));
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
