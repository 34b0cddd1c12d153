// How an owner's holdings read in `ps` and `top`.
import type { SocketAddress } from "../../protocol/schema/values.ts";
import { ENUMS } from "../../protocol/schema/nldev.ts";
import { formatBytes, formatCount } from "../../base/units.ts";
import type { Count, GrownUsage } from "../../analysis/processes/growth.ts";
import type { Owner } from "../../analysis/processes/owners.ts";
import type { Connection, Usage } from "../../analysis/processes/usage.ts";

export { COUNT_NAMES, describeLeak } from "../../analysis/processes/leak.ts";

const UNREAD = "?";
const STATE_ORDER = ["ERR", "SQE", ...Object.keys(ENUMS.QpState).reverse()];

export function ownerCell({ owner, name, context }: Owner): string {
  if (owner === "kernel") return `[${name}]`;
  if (owner === "hidden") return context === undefined ? "(hidden)" : `(hidden, context ${context})`;
  return name ?? "";
}

function withGrowth(text: string, growth: number | bigint | undefined, format: (size: bigint) => string): string {
  return growth ? `${text} (${growth > 0 ? "+" : "-"}${format(BigInt(growth > 0 ? growth : -growth))})` : text;
}

/** `1,204 (+40)`. */
export function countCell(usage: GrownUsage, count: Count): string {
  const value = usage[count];
  return value === undefined ? UNREAD : withGrowth(formatCount(value), usage.growth?.[count], formatCount);
}

export function bytesCell({ mr_bytes, growth }: GrownUsage): string {
  return mr_bytes === undefined ? UNREAD : withGrowth(formatBytes(mr_bytes), growth?.mr_bytes, formatBytes);
}

/** `ERR:1 RTS:30 INIT:2`, with the failed first. */
export function statesCell({ qp_states = {} }: Usage): string {
  return Object.entries(qp_states).sort(([a], [b]) => STATE_ORDER.indexOf(a) - STATE_ORDER.indexOf(b))
    .map(([state, count]) => `${state}:${count}`).join(" ");
}

function hostOf(address: SocketAddress | undefined): string | undefined {
  return address && "address" in address ? address.address : undefined;
}

/** `192.0.2.1:4420`, `[2001:db8::1]:4420`, or a GID. */
export function formatAddress(address: SocketAddress | undefined): string {
  if (address?.family === "INET") return `${address.address}:${address.port}`;
  return address?.family === "INET6" ? `[${address.address}]:${address.port}` : hostOf(address) ?? "";
}

function some(items: readonly string[], most: number): string {
  return items.slice(0, most).join(", ") + (items.length > most ? ` and ${items.length - most} more` : "");
}

function peersOf(connections: readonly Connection[]): string[] {
  const hosts = new Map<string, SocketAddress[]>();
  for (const { peer } of connections) {
    const host = hostOf(peer);
    if (host) (hosts.get(host) ?? hosts.set(host, []).get(host)!).push(peer!);
  }
  return [...hosts].sort(([, a], [, b]) => b.length - a.length)
    .map(([host, peers]) => peers.length > 1 ? `${host} x${peers.length}` : formatAddress(peers[0]));
}

/** `192.0.2.2 x8, 192.0.2.3:4420; listens on 4420`: the busiest peers, by host where there are several to one. */
export function peersCell({ connections = [] }: Usage): string {
  const ports = connections.flatMap(({ state, local }) =>
    state === "LISTEN" && local && "port" in local ? [String(local.port)] : []
  );
  const listening = ports.length > 0 ? `listens on ${some([...new Set(ports)], 3)}` : "";
  return [some(peersOf(connections), 2), listening].filter(Boolean).join("; ");
}
