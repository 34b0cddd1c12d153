import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import type { ProcessInfo } from "../../sources/source.ts";
import { placeOf, type Workload } from "./workload.ts";

export const OWNED_KINDS = ["ctx", "pd", "cq", "qp", "mr", "srq", "cm_id"] as const;
export type OwnedKind = (typeof OWNED_KINDS)[number];

/** The resources of one device. A kind that could not be read is absent. */
export type ResourceRows = Partial<Record<OwnedKind, readonly NldevAttributes[]>>;

export interface Owner {
  /** `hidden`: it is in another pid namespace, or has exited while another process keeps its context open. */
  owner: "process" | "kernel" | "hidden";
  pid?: number;
  /** Of the process or the kernel module. */
  name?: string;
  /** For a hidden owner, the number of its verbs context, if anything ties its resources to one. */
  context?: number;
  cgroup?: string;
  workload?: Workload;
}

/** Tells owners apart on one device, from one sample to the next. */
export function ownerKey({ owner, pid, name, context }: Owner): string {
  return `${owner} ${owner === "kernel" ? name : pid ?? context ?? ""}`;
}

/** `trainer (pid 812)`, `[ib_core]`, `hidden owner of context 3`. Not yet `printable`. */
export function describeOwner({ owner, pid, name, context }: Owner): string {
  if (owner === "kernel") return `[${name}]`;
  if (owner === "process") return name === undefined ? `pid ${pid}` : `${name} (pid ${pid})`;
  return context === undefined ? "a hidden owner" : `the hidden owner of context ${context}`;
}

function remembering<Key>(make: (key: Key) => Owner): (key: Key) => Owner {
  const owners = new Map<Key, Owner>();
  return (key) => owners.get(key) ?? owners.set(key, make(key)).get(key)!;
}

/**
 * Returns a function that gives the owner of any of `rows`, the same object for the same owner.
 *
 * The kernel names the thread that made a resource, and nobody once that thread has ended. So threads are folded into
 * their process, and a row without a pid goes to whoever else uses its context.
 */
export function ownerFinder(
  rows: ResourceRows,
  processes: ReadonlyMap<number, ProcessInfo>,
): (row: NldevAttributes) => Owner {
  const kernelOwner = remembering((name: string) => ({ owner: "kernel", name }));
  const hiddenOwner = remembering((context: number | undefined) => ({ owner: "hidden", context }));
  const leaders = new Map<number, Owner>();
  const threadOwner = remembering((thread: number) => {
    const known = processes.get(thread);
    const pid = known?.tgid ?? thread, { name, cgroup } = processes.get(pid) ?? known ?? {};
    if (!leaders.has(pid)) leaders.set(pid, { owner: "process", pid, name, ...cgroup && placeOf(cgroup) });
    return leaders.get(pid)!;
  });

  const contextOfPd = new Map(rows.pd?.map((pd) => [pd.res_pdn, pd.res_ctxn]));
  const contextOf = (row: NldevAttributes): number | undefined => row.res_ctxn ?? contextOfPd.get(row.res_pdn);
  const threadOfContext = new Map<number | undefined, number>();
  for (const kind of OWNED_KINDS) {
    for (const row of rows[kind] ?? []) {
      const context = contextOf(row);
      if (context !== undefined && row.res_pid && !threadOfContext.has(context)) {
        threadOfContext.set(context, row.res_pid);
      }
    }
  }
  let qps: Map<number | undefined, NldevAttributes> | undefined;

  return function ownerOf(row: NldevAttributes): Owner {
    if (row.res_kern_name !== undefined) return kernelOwner(row.res_kern_name);
    const context = contextOf(row), thread = row.res_pid || threadOfContext.get(context);
    if (thread) return threadOwner(thread);
    // Only its QP ties a connection to a context.
    if (row.res_cm_idn !== undefined && row.res_lqpn !== undefined) {
      const qp = (qps ??= new Map(rows.qp?.map((qp) => [qp.res_lqpn, qp]))).get(row.res_lqpn);
      if (qp && qp !== row) return ownerOf({ ...qp, res_cm_idn: undefined });
    }
    return hiddenOwner(context);
  };
}
