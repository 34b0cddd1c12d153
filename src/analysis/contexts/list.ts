// Lists the contexts of one device, each with its resource's number where that can be known.
import { hasCode } from "../../base/errors.ts";
import { toHex } from "../../base/text/escape.ts";
import { apparentDriver, type RawContext, readContext } from "../../protocol/contexts/read.ts";
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import type { ContextKind } from "../../protocol/schema/contexts/types.ts";
import { ERRNO } from "../../protocol/schema/netlink.ts";
import type { Device, ResourceQuery, Source } from "../../sources/source.ts";
import { driverOfDevice } from "./driver.ts";
import { CONTEXT_IDS, fetchRaw } from "./fetch.ts";
import type { ListedContext } from "./listed.ts";

export interface ContextRequest {
  kind: ContextKind;
  query: ResourceQuery;
  /** Chooses among the ordinary rows, where more than the query narrows them. */
  narrow?: (rows: readonly NldevAttributes[]) => readonly NldevAttributes[];
  /** What the user said, which overrides what the host says. */
  driver?: string;
}

export interface ContextList {
  contexts: ListedContext[];
  /** When the latest of them was read, in milliseconds since 1970. */
  time?: number;
}

export class ContextLister {
  readonly #source: Source;
  readonly #device: Device;
  readonly #request: ContextRequest;
  #deviceDriver: Promise<string | undefined> | undefined;
  #time: number | undefined;

  constructor(source: Source, device: Device, request: ContextRequest) {
    this.#source = source;
    this.#device = device;
    this.#request = request;
  }

  /** A raw row has no number, so each context is asked for by the number in its ordinary row. */
  async list(): Promise<ContextList> {
    const { kind, query, narrow } = this.#request;
    const namesOne = query.id !== undefined && !narrow && (kind !== "qp" || Boolean(query.port));
    let contexts: ListedContext[];
    try {
      contexts = namesOne ? await this.#fetch(query) : await this.#fetchEachRow();
    } catch (error) {
      if (!hasCode(error, "not_recorded")) throw error;
      contexts = await this.#fromCaptureOfRdma(error);
    }
    return { contexts, time: this.#time };
  }

  async #decode(bytes: Uint8Array): Promise<RawContext> {
    const driver = this.#request.driver ?? apparentDriver(bytes) ??
      await (this.#deviceDriver ??= driverOfDevice(this.#source, this.#device));
    return readContext(this.#request.kind, bytes, driver);
  }

  async #fetch(query: ResourceQuery): Promise<ListedContext[]> {
    const { index: ifindex, name: ifname } = this.#device;
    const reading = await fetchRaw(this.#source, this.#request.kind, this.#device, query);
    this.#time = Math.max(this.#time ?? reading.time, reading.time);
    const contexts: ListedContext[] = [];
    for (const { res_raw = new Uint8Array(0) } of reading.value) {
      contexts.push({
        ifindex,
        ifname,
        port: query.port ?? undefined,
        id: query.id,
        context: await this.#decode(res_raw),
      });
    }
    return contexts;
  }

  async #fetchEachRow(): Promise<ListedContext[]> {
    const { kind, query, narrow = (rows) => rows } = this.#request;
    const rows = narrow((await this.#source.resources(kind, this.#device, query)).value);
    const contexts: ListedContext[] = [];
    const portless: NldevAttributes[] = [];
    for (const row of rows) {
      if (kind === "qp" && !row.port_index) {
        portless.push(row);
        continue;
      }
      try {
        contexts.push(...await this.#fetch({ ...query, port: row.port_index, id: row[CONTEXT_IDS[kind]] }));
      } catch (error) {
        // The resource was destroyed after its row was read.
        if (!hasCode(error, "kernel") || error.errno !== ERRNO.ENOENT) throw error;
      }
    }
    return [...await this.#portlessQps(portless, contexts), ...contexts];
  }

  /** The kernel finds a QP by number only on a port. One that has not left RESET has none, so only a dump shows it. */
  async #portlessQps(rows: readonly NldevAttributes[], others: readonly ListedContext[]): Promise<ListedContext[]> {
    if (rows.length === 0) return [];
    const dump = await this.#fetch({ driverDetails: this.#request.query.driverDetails });
    const wanted = new Set(rows.map(({ res_lqpn }) => res_lqpn));
    const alreadyListed = new Set(others.map(({ context }) => toHex(context.bytes)));
    const candidates = dump.filter(({ context: { meaning, bytes } }) => {
      if (meaning?.number !== undefined) return wanted.has(meaning.number);
      return (meaning === undefined || meaning.state === "RESET") && !alreadyListed.has(toHex(bytes));
    });
    const { query, narrow } = this.#request;
    const isWholeDevice = !narrow && query.id === undefined && query.port === undefined;
    if (isWholeDevice || candidates.length <= rows.length) return candidates;
    const { index: ifindex, name: ifname } = this.#device;
    const error = "This QP has no port yet, so its context cannot be picked from the dump. Leave out the filters.";
    const context: RawContext = { kind: "qp", driver: dump[0].context.driver, bytes: new Uint8Array(0), error };
    return rows.map(({ res_lqpn: id }) => ({ ifindex, ifname, id, context }));
  }

  /** `rdma -r` asks for one context or for one dump, without ordinary rows. Only mlx5's QPs can be picked from a dump. */
  async #fromCaptureOfRdma(notRecorded: Error): Promise<ListedContext[]> {
    const { kind, query, narrow } = this.#request;
    if (query.id !== undefined && !narrow) {
      try {
        return await this.#fetch(query);
      } catch (error) {
        if (!hasCode(error, "not_recorded")) throw error;
      }
    }
    const dump = await this.#fetch({ ...query, id: undefined });
    if (query.id === undefined && !narrow) return dump;
    if (kind !== "qp" || dump.some(({ context }) => context.meaning?.number === undefined)) throw notRecorded;
    const rows = narrow?.((await this.#source.resources(kind, this.#device, query)).value);
    const wanted = new Set(rows?.map(({ res_lqpn }) => res_lqpn) ?? [query.id]);
    return dump.filter(({ context }) => wanted.has(context.meaning?.number));
  }
}
