// What a capture has shown of one kind of resource on one device.
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import type { Refusal } from "../failures.ts";
import type { Request } from "../questions.ts";
import { isDriverQp, RESOURCE_SPECS, rowsIn, selectRows } from "../resources.ts";
import type { Reading, ResourceKind, ResourceQuery, Stamp } from "../source.ts";
import type { Exchange } from "./pairing.ts";

/** What an answer speaks for: a whole device, one port or one resource. */
interface Scope {
  port?: number;
  id?: number;
  withDriverQps: boolean;
}

interface Answer extends Scope {
  request: Request;
  stamp: Stamp;
  /** Put together only when asked for: stepping through a recording passes many dumps. */
  rows(): NldevAttributes[];
  refusal?: Refusal;
  isComplete: boolean;
}

export type Lookup =
  | { reading: Reading<NldevAttributes[]>; lacks?: "the end" | "driver QPs" }
  | { request: Request; refusal: Refusal };

function spans(outer: Omit<Scope, "withDriverQps">, inner: Omit<Scope, "withDriverQps">): boolean {
  return (outer.port === undefined || outer.port === inner.port) && (outer.id === undefined || outer.id === inner.id);
}

/** Keeps only the answers that no later one replaces, and puts them together when asked. */
export class ResourceLog {
  readonly #kind: ResourceKind;
  readonly #raw: boolean;
  /** By scope, oldest first. */
  readonly #answers = new Map<string, Answer>();

  constructor(kind: ResourceKind, raw: boolean) {
    this.#kind = kind;
    this.#raw = raw;
  }

  add({ request, replies, refusal, isComplete }: Exchange, stamp: Stamp): void {
    const { attributes, isDump = false } = request, spec = RESOURCE_SPECS[this.#kind];
    const id = isDump || !spec.id ? undefined : attributes[spec.id];
    // After a single get fails, `rdma` asks for the dump, unless it wants raw rows.
    if (!isDump && (id === undefined || !isComplete || refusal && !this.#raw)) return;
    const answer: Answer = {
      port: spec.ports && attributes.port_index || undefined,
      id,
      withDriverQps: this.#kind !== "qp" || !isDump || Boolean(attributes.driver_details),
      rows: () => rowsIn(this.#kind, replies, isDump),
      request,
      stamp,
      refusal,
      isComplete,
    };
    if (isDump && isComplete) this.#forgetUnder(answer);
    const key = `${answer.port} ${id} ${answer.withDriverQps} ${isComplete}`;
    this.#answers.delete(key);
    this.#answers.set(key, answer);
  }

  #forgetUnder(dump: Answer): void {
    for (const [key, old] of this.#answers) {
      if (!spans(dump, old)) continue;
      // Raw rows have neither port nor ID, so they cannot be found again in a wider dump.
      if (this.#raw && !spans(old, dump) && !dump.refusal) continue;
      const holdsMore = old.withDriverQps && !dump.withDriverQps &&
        (old.id === undefined || old.rows().some(isDriverQp));
      if (!holdsMore) this.#answers.delete(key);
    }
  }

  /** `ports` are all that the device has. */
  lookUp(query: ResourceQuery, ports: readonly number[]): Lookup | undefined {
    const spec = RESOURCE_SPECS[this.#kind], answers = [...this.#answers.values()];
    const wanted = { port: spec.ports && query.port || undefined, id: spec.id && query.id };
    // A number is unique on its device, but for each port's QP 0 and QP 1.
    const isTheOne = ({ id }: Answer): boolean => id === wanted.id && (id ?? 0) > 1 && wanted.port === undefined;
    const canAnswer = (answer: Answer): boolean =>
      isTheOne(answer) ||
      spans(answer, wanted) && (!this.#raw || answer.refusal !== undefined || spans(wanted, answer));
    let covering = answers.filter(canAnswer);
    if (covering.length === 0 && spec.ports === "all" && wanted.port === undefined) {
      const byPort = ports.map((port) => answers.findLast((answer) => spans(answer, { ...wanted, port })));
      if (byPort.every((answer) => answer !== undefined)) covering = byPort;
    }
    const complete = covering.filter(({ isComplete }) => isComplete), latest = complete.at(-1) ?? covering.at(-1);
    if (!latest) return undefined;
    if (latest.refusal) return { request: latest.request, refusal: latest.refusal };
    const used = this.#raw ? [latest] : answers.filter(({ refusal }) => !refusal);
    const lacksDriverQps = query.driverDetails && !covering.some(({ withDriverQps }) => withDriverQps);
    return {
      reading: { ...latest.stamp, value: selectRows(this.#kind, this.#merge(used), query) },
      lacks: complete.length === 0 ? "the end" : lacksDriverQps ? "driver QPs" : undefined,
    };
  }

  /** A complete dump replaces what it covers. Other rows are added, and win over those that they repeat. */
  #merge(answers: readonly Answer[]): NldevAttributes[] {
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
