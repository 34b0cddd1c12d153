import { HNS_CQ, HNS_LINUX_6_1_WORDS, HNS_MR, HNS_QP, HNS_QP_WITH_CONGESTION, HNS_SRQ } from "./hns.ts";
import { MLX5_CQ, MLX5_EXTENDED_QP, MLX5_MR, MLX5_QP } from "./mlx5.ts";
import type { ContextFieldTable, ContextKind, ContextLayout } from "./types.ts";

function hns(kind: ContextKind, name: string, size: number, fields: ContextFieldTable): ContextLayout {
  return { driver: "hns", kind, name, size, order: "little", fields };
}

/** Each field keeps its own width at the start of its word, so the rest of the word is always zero. */
function hnsWords(kind: keyof typeof HNS_LINUX_6_1_WORDS, struct: ContextFieldTable): ContextLayout {
  const names = HNS_LINUX_6_1_WORDS[kind].trim().split(/\s+/);
  const fields = names.map((name, i) => {
    const [, width, format] = struct[name];
    return [name, [32 * i, width, format]] as const;
  });
  return hns(kind, HNS_WORDS_LAYOUT, 4 * names.length, Object.fromEntries(fields));
}

function mlx5(kind: ContextKind, name: string, size: number, fields: ContextFieldTable): ContextLayout {
  return { driver: "mlx5", kind, name, size, order: "big", fields };
}

export const HNS_WORDS_LAYOUT: string = "linux-6.1";

/** Every layout that `decodeContext` knows. Later releases may add layouts, and fields to these. */
export const CONTEXT_LAYOUTS: readonly ContextLayout[] = [
  hnsWords("qp", HNS_QP),
  hns("qp", "qpc", 512, HNS_QP),
  hns("qp", "qpc+sccc", 576, HNS_QP_WITH_CONGESTION),
  hnsWords("cq", HNS_CQ),
  hns("cq", "cqc", 64, HNS_CQ),
  hnsWords("mr", HNS_MR),
  hns("mr", "mpt", 64, HNS_MR),
  hns("srq", "srqc", 64, HNS_SRQ),
  mlx5("qp", "query_qp_out", 272, MLX5_QP),
  mlx5("qp", "query_qp_out+extension", 464, MLX5_EXTENDED_QP),
  mlx5("cq", "query_cq_out", 272, MLX5_CQ),
  mlx5("mr", "query_mkey_out", 304, MLX5_MR),
];
