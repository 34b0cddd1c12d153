// A thread that reads files, under Deno or Node.js.
import { READ_WORKER_SOURCE } from "./generated/read-worker-source.ts";
import { BATCH_SEPARATOR, type WorkerReply, type WorkerRequest } from "./read-worker-protocol.ts";

interface Thread {
  postMessage(request: WorkerRequest): void;
  terminate(): unknown;
}

interface ThreadHandlers {
  reply(reply: WorkerReply): void;
  error(error: Error): void;
}

async function startThread(source: string, handlers: ThreadHandlers): Promise<Thread> {
  const url = new URL(`data:text/javascript,${encodeURIComponent(source)}`);
  if (!("Deno" in globalThis)) {
    const threads = await import("node:worker_threads");
    return new threads.Worker(url, { execArgv: [] }).on("message", handlers.reply).on("error", handlers.error);
  }
  const worker = new Worker(url, { type: "module" });
  worker.onmessage = ({ data }) => handlers.reply(data);
  worker.onerror = (event) => {
    event.preventDefault();
    handlers.error(new Error(event.message));
  };
  return worker;
}

export class ReadWorker {
  readonly #thread: Thread;
  readonly #pending = new Map<number, { resolve(value: string | Uint8Array): void; reject(error: unknown): void }>();
  #lastId = 0;
  #failure: Error | undefined;

  private constructor(thread: Thread) {
    this.#thread = thread;
  }

  /** Resolves once the thread takes requests, and rejects if it cannot start. */
  static start(source: string = READ_WORKER_SOURCE): Promise<ReadWorker> {
    return new Promise((resolve, reject) => {
      let worker: ReadWorker | undefined;
      const thread = startThread(source, {
        reply(reply): void {
          if (reply === "ready") thread.then((started) => resolve(worker = new ReadWorker(started)));
          else worker!.#settle(reply);
        },
        error: (error) => worker ? worker.#fail(error) : reject(error),
      });
      thread.catch(reject);
    });
  }

  /** Reads the files one after another, and holds up the whole worker meanwhile. A text may be `UNREAD`. */
  async readBatch(folder: string, paths: readonly string[]): Promise<string[]> {
    const texts = await this.#send({ id: ++this.#lastId, folder, paths: paths.join(BATCH_SEPARATOR) });
    return (texts as string).split(BATCH_SEPARATOR);
  }

  /** Under Deno each worker has a thread pool of its own, so that many of these can wait at once. */
  readFile(path: string): Promise<Uint8Array> {
    return this.#send({ id: ++this.#lastId, path }) as Promise<Uint8Array>;
  }

  close(): void {
    this.#thread.terminate();
    this.#fail(new Error("The worker was closed."));
  }

  #send(request: WorkerRequest): Promise<string | Uint8Array> {
    if (this.#failure) return Promise.reject(this.#failure);
    this.#thread.postMessage(request);
    return new Promise((resolve, reject) => this.#pending.set(request.id, { resolve, reject }));
  }

  #settle(reply: Exclude<WorkerReply, "ready">): void {
    const pending = this.#pending.get(reply.id);
    this.#pending.delete(reply.id);
    if ("value" in reply) pending?.resolve(reply.value);
    else pending?.reject(reply.error);
  }

  #fail(error: Error): void {
    this.#failure ??= error;
    for (const { reject } of this.#pending.values()) reject(error);
    this.#pending.clear();
  }
}
