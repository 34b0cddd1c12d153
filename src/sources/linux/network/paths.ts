// Routes, routing rules and neighbours.
import { hasCode } from "../../../base/errors.ts";
import type { RouteSets, RouteStructs } from "../../../protocol/generated/network.ts";
import { errnoName } from "../../failures.ts";
import type { Route, RouteLookup, RouteQuery, RoutingRule, UnresolvedNeighbour } from "../../network.ts";
import type { Channel, Reply } from "./channel.ts";
import { getLink } from "./links.ts";

type RouteReply = Reply<RouteStructs["rtmsg"], RouteSets["route"]>;
type RuleReply = Reply<RouteStructs["fib_rule_hdr"], RouteSets["rule"]>;
type NeighbourReply = Reply<RouteStructs["ndmsg"], RouteSets["neighbour"]>;

/** With more, a note would be too large for Wireshark. */
const MAX_ROWS = 1000;
const MAX_NEIGHBOURS = 64;
/** The kernel can keep a failed entry for days. */
const MAX_AGE_SECONDS = 3600;
/** USER_HZ, in which a neighbour's ages are given. */
const TICKS_PER_SECOND = 100;

function isIp(family: unknown): family is "INET" | "INET6" {
  return family === "INET" || family === "INET6";
}

function gatewayOf({ gateway, via }: RouteSets["route"]): string | undefined {
  const address = gateway ?? via?.rtvia_addr;
  return typeof address === "string" ? address : undefined;
}

async function indexOf(channel: Channel, netdev: string): Promise<number> {
  return (await getLink(channel, netdev)).header.ifi_index!;
}

export async function readRoutes(channel: Channel, netdev: string): Promise<Route[]> {
  const oif = await indexOf(channel, netdev);
  const pick = ({ header, attributes }: RouteReply): Route[] => {
    if (!isIp(header.rtm_family) || header.rtm_type !== "UNICAST" || header.rtm_flags?.includes("CLONED")) return [];
    const destination = `${attributes.dst ?? (header.rtm_family === "INET" ? "0.0.0.0" : "::")}/${header.rtm_dst_len}`;
    const table = attributes.table ?? header.rtm_table ?? 0;
    const hops = attributes.multipath ?? [{ ...attributes, rtnh_ifindex: attributes.oif }];
    return hops.filter((hop) => hop.rtnh_ifindex === oif).map((hop) => ({
      destination,
      gateway: gatewayOf(hop),
      table,
    }));
  };
  return channel.dump({ command: "GETROUTE", attributes: { oif } }, pick, MAX_ROWS);
}

export function readRules(channel: Channel): Promise<RoutingRule[]> {
  const pick = ({ header: { family, src_len, table }, attributes }: RuleReply): RoutingRule[] => {
    if (!isIp(family)) return [];
    const { priority = 0, src, oifname: outputNetdev } = attributes;
    const source = typeof src === "string" ? `${src}/${src_len}` : undefined;
    return [{ family, priority, source, outputNetdev, table: (attributes.table ?? table) || undefined }];
  };
  return channel.dump({ command: "GETRULE" }, pick, MAX_ROWS);
}

export async function lookUpRoute(channel: Channel, { source, destination, netdev }: RouteQuery): Promise<RouteLookup> {
  const header = destination.includes(":")
    ? { rtm_family: "INET6", rtm_dst_len: 128, rtm_src_len: 128 }
    : { rtm_family: "INET", rtm_dst_len: 32, rtm_src_len: 32, rtm_flags: ["LOOKUP_TABLE"] };
  const oif = netdev === undefined ? undefined : await indexOf(channel, netdev);
  let reply: RouteReply;
  try {
    reply = await channel.get({ command: "GETROUTE", header, attributes: { dst: destination, src: source, oif } });
  } catch (error) {
    if (!hasCode(error, "kernel")) throw error;
    return { error: errnoName(error.errno!) };
  }
  const found = reply.attributes.oif;
  return {
    netdev: !found || found === oif ? netdev : (await getLink(channel, found)).attributes.ifname,
    gateway: gatewayOf(reply.attributes),
    isLocal: reply.header.rtm_type === "LOCAL",
  };
}

export async function readUnresolvedNeighbours(channel: Channel, netdev: string): Promise<UnresolvedNeighbour[]> {
  const ifindex = await indexOf(channel, netdev);
  const pick = ({ header, attributes: { dst, cacheinfo } }: NeighbourReply): UnresolvedNeighbour[] => {
    const state = header.ndm_state?.find((state) => state === "INCOMPLETE" || state === "FAILED");
    if (!state || header.ndm_ifindex !== ifindex || !isIp(header.ndm_family) || typeof dst !== "string") return [];
    const ticks = cacheinfo?.updated;
    return [{
      address: dst,
      state,
      ageSeconds: ticks === undefined ? undefined : Math.floor(ticks / TICKS_PER_SECOND),
    }];
  };
  const neighbours = await channel.dump({ command: "GETNEIGH", attributes: { ifindex } }, pick);
  return neighbours.filter(({ ageSeconds = 0 }) => ageSeconds <= MAX_AGE_SECONDS).sort((a, b) =>
    (a.ageSeconds ?? 0) - (b.ageSeconds ?? 0)
  ).slice(0, MAX_NEIGHBOURS);
}
