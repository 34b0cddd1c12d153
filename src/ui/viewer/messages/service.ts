// The worker behind the Messages view.
import { readCapture } from "../../../capture/read.ts";
import { remarksOn } from "../../../capture/remarks.ts";
import { CaptureDecoder, type Totals } from "../../../protocol/core/capture-decoder.ts";
import type { Message } from "../../../protocol/messages.ts";
import { Format, IndexFlag } from "../../../protocol/schema/abi.ts";
import { plural } from "../../../base/text/plural.ts";
import { inPageTerms } from "../page-terms.ts";
import type { HostTime } from "../model/clock.ts";
import { Query } from "../query.ts";
import { asSingleGet, type SingleGet } from "../resources/single-gets.ts";
import { explain } from "../rpc.ts";
import type { Column, ExportFormat, TableRow, TreeField } from "../table.ts";
import { Numbers } from "../worker/numbers.ts";
import { isTurnOver, nextTurn, readBlob, throttled } from "../worker/turns.ts";
import { exportCsv, exportJson } from "./export.ts";
import { cellsOf, toneOf, treeOf } from "./render.ts";
import { matches, matchingLine } from "./search.ts";
import { MessageStore, type StoredMessage } from "./store.ts";

const MAX_SINGLE_GETS = 1000;

export interface ListState {
  /** The share of the file that has been read. */
  progress: number;
  total: number;
  /** How many messages have passed the filter so far. */
  shown: number;
  isSearching: boolean;
  columns: Column[];
}

export interface Contents {
  totals: Totals;
  remarks: string[];
  failure?: string;
  singleGets: SingleGet[];
}

export interface MessageDetail extends StoredMessage {
  fields: TreeField[];
  /** The one among `fields`, at any depth, that the filter found. */
  match?: TreeField;
  /** The request of a reply, or the first reply of a request. */
  partner?: { index: number; frame: number; isRequest: boolean; milliseconds: number };
}

export class MessageService {
  readonly #store = new MessageStore();
  readonly #notify: () => void;
  readonly #notifySoon: () => void;
  readonly #singleGets = new Map<string, SingleGet>();
  #file = new Blob();
  #reading: Promise<void> = Promise.resolve();
  #progress = 0;
  #isCancelled = false;
  /** `passed` has the indices of the matches among the first `searched` messages. */
  #filter: { query: Query; passed: Numbers; searched: number; search?: Promise<void> } | undefined;

  constructor(notify: (state: ListState) => void) {
    this.#notify = () => notify(this.#state());
    this.#notifySoon = throttled(this.#notify);
  }

  async read(file: Blob): Promise<Contents> {
    this.#file = file;
    const decoder = new CaptureDecoder(Format.Index, IndexFlag.WithBytes | IndexFlag.WithoutTables);
    let failure: string | undefined;
    try {
      await (this.#reading = this.#fill(decoder));
    } catch (error) {
      failure = explain(error);
    }
    this.#progress = 1;
    this.#search();
    this.#notify();
    const totals = decoder.totals();
    const remarks = this.#isCancelled || failure ? [] : remarksOn(totals, { showsFlows: true }).map(inPageTerms);
    if (this.#store.isFull) {
      remarks.push(
        `Messages lists only the first ${plural(this.#store.count, "message")}, which fill 1 GiB. ` +
          "`rdmamon decode --since TIME FILE` shows the later ones.",
      );
    }
    return { totals, remarks, failure, singleGets: [...this.#singleGets.values()] };
  }

  cancel(): void {
    this.#isCancelled = true;
  }

  /** Resolves when the messages so far have been searched, or another filter has taken over. */
  async setFilter(text: string): Promise<void> {
    const query = new Query(text);
    this.#filter = query.isEmpty ? undefined : { query, passed: new Numbers(), searched: 0 };
    await this.#search();
    this.#notify();
  }

  rows(start: number, count: number): TableRow[] {
    return Array.from({ length: Math.max(0, Math.min(count, this.#state().shown - start)) }, (_, i) => {
      const id = this.#filter?.passed.get(start + i) ?? start + i, message = this.#store.get(id);
      return { id, cells: cellsOf(message), tone: toneOf(message), family: message.request };
    });
  }

  /** Where a message is in the list, or -1 if the filter hides it. */
  positionOf(index: number): number {
    if (!this.#filter) return index;
    const { passed } = this.#filter, position = passed.search(index);
    return position < passed.length && passed.get(position) === index ? position : -1;
  }

  /** A reading has the time of the message that ends its exchange, and the first reply is what holds it. */
  indexAt(hostTime: HostTime): number {
    const index = this.#store.indexAt(hostTime), message = index < 0 ? undefined : this.#store.get(index);
    if (message?.time !== hostTime.time || message.request === index) return index;
    const { reply } = this.#store.get(message.request);
    return reply < 0 ? index : reply;
  }

  indexOfFrame(frame: number): number {
    return this.#store.indexOfFrame(frame);
  }

  detail(index: number): MessageDetail {
    const message = this.#store.get(index), isRequest = message.request !== index;
    const otherIndex = isRequest ? message.request : message.reply;
    const other = otherIndex < 0 ? undefined : this.#store.get(otherIndex);
    const fields = treeOf(message);
    return {
      ...message,
      // Posting a subarray to the page would copy the store's whole 4 MiB page.
      bytes: message.bytes.slice(),
      fields,
      match: this.#filter && matchingLine(message, fields, this.#filter.query),
      partner: other &&
        { index: otherIndex, frame: other.frame, isRequest, milliseconds: Math.abs(other.time - message.time) },
    };
  }

  /** Waits until the file has been read and searched, so that no export silently lacks its end. */
  async export(format: ExportFormat): Promise<Blob> {
    // `read` reports a failure, and the messages before it can still be exported.
    await Promise.allSettled([this.#reading]);
    while (this.#state().isSearching) await this.#search();
    const indices = this.#filter?.passed.toArray() ?? Float64Array.from({ length: this.#store.count }, (_, i) => i);
    return format === "json" ? exportJson(this.#file, indices) : exportCsv(this.#store, indices);
  }

  #state(): ListState {
    const total = this.#store.count, filter = this.#filter;
    const isSearching = filter !== undefined && filter.searched < total;
    return {
      progress: this.#progress,
      total,
      shown: filter?.passed.length ?? total,
      isSearching,
      columns: this.#store.labels.columns(),
    };
  }

  async #fill(decoder: CaptureDecoder): Promise<void> {
    const chunks = readBlob(this.#file, (share) => this.#progress = share);
    for await (const batch of readCapture(chunks, decoder, () => decoder.records<Message>())) {
      for (const message of batch) this.#add(message);
      this.#search();
      this.#notifySoon();
      if (isTurnOver()) await nextTurn();
      if (this.#isCancelled) return;
    }
  }

  #add(message: Message): void {
    if (!this.#store.isFull) this.#store.add(message);
    const get = this.#singleGets.size < MAX_SINGLE_GETS && asSingleGet(message);
    if (get) this.#singleGets.set(Object.values(get).join(), get);
  }

  #search(): Promise<void> | undefined {
    const filter = this.#filter;
    if (!filter) return;
    const catchUp = async (): Promise<void> => {
      while (filter === this.#filter && filter.searched < this.#store.count) {
        if (matches(this.#store.get(filter.searched), filter.query)) filter.passed.push(filter.searched);
        filter.searched++;
        if (!isTurnOver()) continue;
        this.#notifySoon();
        await nextTurn();
      }
      if (this.#progress === 1) this.#notify();
    };
    return filter.search ??= catchUp().finally(() => filter.search = undefined);
  }
}
