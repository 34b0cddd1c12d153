// What a capture has shown of one kind of resource on one device.
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import type { Refusal } from "../failures.ts";
import type { Request } from "../questions.ts";
import { isDriverQp, RESOURCE_SPECS, rowsIn, selectRows } from "../resources.ts";
import type { Reading, ResourceKind, ResourceQuery, Stamp } from "../source.ts";
import type { Exchange, TimedExchange } from "./pairing.ts";

/** What an answer speaks for: a whole device, one port or one resource. */
interface Scope {
  port?: number;
  id?: number;
  withDriverQps: boolean;
}

interface ResourceAnswer extends Scope {
  exchange: Exchange;
  stamp: Stamp;
  /** Put together only when asked for: stepping through a recording passes many dumps. */
  rows(): NldevAttributes[];
  refusal?: Refusal;
  isComplete: boolean;
  hasDriverQps?: boolean;
}

export type Lookup = Reading<NldevAttributes[]> | { request: Request; refusal: Refusal };

function covers(outer: Omit<Scope, "withDriverQps">, inner: Omit<Scope, "withDriverQps">): boolean {
  return (outer.port === undefined || outer.port === inner.port) && (outer.id === undefined || outer.id === inner.id);
}

function keyOf({ port, id, withDriverQps, isComplete }: Scope & { isComplete: boolean }): string {
  return `${port} ${id} ${withDriverQps} ${isComplete}`;
}

/** Keeps only the answers that no later one replaces, and puts them together when asked. */
export class ResourceLog {
  readonly #kind: ResourceKind;
  readonly #raw: boolean;
  /** By scope, oldest first. */
  readonly #answers = new Map<string, ResourceAnswer>();

  constructor(kind: ResourceKind, raw: boolean) {
    this.#kind = kind;
    this.#raw = raw;
  }

  add(exchange: Exchange, stamp: Stamp): void {
    const { request, replies, refusal, isComplete } = exchange;
    const { attributes, isDump = false } = request;
    const spec = RESOURCE_SPECS[this.#kind];
    const id = isDump || !spec.id ? undefined : attributes[spec.id];
    // After a single get fails, `rdma` asks for the dump, unless it wants raw rows.
    if (!isDump && (id === undefined || !isComplete || refusal && !this.#raw)) return;
    const answer: ResourceAnswer = {
      port: spec.ports && attributes.port_index || undefined,
      id,
      withDriverQps: this.#kind !== "qp" || !isDump || Boolean(attributes.driver_details),
      rows: () => rowsIn(this.#kind, replies, isDump),
      exchange,
      stamp,
      refusal,
      isComplete,
    };
    if (isDump && isComplete) this.#dropReplacedBy(answer);
    const key = keyOf(answer);
    this.#answers.delete(key);
    this.#answers.set(key, answer);
  }

  #dropReplacedBy(dump: ResourceAnswer): void {
    for (const [key, old] of this.#answers) {
      if (!covers(dump, old)) continue;
      // Raw rows have neither port nor ID, so they cannot be found again in a wider dump.
      if (this.#raw && !covers(old, dump) && !dump.refusal) continue;
      const holdsMore = old.isComplete && old.withDriverQps && !dump.withDriverQps &&
        (old.id === undefined || old.rows().some(isDriverQp));
      if (!holdsMore) this.#answers.delete(key);
    }
  }

  /** `ports` are all that the device has. */
  lookUp(query: ResourceQuery, ports: readonly number[]): Lookup | undefined {
    const spec = RESOURCE_SPECS[this.#kind];
    const answers = [...this.#answers.values()];
    const wanted = { port: spec.ports && query.port || undefined, id: spec.id && query.id };
    // A number is unique on its device, but for each port's QP 0 and QP 1.
    const isSingleGetOfIt = ({ id }: ResourceAnswer): boolean =>
      id === wanted.id && (id ?? 0) > 1 && wanted.port === undefined;
    const canAnswer = (answer: ResourceAnswer): boolean =>
      isSingleGetOfIt(answer) ||
      covers(answer, wanted) && (!this.#raw || answer.refusal !== undefined || covers(wanted, answer));
    let covering = answers.filter(canAnswer);
    if (covering.length === 0 && spec.ports === "all" && wanted.port === undefined) {
      const byPort = ports.map((port) => answers.findLast((answer) => covers(answer, { ...wanted, port })));
      if (byPort.every((answer) => answer !== undefined)) covering = byPort;
    }
    const latest = covering.at(-1);
    if (!latest) return undefined;
    if (latest.refusal) return { request: latest.exchange.request, refusal: latest.refusal };
    // Raw rows cannot be merged, so an older dump that is whole is of more use than a part.
    const used = this.#raw
      ? [covering.findLast(({ isComplete, refusal }) => isComplete && !refusal) ?? latest]
      : answers.filter(({ refusal }) => !refusal);
    const { stamp } = this.#raw ? used[0] : latest;
    const reading = { ...stamp, value: selectRows(this.#kind, this.#merge(used), query) };
    // A complete dump removes the partial ones that it covers, so any that is left is the latest word on its rows.
    const overlaps = (answer: ResourceAnswer): boolean => covers(answer, wanted) || covers(wanted, answer);
    if (used.some((answer) => !answer.isComplete && overlaps(answer))) return { ...reading, lacks: "rows" };
    const lacksDriverQps = query.driverDetails && !covering.some(({ withDriverQps }) => withDriverQps);
    return lacksDriverQps ? { ...reading, lacks: "driver_qps" } : reading;
  }

  /** True if a complete dump of the whole device asked for the driver's own QPs, and found none. */
  showsNoDriverQps(): boolean {
    const dump = this.#answers.get(keyOf({ withDriverQps: true, isComplete: true }));
    if (!dump || dump.refusal) return false;
    dump.hasDriverQps ??= dump.rows().some(isDriverQp);
    return !dump.hasDriverQps;
  }

  /** The exchanges that the present answers come from, oldest first. */
  exchanges(): TimedExchange[] {
    return [...this.#answers.values()];
  }

  /** A complete dump replaces what it covers. Other rows are added, and win over those that they repeat. */
  #merge(answers: readonly ResourceAnswer[]): NldevAttributes[] {
    let rows: NldevAttributes[] = [];
    for (const { port, id, withDriverQps, isComplete, rows: newer } of answers) {
      if (isComplete && id === undefined) {
        rows = rows.filter((row) => port !== undefined && row.port_index !== port || !withDriverQps && isDriverQp(row));
      }
      for (const row of newer()) rows.push(row);
    }
    return rows;
  }
}
