import { describeOwner, ownerKey } from "../../../analysis/processes/owners.ts";
import { usageByOwner } from "../../../analysis/processes/usage.ts";
import { describeWorkload } from "../../../analysis/processes/workload.ts";
import type { Field } from "../../rdma/fields.ts";
import { onDevice } from "../../rdma/rows/common.ts";
import { resourceRow } from "../../rdma/rows/resources.ts";
import { mrCountersRow, qpCountersRow } from "../../rdma/rows/statistics.ts";
import { toHex } from "../../../base/text/escape.ts";
import { plural } from "../../../base/text/plural.ts";
import { formatBytes, formatCount } from "../../../base/units.ts";
import type { Tone } from "../table.ts";
import { type Cell, TableModel } from "../worker/table-model.ts";
import { meaningOfRow } from "./context.ts";
import { type Kind, KINDS } from "./kinds.ts";
import type { Resource } from "./reader.ts";

function rawFields(resource: Resource): Field[] {
  const bytes = resource.attributes.res_raw ?? new Uint8Array(0);
  const { number, state, remote_qpn, remote_address } = meaningOfRow(resource);
  const cells = { number, state, remote_qpn, remote_address, bytes: bytes.length, data: toHex(bytes) };
  return [...onDevice(resource.device), ...Object.entries(cells).map(([key, value]) => ({ key, value }))];
}

function fieldsOf(resource: Resource): Field[] {
  const { kind, device, attributes, processes } = resource;
  const { source, raw } = KINDS[kind];
  if (raw) return rawFields(resource);
  if (source === "qp_counters") return qpCountersRow(device, attributes, processes);
  if (source === "mr_counters") return mrCountersRow(device, attributes);
  return resourceRow(source, device, attributes, { processes, details: 2 });
}

/** The keys and values of `rdma -j`, shown as its text shows them: keys in hexadecimal, kernel owners in brackets. */
export function cellsOf(resource: Resource): Cell[] {
  return fieldsOf(resource).map(({ key, value, text }) => {
    const isKeyed = value !== undefined && typeof text === "string" && text.startsWith(`${key} `);
    return { key, value, shown: isKeyed ? text.slice(key.length).trim() : undefined };
  });
}

function toneOf({ attributes: { res_state } }: Resource): Tone | undefined {
  return res_state === "ERR" || res_state === "SQE" ? "critical" : undefined;
}

/** A process is one group on all devices, but the number of a context means something only on its own. */
function groupKey({ kind, owner, device }: Resource): string {
  return `${kind} ${ownerKey(owner)} ${owner.owner === "hidden" ? device.index : ""}`;
}

function describeGroup(members: Resource[]): string[] {
  const [{ kind, owner }] = members, { title } = KINDS[kind], rows = members.map(({ attributes }) => attributes);
  const states = [...Map.groupBy(rows, ({ res_state }) => res_state)].filter(([state]) => state !== undefined);
  const usages = kind === "mr" ? usageByOwner({ mr: rows }, new Map()) : undefined;
  return [
    describeOwner(owner),
    plural(members.length, title.slice(0, -1)),
    states.map(([state, those]) => `${formatCount(those.length)} ${state}`).join(", "),
    usages ? formatBytes(usages.reduce((sum, { mr_bytes = 0n }) => sum + mr_bytes, 0n)) : "",
    describeWorkload(owner.workload),
  ];
}

export function resourceTable(kind: Kind, resources: Resource[], closed: Map<string, boolean>): TableModel<Resource> {
  const hasOwners = !KINDS[kind].raw && kind !== "frmr_pools" && kind !== "mr_counters";
  const groups = hasOwners ? { keyOf: groupKey, describe: describeGroup, closed } : undefined;
  return new TableModel(resources, { cellsOf, toneOf, hidden: ["ifindex"], groups });
}
