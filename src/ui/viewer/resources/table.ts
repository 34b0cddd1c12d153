import { describeOwner, ownerKey } from "../../../analysis/processes/owners.ts";
import { usageByOwner } from "../../../analysis/processes/usage.ts";
import { describeWorkload } from "../../../analysis/processes/workload.ts";
import type { Field } from "../../rdma/fields.ts";
import { rowToJson } from "../../rdma/render.ts";
import { endpointOf, rawRow, resourceRow, type ShownKind } from "../../rdma/rows/resources.ts";
import { mrCountersRow, qpCountersRow } from "../../rdma/rows/statistics.ts";
import { toHex } from "../../../base/text/escape.ts";
import { plural } from "../../../base/text/plural.ts";
import { formatBytes, formatCount } from "../../../base/units.ts";
import type { NumberRange } from "../query.ts";
import type { Tone } from "../table.ts";
import { type Cell, TableModel } from "../worker/table-model.ts";
import { meaningOfRow } from "./context.ts";
import { RESOURCE_TABLES, type ResourceTableName } from "./kinds.ts";
import type { Resource } from "./reader.ts";

function rawFields(resource: Resource): Field[] {
  const { kind, device, attributes } = resource, bytes = attributes.res_raw ?? new Uint8Array(0);
  const { number, state, remote_qpn, remote_address } = meaningOfRow(resource);
  const cells = { number, state, remote_qpn, remote_address, bytes: bytes.length, data: toHex(bytes) };
  const place = rawRow(RESOURCE_TABLES[kind].source as ShownKind, device, { ...attributes, res_raw: undefined }).slice(
    0,
    -1,
  );
  return [...place, ...Object.entries(cells).map(([key, value]) => ({ key, value }))];
}

function fieldsOf(resource: Resource): Field[] {
  const { kind, device, attributes, processes } = resource;
  const { source, raw } = RESOURCE_TABLES[kind];
  if (raw) return rawFields(resource);
  if (source === "qp_counters") return qpCountersRow(device, attributes, processes);
  if (source === "mr_counters") return mrCountersRow(device, attributes);
  return resourceRow(source, device, attributes, { processes, details: 2 });
}

/** The object that `resource show -jdd` prints, or for a raw context `resource show -jr`. */
function jsonOf(resource: Resource): string {
  const { kind, device, attributes } = resource, { source, raw } = RESOURCE_TABLES[kind];
  return rowToJson(raw ? rawRow(source as ShownKind, device, attributes) : fieldsOf(resource));
}

function addressesOf({ attributes }: Resource): Record<string, ReturnType<typeof endpointOf>> {
  return { src: endpointOf(attributes.res_src_addr), dst: endpointOf(attributes.res_dst_addr) };
}

function qpRangesOf({ attributes: { res_qp = [] } }: Resource): NumberRange[] {
  return res_qp.flatMap(({ min_range: from, max_range: to }) =>
    from === undefined || to === undefined ? [] : { from, to }
  );
}

function toCell({ key, value, text }: Field, resource: Resource): Cell {
  if (value === undefined) return { key, value };
  const shown = typeof text === "string" && text.startsWith(`${key} `) ? text.slice(key.length).trim() : undefined;
  if (typeof value === "string" && shown === `0x${value}`) {
    // `rdma -j` drops the 0x. Without a letter in them, such digits are taken as decimal.
    return { key, value: BigInt(shown), shown, csv: shown, aliases: /[a-f]/.test(value) ? [value] : [] };
  }
  if (key === "lqpn" && typeof value === "object") return { key, value, aliases: qpRangesOf(resource) };
  const endpoint = key.endsWith("-addr") ? addressesOf(resource)[key.slice(0, -"-addr".length)] : undefined;
  return { key, value, shown, aliases: endpoint && [endpoint.host] };
}

/** The keys and values of `rdma -j`, shown as its text shows them: keys in hexadecimal, kernel owners in brackets. */
export function cellsOf(resource: Resource): Cell[] {
  return fieldsOf(resource).map((field) => toCell(field, resource));
}

/** The other keys that `rdma` filters by, and the words of a group's heading. */
function filterCellsOf(resource: Resource): Cell[] {
  const { kind, device, owner } = resource;
  const ports = Object.entries(addressesOf(resource)).map(([side, end]) => ({ key: `${side}-port`, value: end?.port }));
  const heading = [
    { key: "owner", value: describeOwner(owner) },
    { key: "workload", value: describeWorkload(owner.workload) || undefined },
  ];
  return [{ key: "dev", value: device.name }, ...kind === "cm_id" ? ports : [], ...hasOwners(kind) ? heading : []];
}

function hasOwners(kind: ResourceTableName): boolean {
  return !RESOURCE_TABLES[kind].raw && kind !== "frmr_pools" && kind !== "mr_counters";
}

function toneOf({ attributes: { res_state } }: Resource): Tone | undefined {
  return res_state === "ERR" || res_state === "SQE" ? "critical" : undefined;
}

/** A process is one group on all devices, but the number of a context means something only on its own. */
function groupKey({ kind, owner, device }: Resource): string {
  return `${kind} ${ownerKey(owner)} ${owner.owner === "hidden" ? device.index : ""}`;
}

function describeGroup(members: Resource[]): string[] {
  const [{ kind, owner }] = members,
    { title } = RESOURCE_TABLES[kind],
    rows = members.map(({ attributes }) => attributes);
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

export function resourceTable(
  kind: ResourceTableName,
  resources: Resource[],
  closed: Map<string, boolean>,
): TableModel<Resource> {
  const groups = hasOwners(kind) ? { keyOf: groupKey, describe: describeGroup, closed } : undefined;
  return new TableModel(resources, { cellsOf, filterCellsOf, jsonOf, toneOf, hidden: ["ifindex"], groups });
}
