import { formatOffset } from "../format.ts";
import type { Contents, ListState, MessageService } from "../messages/service.ts";
import type { History } from "../model/history.ts";
import type { HistoryService } from "../history/service.ts";
import type { ResourceTableName } from "../resources/kinds.ts";
import type { DumpSummary } from "../resources/snapshot.ts";
import { connect, explain, type Remote } from "../rpc.ts";
import { startWorker } from "./start-worker.ts";

/** `list`: more messages, or other ones. `history`: it is known, or never will be. `status`: progress or remarks. */
type Change = "list" | "history" | "status";

const MAX_SNAPSHOT_BYTES = 8 * 1024 * 1024;

/** A browser stops reading a file once it changes, as a running recording does. A worker explains any failure. */
async function snapshot(file: Blob): Promise<Blob> {
  return file.size > MAX_SNAPSHOT_BYTES
    ? file
    : await file.arrayBuffer().then((bytes) => new Blob([bytes]), () => file);
}

/**
 * One open file. One worker lists its messages and another replays it, so that a long replay never holds up scrolling.
 */
export class Capture {
  readonly name: string;
  readonly file: Blob;
  readonly messages: Remote<MessageService>;
  readonly replay: Remote<HistoryService>;
  list: ListState = { progress: 0, total: 0, shown: 0, isSearching: false, columns: [] };
  contents: Contents | undefined;
  history: History | undefined;
  /** Why there is no history. */
  historyFailure: string | undefined;
  /** What is being done, until all is done. */
  work: { what: string; progress: number } | undefined;
  readonly #workers = [startWorker(), startWorker()];
  readonly #changes = new EventTarget();
  readonly #closing = new AbortController();
  #isCancelled = false;
  #momentRequests = 0;

  constructor(name: string, file: Blob) {
    this.name = name;
    this.file = file;
    this.messages = connect<MessageService, ListState>(this.#workers[0], "messages", (list) => {
      this.list = list;
      this.#emit("list");
      if (!this.contents) this.#setWork({ what: "Decoding", progress: list.progress });
    });
    this.replay = connect<HistoryService, number>(this.#workers[1], "history", (progress) => {
      if (this.work) this.#setWork({ what: "Replaying", progress });
    });
  }

  /** Aborts when the capture is closed. */
  get signal(): AbortSignal {
    return this.#closing.signal;
  }

  on(change: Change, listener: () => void): void {
    this.#changes.addEventListener(change, listener);
  }

  /** Starts one more worker, for a view that only some captures have. It ends when the capture is closed. */
  startService<Service>(name: string): Remote<Service> {
    const worker = startWorker();
    this.#workers.push(worker);
    return connect<Service, never>(worker, name, () => {});
  }

  /** `damage` says what was cut off the files from which this one was joined. */
  async read(damage?: string): Promise<void> {
    this.#setWork({ what: "Decoding", progress: 0 });
    const file = await snapshot(this.file);
    this.contents = await this.messages.read(file);
    try {
      if (this.#isCancelled) return;
      this.#setWork({ what: "Replaying", progress: 0 });
      this.history = await this.replay.read(file, damage);
    } catch (error) {
      this.historyFailure = explain(error);
    } finally {
      this.#setWork(undefined);
      this.#emit("history");
    }
  }

  /** Undefined if it was cancelled, or another moment was asked for meanwhile. */
  async resourcesAt(time: number): Promise<Record<ResourceTableName, DumpSummary> | undefined> {
    const [start, end] = this.history!.range, request = ++this.#momentRequests;
    // Most replays are over before a progress bar could be read.
    const timer = setTimeout(() => this.#setWork({ what: "Replaying", progress: 0 }), 150);
    try {
      return await this.replay.goTo(time < end ? formatOffset(time - start) : undefined, this.contents!.singleGets);
    } finally {
      clearTimeout(timer);
      if (request === this.#momentRequests) this.#setWork(undefined);
    }
  }

  get isCancelled(): boolean {
    return this.#isCancelled;
  }

  /** Stops reading, and keeps the messages so far. */
  cancel(): void {
    if (!this.work) return;
    this.#isCancelled = true;
    this.messages.cancel();
    this.replay.cancel();
  }

  close(): void {
    for (const worker of this.#workers) worker.terminate();
    this.#closing.abort();
  }

  #setWork(work: Capture["work"]): void {
    this.work = work;
    this.#emit("status");
  }

  #emit(change: Change): void {
    this.#changes.dispatchEvent(new Event(change));
  }
}
