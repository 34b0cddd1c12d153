// Which netdevs and peers belong to a device. A recorder and `check` must agree on it, or a replay would lack some.
import { formatGid, parseGid } from "../base/text/address.ts";
import type { NldevAttributes } from "../protocol/generated/nldev.ts";
import type { RouteQuery } from "./network.ts";
import type { SysfsFiles } from "./source.ts";

const NETDEV_PATH = /^ports\/\d+\/(netdev|bond|gid_attrs\/ndevs\/\d+)$/;
/** Of one device. A job has thousands, and a missing route shows in the first few. */
const MAX_PEERS = 16;

/** The ports' own netdevs and bonds in the `info` part, or those that have GIDs, such as VLANs, in `gids`. */
export function netdevsIn(files: SysfsFiles): string[] {
  const names = new Set<string>();
  for (const path in files) {
    const name = files[path];
    if (typeof name === "string" && name !== "" && NETDEV_PATH.test(path)) names.add(name);
  }
  return [...names];
}

/** In its shortest form. A listener has none. */
function hostAddress(address: NldevAttributes["res_src_addr"]): string | undefined {
  const gid = address && "address" in address ? parseGid(address.address) : undefined;
  const text = gid && formatGid(gid);
  return text === "0.0.0.0" || text === "::" ? undefined : text;
}

export function endsOf(id: NldevAttributes): RouteQuery | undefined {
  const source = hostAddress(id.res_src_addr), destination = hostAddress(id.res_dst_addr);
  return source && destination ? { source, destination } : undefined;
}

function netdevsByAddress(gids: SysfsFiles): Map<string, string> {
  const netdevs = new Map<string, string>();
  for (const [path, text] of Object.entries(gids)) {
    const gid = typeof text === "string" && path.includes("/gids/") ? parseGid(text) : undefined;
    const netdev = gids[path.replace("/gids/", "/gid_attrs/ndevs/")];
    if (gid && typeof netdev === "string") netdevs.set(formatGid(gid), netdev);
  }
  return netdevs;
}

/** The routes to look up for a device's cm_ids: first those of the connections that are not established. */
export function peerQueries(ids: readonly NldevAttributes[], gids: SysfsFiles): Required<RouteQuery>[] {
  if (ids.length === 0) return [];
  const netdevs = netdevsByAddress(gids);
  const isConnected = ({ res_state }: NldevAttributes): boolean => res_state === "CONNECT";
  const queries = new Map<string, Required<RouteQuery>>();
  for (const id of [...ids.filter((id) => !isConnected(id)), ...ids.filter(isConnected)]) {
    const ends = endsOf(id), netdev = ends && netdevs.get(ends.source);
    if (netdev) queries.set(`${ends.source} ${ends.destination}`, { ...ends, netdev });
    if (queries.size === MAX_PEERS) break;
  }
  return [...queries.values()];
}
