import type { NldevAttributes } from "../../../protocol/generated/nldev.ts";
import type { ResourceKind } from "../../../sources/source.ts";

interface ResourceTableSpec {
  title: string;
  source: ResourceKind;
  /** The attribute that numbers a row. */
  id?: keyof NldevAttributes;
  /** The rows of `rdma -r`, which have nothing but their bytes. */
  raw?: true;
}

const SPECS = {
  qp: { title: "QPs", source: "qp", id: "res_lqpn" },
  cm_id: { title: "CM IDs", source: "cm_id", id: "res_cm_idn" },
  cq: { title: "CQs", source: "cq", id: "res_cqn" },
  mr: { title: "MRs", source: "mr", id: "res_mrn" },
  pd: { title: "PDs", source: "pd", id: "res_pdn" },
  ctx: { title: "Contexts", source: "ctx", id: "res_ctxn" },
  srq: { title: "SRQs", source: "srq", id: "res_srqn" },
  frmr_pools: { title: "FRMR pools", source: "frmr_pools" },
  qp_counters: { title: "QP counters", source: "qp_counters", id: "stat_counter_id" },
  mr_counters: { title: "MR counters", source: "mr_counters", id: "res_mrn" },
  raw_qp: { title: "Raw QPs", source: "qp", raw: true },
  raw_cq: { title: "Raw CQs", source: "cq", raw: true },
  raw_mr: { title: "Raw MRs", source: "mr", raw: true },
  raw_srq: { title: "Raw SRQs", source: "srq", raw: true },
} as const satisfies Record<string, ResourceTableSpec>;

export type ResourceTableName = keyof typeof SPECS;

/** The tables of the Resources view, in the order of its buttons. */
export const RESOURCE_TABLES: Readonly<Record<ResourceTableName, ResourceTableSpec>> = SPECS;
