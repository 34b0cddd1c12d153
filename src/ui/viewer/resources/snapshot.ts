import { describeOwner } from "../../../analysis/processes/owners.ts";
import { describeWorkload } from "../../../analysis/processes/workload.ts";
import type { Source } from "../../../sources/source.ts";
import { printable } from "../../../base/text/escape.ts";
import type { Facts } from "../model/history.ts";
import type { TableModel } from "../worker/table-model.ts";
import { type ContextDetail, contextDetail } from "./context.ts";
import { RESOURCE_TABLES, type ResourceTableName } from "./kinds.ts";
import type { Dump, Resource } from "./reader.ts";
import { cellsOf, resourceTable } from "./table.ts";

export interface DumpSummary extends Omit<Dump, "resources"> {
  count: number;
}

export interface ResourceDetail {
  title: string;
  fields: Facts;
  /** Keys can repeat. */
  driver: Facts;
  context?: ContextDetail;
}

/** The resources at one moment of a capture. */
export class ResourceSnapshot {
  readonly #source: Source;
  readonly #dumps: Record<ResourceTableName, Dump>;
  readonly #tables = new Map<ResourceTableName, TableModel<Resource>>();
  readonly #closedGroups: Map<string, boolean>;

  constructor(source: Source, dumps: Record<ResourceTableName, Dump>, closedGroups: Map<string, boolean>) {
    this.#source = source;
    this.#dumps = dumps;
    this.#closedGroups = closedGroups;
  }

  summary(): Record<ResourceTableName, DumpSummary> {
    return Object.fromEntries(
      Object.entries(this.#dumps).map(([kind, { resources, ...dump }]) => [kind, { ...dump, count: resources.length }]),
    ) as Record<ResourceTableName, DumpSummary>;
  }

  table(kind: ResourceTableName): TableModel<Resource> {
    if (!this.#tables.has(kind)) {
      this.#tables.set(kind, resourceTable(kind, this.#dumps[kind].resources, this.#closedGroups));
    }
    return this.#tables.get(kind)!;
  }

  async detail(kind: ResourceTableName, index: number): Promise<ResourceDetail | undefined> {
    const resource = this.#dumps[kind].resources[index];
    if (!resource) return undefined;
    const { device, attributes, owner } = resource, { title, id: idKey } = RESOURCE_TABLES[kind];
    const id = idKey && attributes[idKey] as number | undefined;
    const facts = cellsOf(resource).flatMap(({ key, value, shown }): [string, string][] =>
      value === undefined || key === "data" ? [] : [[printable(key), printable(shown ?? String(value))]]
    );
    const isKnown = owner.owner !== "hidden" || owner.context !== undefined;
    return {
      title: printable(
        `${title.slice(0, -1)} ${id ?? ""} on ${device.name}${isKnown ? `, held by ${describeOwner(owner)}` : ""}`,
      ),
      fields: [
        ...facts.filter(([key]) => !key.startsWith("drv_")),
        ["cgroup", owner.cgroup && printable(owner.cgroup)],
        ["workload", printable(describeWorkload(owner.workload))],
      ],
      driver: facts.filter(([key]) => key.startsWith("drv_")).map(([key, value]) => [key.slice("drv_".length), value]),
      context: await contextDetail(this.#source, resource),
    };
  }
}
