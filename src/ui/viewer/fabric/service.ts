// The worker behind the Fabric view. It reads a capture as `fabric --from` does.
import { readFabric } from "../../../analysis/fabric/read.ts";
import type { FabricLinkReport, FabricNodeReport, FabricReport } from "../../../analysis/fabric/report.ts";
import { hasCode, RdmamonError } from "../../../base/errors.ts";
import type { Arrangement, ExportFormat, TableRow, TableState } from "../table.ts";
import type { TableModel } from "../worker/table-model.ts";
import { readBlob } from "../worker/turns.ts";
import { type FabricPlan, planOf } from "./plan.ts";
import { linkTable, nodeTable } from "./tables.ts";

export type FabricList = "links" | "nodes";

/** A report without its long lists, which stay in the worker. */
export interface FabricOutline extends Omit<FabricReport, FabricList>, FabricPlan {
  counts: Record<FabricList, number>;
}

export class FabricService {
  #nodes: FabricNodeReport[] = [];
  #links: FabricLinkReport[] = [];
  #table: TableModel<FabricLinkReport> | TableModel<FabricNodeReport> = linkTable([]);
  #subject = "";

  /** Undefined if the capture holds no sweep. The page has explained any damage already. */
  async read(file: Blob): Promise<FabricOutline | undefined> {
    try {
      const { nodes, links, damage: _damage, ...rest } = await readFabric(readBlob(file));
      this.#nodes = nodes;
      this.#links = links;
      return { ...rest, ...planOf({ nodes, links }), counts: { nodes: nodes.length, links: links.length } };
    } catch (error) {
      const isDamage = error instanceof RdmamonError && error.frame !== undefined;
      if (!isDamage && !hasCode(error, "not_recorded")) throw error;
    }
  }

  /** With `node`, only its links, or only it and the nodes that they lead to. */
  arrange(list: FabricList, node: number | undefined, how: Arrangement): TableState {
    const subject = `${list} ${node}`;
    if (subject !== this.#subject) this.#table = this.#tableOf(list, node);
    this.#subject = subject;
    return this.#table.arrange(how);
  }

  rows(start: number, count: number): TableRow[] {
    return this.#table.rows(start, count);
  }

  /** Undefined while the nodes are listed. */
  link(row: number): FabricLinkReport | undefined {
    const item = this.#table.items[row];
    return item && "ends" in item ? item : undefined;
  }

  export(format: ExportFormat): Promise<Blob> {
    return this.#table.export(format);
  }

  #tableOf(list: FabricList, node: number | undefined): TableModel<FabricLinkReport> | TableModel<FabricNodeReport> {
    if (node === undefined) return list === "links" ? linkTable(this.#links) : nodeTable(this.#nodes);
    const links = this.#links.filter(({ ends }) => ends.some((end) => end.node === node));
    if (list === "links") return linkTable(links);
    const near = new Set([node, ...links.flatMap(({ ends }) => ends.map((end) => end.node))]);
    return nodeTable([...near].map((index) => this.#nodes[index]));
  }
}
