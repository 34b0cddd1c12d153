import { describeOwner, type Owner } from "../../processes/owners.ts";
import { describeWorkload } from "../../processes/workload.ts";
import type { Field } from "../../rdma/fields.ts";
import { onDevice } from "../../rdma/rows/common.ts";
import { resourceRow } from "../../rdma/rows/resources.ts";
import { mrCountersRow, qpCountersRow } from "../../rdma/rows/statistics.ts";
import { toHex } from "../../text/escape.ts";
import { formatBytes, formatCount } from "../../text/units.ts";
import type { Tone } from "../table.ts";
import { type Cell, TableModel } from "../worker/table-model.ts";
import { type Kind, KINDS } from "./kinds.ts";
import type { Resource } from "./reader.ts";

/** An implicit on-demand MR spans the whole address space and pins nothing. */
const WHOLE_ADDRESS_SPACE = 2n ** 64n - 1n;

function fieldsOf({ kind, device, attributes, processes }: Resource): Field[] {
  const { source, raw } = KINDS[kind], bytes = attributes.res_raw ?? new Uint8Array(0);
  if (raw) return [...onDevice(device), { key: "bytes", value: bytes.length }, { key: "data", value: toHex(bytes) }];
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

function describeGroup(kind: Kind, owner: Owner, members: Resource[]): string[] {
  const states = Map.groupBy(members, ({ attributes }) => attributes.res_state);
  const lengths = members.flatMap(({ attributes: { res_mrlen } }) =>
    res_mrlen === WHOLE_ADDRESS_SPACE ? [] : res_mrlen ?? []
  );
  const { title } = KINDS[kind];
  return [
    describeOwner(owner),
    `${formatCount(members.length)} ${members.length === 1 ? title.slice(0, -1) : title}`,
    [...states].flatMap(([state, those]) => state === undefined ? [] : `${formatCount(those.length)} ${state}`).join(
      ", ",
    ),
    lengths.length > 0 ? formatBytes(lengths.reduce((sum, length) => sum + length)) : "",
    describeWorkload(owner.workload),
  ];
}

export function resourceTable(kind: Kind, resources: Resource[]): TableModel<Resource, Owner> {
  const hasOwners = !KINDS[kind].raw && kind !== "frmr_pools" && kind !== "mr_counters";
  return new TableModel<Resource, Owner>(resources, {
    cellsOf,
    toneOf,
    hidden: ["ifindex"],
    groups: hasOwners
      ? { of: ({ owner }) => owner, describe: (owner, members) => describeGroup(kind, owner, members) }
      : undefined,
  });
}
