// Links and their addresses, and the way from a VLAN or a bond down to its adapters.
import { RdmamonError } from "../../../base/errors.ts";
import type { RouteSets, RouteStructs } from "../../../protocol/generated/network.ts";
import type { Link, NetdevAddress } from "../../network.ts";
import type { Channel, Reply } from "./channel.ts";

export type LinkReply = Reply<RouteStructs["ifinfomsg"], RouteSets["link"]>;

/** The kinds of link that send through one other, and through several. */
const STACKED_KINDS: ReadonlySet<unknown> = new Set(["vlan", "macvlan", "macvtap", "ipvlan"]);
const BOND_KINDS: ReadonlySet<unknown> = new Set(["bond", "team"]);
/** The kernel's own limit for nesting. */
const MAX_DEPTH = 8;
const MAX_NAME_BYTES = 15;
/** Statistics and virtual functions would each make the driver ask its firmware. */
const ext_mask = ["SKIP_STATS"];

export async function getLink(channel: Channel, netdev: string | number): Promise<LinkReply> {
  if (typeof netdev === "number") {
    return await channel.get({ command: "GETLINK", header: { ifi_index: netdev }, attributes: { ext_mask } });
  }
  if (!/^[^\0/]+$/.test(netdev) || new TextEncoder().encode(netdev).length > MAX_NAME_BYTES) {
    throw new RdmamonError("not_found", "No netdev can have this name.");
  }
  return await channel.get({ command: "GETLINK", attributes: { ext_mask, ifname: netdev } });
}

/** Undefined for an adapter. A lower link in another network namespace is out of reach. */
async function lowerLinks(channel: Channel, { header, attributes }: LinkReply): Promise<LinkReply[] | undefined> {
  const { linkinfo, link, link_netnsid } = attributes, master = header.ifi_index;
  if (STACKED_KINDS.has(linkinfo?.kind) && link && link_netnsid === undefined) return [await getLink(channel, link)];
  if (!BOND_KINDS.has(linkinfo?.kind)) return undefined;
  const request = { command: "GETLINK", attributes: { ext_mask, master } };
  return channel.dump(request, (member: LinkReply) => member.attributes.master === master ? [member] : []);
}

export interface LinkStack {
  top: LinkReply;
  through: LinkReply[];
  adapters: LinkReply[];
}

export async function followDown(channel: Channel, netdev: string): Promise<LinkStack> {
  const stack: LinkStack = { top: await getLink(channel, netdev), through: [], adapters: [] };
  const visit = async (link: LinkReply, depth: number): Promise<void> => {
    const lower = depth < MAX_DEPTH ? await lowerLinks(channel, link) : undefined;
    if (!lower) stack.adapters.push(link);
    else if (depth > 0) stack.through.push(link);
    for (const each of lower ?? []) await visit(each, depth + 1);
  };
  await visit(stack.top, 0);
  return stack;
}

export async function describeLink(channel: Channel, { header, attributes }: LinkReply): Promise<Link> {
  const { ifname, linkinfo, operstate = "UNKNOWN", mtu, address } = attributes;
  const master = attributes.master ? (await getLink(channel, attributes.master)).attributes : undefined;
  return {
    name: ifname!,
    kind: linkinfo?.kind,
    isUp: header.ifi_flags?.includes("UP") ?? false,
    hasCarrier: header.ifi_flags?.includes("LOWER_UP") ?? false,
    state: `${operstate}`,
    mtu,
    mac: address,
    vlanId: linkinfo?.kind === "vlan" ? (linkinfo.data as RouteSets["vlan"] | undefined)?.id : undefined,
    master: master && { name: master.ifname!, kind: master.linkinfo?.kind },
  };
}

export function readAddresses(channel: Channel, ifa_index: number): Promise<NetdevAddress[]> {
  const pick = ({ header, attributes }: Reply<RouteStructs["ifaddrmsg"], RouteSets["address"]>): NetdevAddress[] => {
    // On a point-to-point link, `address` is the peer's.
    const address = attributes.local ?? attributes.address;
    const isWanted = header.ifa_index === ifa_index && typeof address === "string";
    return isWanted ? [{ address, prefixLength: header.ifa_prefixlen ?? 0 }] : [];
  };
  return channel.dump({ command: "GETADDR", header: { ifa_index } }, pick);
}
