// The filters of each listing.
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import { nameOf } from "./fields.ts";
import { type FilterSpec, type FilterSpecs, isWithin, type Range } from "./filters.ts";
import { endpointOf, portSpaceName, type ShownKind } from "./rows/resources.ts";
import { boundQps } from "./rows/statistics.ts";

/** An SRQ with only those of its QPs that lie within the ranges. */
function narrowSrq(srq: NldevAttributes, ranges: readonly Range[]): NldevAttributes | undefined {
  const ascending = ranges.map((range) => range.map(Number)).sort(([a], [b]) => a - b);
  const kept = (srq.res_qp ?? []).flatMap(({ res_lqpn, min_range = res_lqpn!, max_range = res_lqpn! }) => {
    const overlaps: { min_range: number; max_range: number }[] = [];
    for (const [from, to] of ascending) {
      const first = Math.max(from, min_range), last = Math.min(to, max_range), previous = overlaps.at(-1);
      if (!(first <= last)) continue;
      if (previous && first <= previous.max_range + 1) previous.max_range = Math.max(previous.max_range, last);
      else overlaps.push({ min_range: first, max_range: last });
    }
    return overlaps.map((range) => range.min_range === range.max_range ? { res_lqpn: range.min_range } : range);
  });
  return kept.length ? { ...srq, res_qp: kept } : undefined;
}

const pid: FilterSpec = { number: (row) => row.res_pid };
const pdn: FilterSpec = { number: (row) => row.res_pdn };
const ctxn: FilterSpec = { number: (row) => row.res_ctxn };
const users: FilterSpec = { number: (row) => row.res_usecnt };
const type: FilterSpec = { word: (row) => nameOf(row.res_type) };
const state: FilterSpec = { word: (row) => nameOf(row.res_state) };
const mrn: FilterSpec = { number: (row) => row.res_mrn, isId: true };

export const RESOURCE_FILTERS: Readonly<Record<ShownKind, FilterSpecs>> = {
  qp: {
    link: "link",
    lqpn: { number: (qp) => qp.res_lqpn, isId: true },
    rqpn: { number: (qp) => qp.res_rqpn },
    pid,
    "sq-psn": { number: (qp) => qp.res_sq_psn },
    "rq-psn": { number: (qp) => qp.res_rq_psn },
    type,
    "path-mig-state": { word: (qp) => nameOf(qp.res_path_mig_state) },
    state,
    pdn,
    dev: "link",
  },
  cm_id: {
    link: "link",
    lqpn: { number: (id) => id.res_lqpn },
    "qp-type": type,
    state,
    ps: { word: (id) => portSpaceName(id.res_ps) },
    dev: "link",
    "dev-type": "ignored",
    "transport-type": "ignored",
    pid,
    "src-addr": { word: (id) => endpointOf(id.res_src_addr)?.host },
    "src-port": { number: (id) => endpointOf(id.res_src_addr)?.port },
    "dst-addr": { word: (id) => endpointOf(id.res_dst_addr)?.host },
    "dst-port": { number: (id) => endpointOf(id.res_dst_addr)?.port },
    "cm-idn": { number: (id) => id.res_cm_idn, isId: true },
  },
  cq: {
    dev: "dev",
    users,
    "poll-ctx": { word: (cq) => nameOf(cq.res_poll_ctx) },
    pid,
    cqn: { number: (cq) => cq.res_cqn, isId: true },
    ctxn,
  },
  mr: {
    dev: "dev",
    rkey: { number: (mr) => mr.res_rkey },
    lkey: { number: (mr) => mr.res_lkey },
    mrlen: { number: (mr) => mr.res_mrlen },
    pid,
    mrn,
    pdn,
  },
  pd: { dev: "dev", users, pid, ctxn, pdn: { ...pdn, isId: true } },
  ctx: { dev: "dev", pid, ctxn: { ...ctxn, isId: true } },
  srq: {
    dev: "dev",
    pid,
    srqn: { number: (srq) => srq.res_srqn, isId: true },
    type,
    pdn,
    cqn: { number: (srq) => srq.res_cqn },
    lqpn: { narrow: narrowSrq },
  },
  frmr_pools: {
    dev: "dev",
    ats: { number: (pool) => pool.frmr_pool_key?.frmr_pool_key_ats },
    access_flags: { number: (pool) => pool.frmr_pool_key?.frmr_pool_key_access_flags },
    vendor_key: { number: (pool) => pool.frmr_pool_key?.frmr_pool_key_vendor_key },
    num_dma_blocks: { number: (pool) => pool.frmr_pool_key?.frmr_pool_key_num_dma_blocks },
    queue: { number: (pool) => pool.frmr_pool_queue_handles },
    in_use: { number: (pool) => pool.frmr_pool_in_use },
    max_in_use: { number: (pool) => pool.frmr_pool_max_in_use },
    pinned: { number: (pool) => pool.frmr_pool_pinned_handles },
  },
};

export const MR_COUNTER_FILTERS: FilterSpecs = { mrn, dev: "dev" };

export const QP_COUNTER_FILTERS: FilterSpecs = {
  link: "link",
  cntn: { number: (counter) => counter.stat_counter_id },
  lqpn: { narrow: (counter, ranges) => boundQps(counter).some((qp) => isWithin(qp, ranges)) ? counter : undefined },
  pid,
  "qp-type": type,
};
