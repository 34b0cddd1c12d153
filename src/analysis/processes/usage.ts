import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import type { SocketAddress } from "../../protocol/schema/values.ts";
import type { ProcessInfo } from "../../sources/source.ts";
import { OWNED_KINDS, type OwnedKind, type Owner, ownerFinder, type ResourceRows } from "./owners.ts";

/** An RDMA CM identifier, or a QP that was connected without the CM and whose peer its raw context gave. */
export interface Connection {
  state: string;
  local?: SocketAddress;
  peer?: SocketAddress;
  qp?: number;
  /** Only from a context, where `state` is the QP's and `peer` has no port. On InfiniBand there may be only a LID. */
  remote_qp?: number;
  peer_lid?: number;
}

export const COUNT_OF = {
  qp: "qps",
  cq: "cqs",
  mr: "mrs",
  pd: "pds",
  srq: "srqs",
  ctx: "contexts",
  cm_id: "cm_ids",
} as const satisfies Record<OwnedKind, string>;

/** What one owner holds on one device. Whatever comes from a kind that could not be read is undefined. */
export interface Usage extends Owner, Partial<Record<(typeof COUNT_OF)[OwnedKind], number>> {
  qp_states?: Record<string, number>;
  /** The sum of the MRs' lengths. Regions can overlap, so less memory than this may be pinned. */
  mr_bytes?: bigint;
  connections?: Connection[];
}

/** An implicit on-demand MR spans the whole address space and pins nothing. */
const WHOLE_ADDRESS_SPACE = 2n ** 64n - 1n;
const OWNER_ORDER = { process: 0, hidden: 1, kernel: 2 };

function nothingHeld(owner: Owner, rows: ResourceRows): Usage {
  const usage: Usage = { ...owner };
  for (const [kind, count] of Object.entries(COUNT_OF)) if (rows[kind as OwnedKind]) usage[count] = 0;
  return {
    ...usage,
    ...rows.qp && { qp_states: {} },
    ...rows.mr && { mr_bytes: 0n },
    ...rows.cm_id && { connections: [] },
  };
}

/** The kernel gives a listener a peer of all zeros. */
function realAddress(address: SocketAddress | undefined): SocketAddress | undefined {
  return address && "address" in address && !/^(0\.0\.0\.0|::)$/.test(address.address) ? address : undefined;
}

function add(usage: Usage, kind: OwnedKind, row: NldevAttributes): void {
  usage[COUNT_OF[kind]]!++;
  if (kind === "mr" && row.res_mrlen !== WHOLE_ADDRESS_SPACE) usage.mr_bytes! += row.res_mrlen ?? 0n;
  if (kind !== "qp" && kind !== "cm_id") return;
  const state = String(row.res_state ?? "UNKNOWN");
  if (kind === "qp") usage.qp_states![state] = (usage.qp_states![state] ?? 0) + 1;
  else {usage.connections!.push({
      state,
      local: row.res_src_addr,
      peer: realAddress(row.res_dst_addr),
      qp: row.res_lqpn,
    });}
}

/** Processes, then hidden owners, then the kernel's; within each, those with the most QPs first. */
export function compareUsage(a: Usage, b: Usage): number {
  return OWNER_ORDER[a.owner] - OWNER_ORDER[b.owner] || (b.qps ?? 0) - (a.qps ?? 0) ||
    (a.pid ?? a.context ?? 0) - (b.pid ?? b.context ?? 0) || (a.name ?? "").localeCompare(b.name ?? "");
}

/** Totals the resources of one device by owner, in the order of `compareUsage`. */
export function usageByOwner(rows: ResourceRows, processes: ReadonlyMap<number, ProcessInfo>): Usage[] {
  const ownerOf = ownerFinder(rows, processes), usages = new Map<Owner, Usage>();
  for (const kind of OWNED_KINDS) {
    for (const row of rows[kind] ?? []) {
      const owner = ownerOf(row);
      add(usages.get(owner) ?? usages.set(owner, nothingHeld(owner, rows)).get(owner)!, kind, row);
    }
  }
  return [...usages.values()].sort(compareUsage);
}
