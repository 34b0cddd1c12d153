import type { Gid } from "../../analysis/info/gids.ts";
import type { AdapterInfo } from "../../analysis/info/netdev.ts";
import { formatPcieRate } from "../../analysis/info/pcie.ts";
import type { PartitionKey } from "../../analysis/info/pkeys.ts";
import type { DeviceInfo, PcieLinkInfo, PortInfo } from "../../analysis/info/read.ts";
import { printable } from "../../base/text/escape.ts";
import { formatTable } from "../../base/text/table.ts";
import { formatSpeed } from "../../base/units.ts";

type Value = string | number | undefined;
type LabelledValue = [label: string, value: Value];

/** Labelled values, less those that are unknown. */
function formatValues(rows: readonly LabelledValue[], indent: string): string {
  const known = rows.flatMap(([label, value]) => value === undefined ? [] : [[label, String(value)]]);
  return formatTable(known, "ll", indent);
}

function withDetail(value: Value, detail: string | undefined): Value {
  return value !== undefined && detail ? `${value} (${detail})` : value;
}

function describePcie(link: PcieLinkInfo): Value {
  const { width, speed, max_width = width, max_speed = speed } = link;
  const isAtMost = width >= max_width && speed >= max_speed;
  const most = `can do ${formatPcieRate({ width: max_width, speed: max_speed })}`;
  return withDetail(formatPcieRate(link), isAtMost ? undefined : most);
}

function describePkey({ index, pkey, membership }: PartitionKey): string {
  return `${index}: ${pkey}${membership === "limited" ? " (limited)" : ""}`;
}

/** `0-7, 26`, from numbers in ascending order. */
function formatRanges(numbers: readonly number[]): string {
  const ranges: [first: number, last: number][] = [];
  for (const number of numbers) {
    const latest = ranges.at(-1);
    if (latest?.[1] === number - 1) latest[1] = number;
    else ranges.push([number, number]);
  }
  return ranges.map(([first, last]) => first === last ? `${first}` : `${first}-${last}`).join(", ");
}

/** `24-31 to priority 3; 48 to priority 6`. */
function describeDscp(table: NonNullable<AdapterInfo["dscp_priorities"]>): string {
  if (table.length === 0) return "no table, so the VLAN tag gives the priority";
  const priorities = [...new Set(table.map(({ priority }) => priority))].sort((a, b) => a - b);
  return priorities.map((priority) => {
    const values = table.filter((entry) => entry.priority === priority).map(({ dscp }) => dscp);
    return `${formatRanges(values.sort((a, b) => a - b))} to priority ${priority}`;
  }).join("; ");
}

function describePause({ rx, tx }: NonNullable<AdapterInfo["pause"]>): string {
  return [rx && "obeyed", tx && "sent"].filter(Boolean).join(" and ") || "off";
}

/** An adapter under a VLAN or a bond is named in each label. */
function adapterValues(adapter: AdapterInfo, netdev: string | undefined): LabelledValue[] {
  const { name, state, down_reason, pause, pfc_priorities: pfc, dscp_priorities: dscp } = adapter;
  const prefix = name === netdev ? "" : `${name} `;
  return [
    [`${prefix}state`, name === netdev ? undefined : state],
    [`${prefix}no link`, down_reason],
    [`${prefix}pause frames`, pause && describePause(pause)],
    [`${prefix}PFC`, pfc && (pfc.length > 0 ? `on for priority ${formatRanges(pfc)}` : "off")],
    [`${prefix}DSCP`, dscp && describeDscp(dscp)],
  ];
}

function formatGids(gids: readonly Gid[]): string {
  if (gids.length === 0) return "";
  const rows = gids.map((
    { index, gid, address = "", type = "", netdev = "" },
  ) => [`${index}`, gid, address, type, netdev]);
  return formatTable([["INDEX", "GID", "ADDRESS", "TYPE", "NETDEV"], ...rows], "r", "    ");
}

function portAsText(port: PortInfo): string {
  const speed = port.rate_bytes_per_second;
  const values: LabelledValue[] = [
    ["state", withDetail(port.state, port.physical_state)],
    ["link layer", port.link_layer],
    ["speed", speed === undefined ? "unknown" : withDetail(formatSpeed(speed), port.lanes)],
    ["netdev", port.netdev],
    ["netdev state", port.netdev_state],
    ["addresses", port.addresses && (port.addresses.join(", ") || "none")],
    ["MTU", withDetail(port.mtu, port.rdma_mtu === undefined ? undefined : `${port.rdma_mtu} for RDMA`)],
    ...(port.adapters ?? []).flatMap((adapter) => adapterValues(adapter, port.netdev)),
    ["LID", port.lid],
    ["SM LID", port.sm_lid],
    ["LMC", port.lmc],
    ["P_Keys", port.pkeys?.map(describePkey).join(", ")],
  ];
  return `  port ${port.port}\n${formatValues(values, "    ")}${formatGids(port.gids ?? [])}`;
}

export function infoAsText(device: DeviceInfo): string {
  const { pcie, narrowest_pcie: narrowest } = device;
  const isAboveCard = narrowest !== undefined && narrowest.address !== pcie?.address;
  const values: LabelledValue[] = [
    ["driver", device.driver],
    ["firmware", device.firmware],
    ["model", device.model],
    ["board", device.board_id],
    ["PCI address", device.pci_address],
    ["PCIe link", pcie && describePcie(pcie)],
    ["narrowest hop", isAboveCard ? `${describePcie(narrowest)}, above ${narrowest.address}` : undefined],
    ["NUMA node", device.numa_node],
    ["node type", device.node_type],
    ["node GUID", device.node_guid],
    ["description", device.description],
  ];
  return `${printable(device.device)}\n${formatValues(values, "  ")}${device.ports.map(portAsText).join("")}`;
}
