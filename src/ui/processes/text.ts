import { printable } from "../../base/text/escape.ts";
import { formatTable } from "../../base/text/table.ts";
import { bytesCell, countCell, describeLeak, formatAddress, ownerCell, peersCell, statesCell } from "./cells.ts";
import type { ListedUsage } from "../../analysis/processes/listing.ts";
import { describeOwner } from "../../analysis/processes/owners.ts";
import type { Connection } from "../../analysis/processes/usage.ts";
import { describeWorkload } from "../../analysis/processes/workload.ts";

type Column = readonly [heading: string, align: "l" | "r", cell: (usage: ListedUsage) => string];

const OWNER_COLUMNS: readonly Column[] = [
  ["DEVICE", "l", ({ device }) => device],
  ["PID", "r", ({ pid }) => String(pid ?? "-")],
  ["OWNER", "l", ownerCell],
];
const COLUMNS: readonly Column[] = [
  ...OWNER_COLUMNS,
  ["QP", "r", (usage) => countCell(usage, "qps")],
  ["STATES", "l", statesCell],
  ["CQ", "r", (usage) => countCell(usage, "cqs")],
  ["MR", "r", (usage) => countCell(usage, "mrs")],
  ["REGISTERED", "r", bytesCell],
  ["PD", "r", (usage) => countCell(usage, "pds")],
  ["SRQ", "r", (usage) => countCell(usage, "srqs")],
  ["CM", "r", (usage) => countCell(usage, "cm_ids")],
  ["WORKLOAD", "l", ({ workload }) => describeWorkload(workload)],
  ["PEERS", "l", peersCell],
];

const HIDDEN_NOTE = "A hidden owner is in another pid namespace, or has exited and left its context open in another " +
  "process.\nRun this on the host, outside any container, to see every pid.\n";

function leakNote(usage: ListedUsage): string {
  const gain = describeLeak(usage);
  if (!gain) return "";
  const over = `${usage.growth!.seconds.toFixed(usage.growth!.seconds < 10 ? 1 : 0)} s`;
  return `${
    printable(`Leak? ${describeOwner(usage)} on ${usage.device} has gained ${gain} in ${over}, and keeps growing.`)
  }\n`;
}

/** A table of owners without its empty columns, then a line for each that seems to leak. */
export function formatOwners(owners: readonly ListedUsage[], explainsHidden: boolean): string {
  const columns = COLUMNS.filter(([, , cell]) => owners.some((usage) => cell(usage) !== ""));
  const rows = owners.map((usage) => columns.map(([, , cell]) => cell(usage)));
  const table = formatTable([columns.map(([heading]) => heading), ...rows], columns.map(([, align]) => align).join(""));
  const notes = owners.map(leakNote).join("") +
    (explainsHidden && owners.some(({ owner }) => owner === "hidden") ? HIDDEN_NOTE : "");
  return table + (notes && `\n${notes}`);
}

/** A peer from a raw context has a QP where one from the RDMA CM has a port. */
function peerCell({ peer, peer_lid, remote_qp }: Connection): string {
  if (remote_qp === undefined) return formatAddress(peer) || "-";
  return `${peer && "address" in peer ? peer.address : `LID ${peer_lid}`} QP ${remote_qp}`;
}

/** A table with a row for each connection and listener. */
export function formatConnections(owners: readonly ListedUsage[]): string {
  const rows = owners.flatMap((usage) =>
    (usage.connections ?? []).map((connection) => [
      ...OWNER_COLUMNS.map(([, , cell]) => cell(usage)),
      connection.state,
      formatAddress(connection.local) || "-",
      peerCell(connection),
      String(connection.qp ?? "-"),
    ])
  );
  const headings = [...OWNER_COLUMNS.map(([heading]) => heading), "STATE", "LOCAL", "PEER", "QP"];
  return rows.length > 0 ? formatTable([headings, ...rows], "lrllllr") : "No connection goes through the RDMA CM.\n";
}
