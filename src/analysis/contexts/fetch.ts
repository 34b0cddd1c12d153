// Asks a source for raw contexts. This file imports no layout, so `-r` without `--fields` loads none.
import { hasCode } from "../../base/errors.ts";
import type { ContextKind } from "../../protocol/schema/contexts/types.ts";
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import type { Device, Reading, ResourceQuery, Source } from "../../sources/source.ts";

/** The attribute that numbers each kind that has a raw context. */
export const CONTEXT_IDS = { qp: "res_lqpn", cq: "res_cqn", mr: "res_mrn", srq: "res_srqn" } as const;

/** Every port has a QP 0 and a QP 1 of its own. */
export function isManagementQp(kind: ContextKind, id: number | undefined): boolean {
  return kind === "qp" && id !== undefined && id <= 1;
}

/** The raw rows that a query asks for. Unlike `source.resources`, it finds QP 0 and QP 1 by port and number. */
export async function fetchRaw(
  source: Source,
  kind: ContextKind,
  device: Device,
  query: ResourceQuery,
): Promise<Reading<NldevAttributes[]>> {
  const { id, port } = query;
  if (isManagementQp(kind, id) && port) {
    try {
      // The kernel files these two under their number with the port's in its top byte.
      return await source.resources(kind, device, { ...query, id: port * 2 ** 24 + id!, raw: true });
    } catch (error) {
      // A capture of `rdma` asked by the plain number.
      if (!hasCode(error, "not_recorded")) throw error;
    }
  }
  return await source.resources(kind, device, { ...query, raw: true });
}
