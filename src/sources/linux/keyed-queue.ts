/** Runs one piece of work at a time for each key, in order. Different keys do not wait for each other. */
export class KeyedQueue<Key> {
  /** The last piece in each queue. */
  readonly #last = new Map<Key, Promise<unknown>>();

  run<Value>(key: Key, work: () => Promise<Value>): Promise<Value> {
    const result = this.#last.get(key)?.then(work) ?? work();
    const done: Promise<void> = Promise.allSettled([result]).then(() => {
      if (this.#last.get(key) === done) this.#last.delete(key);
    });
    this.#last.set(key, done);
    return result;
  }
}
