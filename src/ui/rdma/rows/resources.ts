// The rows of `resource show`.
import type { NldevAttributes } from "../../../protocol/generated/nldev.ts";
import type { SocketAddress } from "../../../protocol/schema/values.ts";
import { hexDumpLines } from "../../contexts/hex-dump.ts";
import { type Field, field, hexField, nameOf, onOffField, type Row } from "../fields.ts";
import {
  type DeviceName,
  driverFields,
  numberedDevice,
  onDevice,
  onLink,
  ownerName,
  type Processes,
} from "./common.ts";

export type ShownKind = "qp" | "cm_id" | "cq" | "mr" | "pd" | "ctx" | "srq" | "frmr_pools";

export interface RowOptions {
  /** Where the names of the owners come from. */
  processes?: Processes;
  /** How often `-d` was given: twice adds the driver's fields. */
  details?: number;
}

function belongsToPort(kind: ShownKind): boolean {
  return kind === "qp" || kind === "cm_id";
}

/** `rdma` has one name for two port spaces. */
export function portSpaceName(space: NldevAttributes["res_ps"]): string | undefined {
  return typeof space === "number" ? "---" : space === "IPOIB" || space === "IB" ? "IPoIB" : space;
}

/** An InfiniBand address keeps its port in the low 16 bits of the service ID. */
export function endpointOf(address: SocketAddress | undefined): { host: string; port: number } | undefined {
  if (!address || !("address" in address)) return undefined;
  return { host: address.address, port: address.family === "IB" ? Number(address.service_id & 0xffffn) : address.port };
}

function addressField(key: string, address: SocketAddress | undefined): Field {
  const endpoint = endpointOf(address);
  return field(key, endpoint && `${endpoint.host}:${endpoint.port}`);
}

function qpRangesField(entries: readonly NldevAttributes[] = []): Field {
  const ranges = entries.map(({ res_lqpn, min_range, max_range }) => `${res_lqpn ?? `${min_range}-${max_range}`}`);
  return field("lqpn", ranges.length ? ranges : undefined);
}

function poolKeyFields(key: NldevAttributes | undefined, details: number = 0): Row {
  if (!key) return [];
  const parts = [key.frmr_pool_key_vendor_key, key.frmr_pool_key_num_dma_blocks, key.frmr_pool_key_access_flags];
  const whole = field("key", [...parts, key.frmr_pool_key_ats && 1].map((part = 0) => part.toString(16)).join(":"));
  return details === 0 ? [whole] : [
    whole,
    field("ats", key.frmr_pool_key_ats),
    field("access_flags", key.frmr_pool_key_access_flags),
    field("vendor_key", key.frmr_pool_key_vendor_key),
    field("num_dma_blocks", key.frmr_pool_key_num_dma_blocks),
    field("kernel_vendor_key", key.frmr_pool_key_kernel_vendor_key),
  ];
}

const FIELDS: Readonly<Record<ShownKind, (resource: NldevAttributes, options: RowOptions) => Row>> = {
  qp: (qp, { processes }) => [
    field("lqpn", qp.res_lqpn),
    field("rqpn", qp.res_rqpn),
    field("type", nameOf(qp.res_type)),
    field("subtype", qp.res_subtype),
    field("state", nameOf(qp.res_state)),
    field("rq-psn", qp.res_rq_psn),
    field("sq-psn", qp.res_sq_psn),
    field("path-mig-state", nameOf(qp.res_path_mig_state)),
    field("pdn", qp.res_pdn),
    field("pid", qp.res_pid),
    ownerName(qp, processes),
  ],
  cm_id: (id, { processes }) => [
    field("cm-idn", id.res_cm_idn),
    field("lqpn", id.res_lqpn),
    field("qp-type", nameOf(id.res_type)),
    field("state", nameOf(id.res_state)),
    field("ps", portSpaceName(id.res_ps)),
    field("pid", id.res_pid),
    ownerName(id, processes),
    addressField("src-addr", id.res_src_addr),
    addressField("dst-addr", id.res_dst_addr),
  ],
  cq: (cq, { processes }) => [
    field("cqn", cq.res_cqn),
    field("cqe", cq.res_cqe),
    field("users", cq.res_usecnt),
    field("poll-ctx", nameOf(cq.res_poll_ctx)),
    onOffField("adaptive-moderation", cq.dev_dim),
    field("ctxn", cq.res_ctxn),
    field("pid", cq.res_pid),
    ownerName(cq, processes),
  ],
  mr: (mr, { processes }) => [
    field("mrn", mr.res_mrn),
    hexField("rkey", mr.res_rkey),
    hexField("lkey", mr.res_lkey),
    hexField("iova", mr.res_iova),
    field("mrlen", mr.res_mrlen),
    field("pdn", mr.res_pdn),
    field("pid", mr.res_pid),
    ownerName(mr, processes),
  ],
  pd: (pd, { processes }) => [
    field("pdn", pd.res_pdn),
    hexField("local_dma_lkey", pd.res_local_dma_lkey),
    field("users", pd.res_usecnt),
    hexField("unsafe_global_rkey", pd.res_unsafe_global_rkey),
    field("ctxn", pd.res_ctxn),
    field("pid", pd.res_pid),
    ownerName(pd, processes),
  ],
  ctx: (context, { processes }) => [
    field("ctxn", context.res_ctxn),
    field("pid", context.res_pid),
    ownerName(context, processes),
  ],
  srq: (srq, { processes }) => [
    field("srqn", srq.res_srqn),
    field("type", nameOf(srq.res_type)),
    qpRangesField(srq.res_qp),
    field("pdn", srq.res_pdn),
    field("cqn", srq.res_cqn),
    field("pid", srq.res_pid),
    ownerName(srq, processes),
  ],
  frmr_pools: (pool, { details }) => [
    ...poolKeyFields(pool.frmr_pool_key, details),
    field("queue", pool.frmr_pool_queue_handles),
    field("in_use", pool.frmr_pool_in_use),
    field("max_in_use", pool.frmr_pool_max_in_use),
    field("pinned", pool.frmr_pool_pinned_handles),
  ],
};

function place(kind: ShownKind, device: DeviceName, resource: NldevAttributes): Row {
  return belongsToPort(kind) ? onLink(device, resource.port_index) : onDevice(device);
}

/** One resource, with `rdma`'s keys in `rdma`'s order. `toRecord` makes an object of it. */
export function resourceRow(
  kind: ShownKind,
  device: DeviceName,
  resource: NldevAttributes,
  options: RowOptions = {},
): Row {
  const row = place(kind, device, resource).concat(FIELDS[kind](resource, options));
  return resource.driver && (options.details ?? 0) > 1 ? row.concat(driverFields(resource.driver)) : row;
}

/** A resource's hardware context: numbers in JSON, and in text a hex dump with offsets. */
export function rawRow(kind: ShownKind, device: DeviceName, resource: NldevAttributes): Row {
  const bytes = resource.res_raw ?? new Uint8Array(0);
  return [...place(kind, device, resource), { key: "data", value: [...bytes], text: ["", ...hexDumpLines(bytes)] }];
}

export function summaryRow(device: DeviceName, entries: readonly NldevAttributes[]): Row {
  return numberedDevice(device).concat(entries.flatMap((entry) => {
    const { res_summary_entry_name: name = "", res_summary_entry_curr: count, res_summary_entry_max: limit } = entry;
    return [
      field(name, count, limit === undefined ? undefined : `${name} ${count}/${limit} `),
      field(`${name}-max`, limit, ""),
    ];
  }));
}
