import { printable } from "../../base/text/escape.ts";
import { formatTable } from "../../base/text/table.ts";
import { formatSpeed } from "../../base/units.ts";
import type { DeviceInfo, PortInfo } from "../../analysis/info/read.ts";

/** Labelled values, less those that are unknown. */
function facts(rows: Record<string, string | number | undefined>, indent: string): string {
  const known = Object.entries(rows).flatMap(([label, value]) => value === undefined ? [] : [[label, String(value)]]);
  return formatTable(known, "ll", indent);
}

function withDetail(value: string | number | undefined, detail: string | undefined): string | number | undefined {
  return value !== undefined && detail ? `${value} (${detail})` : value;
}

function portAsText(port: PortInfo): string {
  const speed = port.rate_bytes_per_second;
  const gids = (port.gids ?? []).map((
    { index, gid, address = "", type = "", netdev = "" },
  ) => [`${index}`, gid, address, type, netdev]);
  return `  port ${port.port}\n` + facts({
    "state": withDetail(port.state, port.physical_state),
    "link layer": port.link_layer,
    "speed": speed === undefined ? "unknown" : withDetail(formatSpeed(speed), port.lanes),
    "netdev": port.netdev,
    "MTU": withDetail(port.mtu, port.rdma_mtu === undefined ? undefined : `${port.rdma_mtu} for RDMA`),
    "LID": port.lid,
    "SM LID": port.sm_lid,
    "LMC": port.lmc,
  }, "    ") +
    (gids.length > 0 ? formatTable([["INDEX", "GID", "ADDRESS", "TYPE", "NETDEV"], ...gids], "r", "    ") : "");
}

export function infoAsText(device: DeviceInfo): string {
  return `${printable(device.device)}\n` + facts({
    "driver": device.driver,
    "firmware": device.firmware,
    "model": device.model,
    "board": device.board_id,
    "PCI address": device.pci_address,
    "NUMA node": device.numa_node,
    "node type": device.node_type,
    "node GUID": device.node_guid,
    "description": device.description,
  }, "  ") + device.ports.map(portAsText).join("");
}
