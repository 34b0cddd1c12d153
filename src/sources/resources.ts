// What the kernel calls each kind of resource, and how its rows are told apart and ordered.
import type { NldevAttributes, NldevCommand } from "../protocol/generated/nldev.ts";
import type { ResourceKind, ResourceQuery } from "./source.ts";

type KeysOf<Value> = { [Key in keyof NldevAttributes]-?: NldevAttributes[Key] extends Value | undefined ? Key : never }[
  keyof NldevAttributes
];

export interface ResourceSpec {
  command: NldevCommand;
  rawCommand?: NldevCommand;
  /** Tells the two kinds of `STAT_GET` apart. */
  counted?: "RES_QP" | "RES_MR";
  table: KeysOf<NldevAttributes[]>;
  id?: KeysOf<number>;
  /** Whether a row can have a port. */
  ports?: "some" | "all";
  /** The `rdma` command that asks for it. */
  shownBy: string;
}

export const RESOURCE_SPECS: Readonly<Record<ResourceKind, ResourceSpec>> = {
  qp: {
    command: "RES_QP_GET",
    rawCommand: "RES_QP_GET_RAW",
    table: "res_qp",
    id: "res_lqpn",
    ports: "some",
    shownBy: "resource show qp",
  },
  cm_id: {
    command: "RES_CM_ID_GET",
    table: "res_cm_id",
    id: "res_cm_idn",
    ports: "some",
    shownBy: "resource show cm_id",
  },
  cq: {
    command: "RES_CQ_GET",
    rawCommand: "RES_CQ_GET_RAW",
    table: "res_cq",
    id: "res_cqn",
    shownBy: "resource show cq",
  },
  mr: {
    command: "RES_MR_GET",
    rawCommand: "RES_MR_GET_RAW",
    table: "res_mr",
    id: "res_mrn",
    shownBy: "resource show mr",
  },
  pd: { command: "RES_PD_GET", table: "res_pd", id: "res_pdn", shownBy: "resource show pd" },
  ctx: { command: "RES_CTX_GET", table: "res_ctx", id: "res_ctxn", shownBy: "resource show ctx" },
  srq: {
    command: "RES_SRQ_GET",
    rawCommand: "RES_SRQ_GET_RAW",
    table: "res_srq",
    id: "res_srqn",
    shownBy: "resource show srq",
  },
  frmr_pools: { command: "FRMR_POOLS_GET", table: "frmr_pools", shownBy: "resource show frmr_pools" },
  mr_counters: { command: "STAT_GET", counted: "RES_MR", table: "res_mr", id: "res_mrn", shownBy: "statistic mr" },
  qp_counters: {
    command: "STAT_GET",
    counted: "RES_QP",
    table: "stat_counter",
    id: "stat_counter_id",
    ports: "all",
    shownBy: "statistic qp show",
  },
};

export const RESOURCE_KINDS = Object.keys(RESOURCE_SPECS) as readonly ResourceKind[];

/** The rows in the replies to a dump, or the one row that the reply to a single get is. */
export function rowsIn(kind: ResourceKind, replies: readonly NldevAttributes[], isDump: boolean): NldevAttributes[] {
  if (isDump) return replies.flatMap((reply) => reply[RESOURCE_SPECS[kind].table] ?? []);
  return replies.map(({ dev_index: _index, dev_name: _name, ...row }) => row);
}

/** The kernel lists these only when asked for driver details. */
export function isDriverQp(row: NldevAttributes): boolean {
  return row.res_type === "DRIVER" || row.res_subtype !== undefined;
}

/** A row with nothing to know it by, such as a raw one, is its own key. */
function keyOf({ id }: ResourceSpec, row: NldevAttributes): unknown {
  if (row.frmr_pool_key) return Object.entries(row.frmr_pool_key).join();
  const number = id && row[id];
  if (number === undefined) return row;
  // Every port has its own QP 0 and QP 1.
  return id === "res_lqpn" && number <= 1 ? `${row.port_index}/${number}` : number;
}

/** Each resource once, in its first place and with its last values: a dump can repeat one while others come and go. */
function withoutRepeats(kind: ResourceKind, rows: readonly NldevAttributes[]): NldevAttributes[] {
  const spec = RESOURCE_SPECS[kind], byKey = new Map<unknown, NldevAttributes>();
  for (const row of rows) byKey.set(keyOf(spec, row), row);
  return [...byKey.values()];
}

/** The rows that `query` asks for, in `rdma`'s order. Raw rows say nothing to select by. */
export function selectRows(
  kind: ResourceKind,
  rows: readonly NldevAttributes[],
  { port, id, driverDetails, raw }: ResourceQuery,
): NldevAttributes[] {
  if (raw) return [...rows];
  const spec = RESOURCE_SPECS[kind];
  // Asked for by port and number, the kernel gives a driver's QP too.
  const hidesDriverQps = kind === "qp" && !driverDetails && (id === undefined || typeof port !== "number");
  const selected = withoutRepeats(kind, rows).filter((row) =>
    (port === undefined || !spec.ports || (row.port_index ?? null) === port) &&
    (id === undefined || !spec.id || row[spec.id] === id) &&
    !(hidesDriverQps && isDriverQp(row))
  );
  return spec.ports ? selected.sort((a, b) => (a.port_index ?? -1) - (b.port_index ?? -1)) : selected;
}
