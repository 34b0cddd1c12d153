import type { ExchangeEntry } from "./entries.ts";

/** Bounds what is kept of devices that have long gone. A recorder writes an answer out again well before this. */
const MAX_SUBJECTS = 65_536;

/** The last exchange on each subject, which a recording's `again` note repeats by its sequence number. */
export class RepeatableExchanges {
  readonly #bySeq = new Map<number, ExchangeEntry>();
  /** In order of use, so that the first is the one to evict. */
  readonly #seqBySubject = new Map<string, number>();

  add(subject: string, entry: ExchangeEntry): void {
    this.#forget(subject);
    if (this.#seqBySubject.size >= MAX_SUBJECTS) this.#forget(this.#seqBySubject.keys().next().value!);
    this.#bySeq.set(entry.exchange.seq, entry);
    this.#seqBySubject.set(subject, entry.exchange.seq);
  }

  get(seq: number): ExchangeEntry | undefined {
    return this.#bySeq.get(seq);
  }

  /** Puts a later state of an exchange in its place. */
  update(entry: ExchangeEntry): void {
    this.#bySeq.set(entry.exchange.seq, entry);
  }

  #forget(subject: string): void {
    const seq = this.#seqBySubject.get(subject);
    if (seq === undefined) return;
    this.#seqBySubject.delete(subject);
    this.#bySeq.delete(seq);
  }
}
