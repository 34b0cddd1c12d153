/** The messages of route and generic netlink that are decoded. network-families.ts has what they refer to. */
import { ADDRESS_FAMILIES } from "./netlink.ts";
import type { MessageSpec } from "./tlv.ts";

/** The only family of generic netlink whose number is fixed. It tells the numbers of the others. */
export const NLCTRL_ID = 16;
export const MAX_GENERIC_ID = 1023;

type Contents = Omit<MessageSpec, "number" | "reply">;

const LINK: Contents = {
  header: "ifinfomsg",
  set: "link",
  setByAddressFamily: { [ADDRESS_FAMILIES.BRIDGE]: "bridge_link" },
};
const ADDRESS: Contents = { header: "ifaddrmsg", set: "address" };
const ROUTE: Contents = {
  header: "rtmsg",
  set: "route",
  setByAddressFamily: { [ADDRESS_FAMILIES.MPLS]: "mpls_route" },
};
const NEIGHBOUR: Contents = { header: "ndmsg", set: "neighbour" };
const RULE: Contents = { header: "fib_rule_hdr", set: "rule" };
const NEIGHBOUR_TABLE: Contents = { header: "ndtmsg", set: "neighbour_table" };
const DCB: Contents = { header: "dcbmsg", set: "dcb" };
const STATS: Contents = { header: "if_stats_msg", set: "link_stats" };

function generic(set: string, numbers: Pick<MessageSpec, "number" | "reply">): MessageSpec {
  return { ...numbers, header: "genlmsghdr", set };
}

export type NetworkFamilyName = "route" | "nlctrl" | "ethtool";

export const NETWORK_MESSAGES: Readonly<Record<NetworkFamilyName, Readonly<Record<string, MessageSpec>>>> = {
  route: {
    NEWLINK: { number: 16, ...LINK },
    DELLINK: { number: 17, ...LINK },
    GETLINK: { number: 18, ...LINK },
    SETLINK: { number: 19, ...LINK },
    NEWADDR: { number: 20, ...ADDRESS },
    DELADDR: { number: 21, ...ADDRESS },
    GETADDR: { number: 22, ...ADDRESS },
    NEWROUTE: { number: 24, ...ROUTE },
    DELROUTE: { number: 25, ...ROUTE },
    GETROUTE: { number: 26, ...ROUTE },
    NEWNEIGH: { number: 28, ...NEIGHBOUR },
    DELNEIGH: { number: 29, ...NEIGHBOUR },
    GETNEIGH: { number: 30, ...NEIGHBOUR },
    NEWRULE: { number: 32, ...RULE },
    DELRULE: { number: 33, ...RULE },
    GETRULE: { number: 34, ...RULE },
    NEWMULTICAST: { number: 56, ...ADDRESS },
    DELMULTICAST: { number: 57, ...ADDRESS },
    GETMULTICAST: { number: 58, ...ADDRESS },
    NEWNEIGHTBL: { number: 64, ...NEIGHBOUR_TABLE },
    GETNEIGHTBL: { number: 66, ...NEIGHBOUR_TABLE },
    SETNEIGHTBL: { number: 67, ...NEIGHBOUR_TABLE },
    GETDCB: { number: 78, ...DCB },
    SETDCB: { number: 79, ...DCB },
    NEWSTATS: { number: 92, ...STATS },
    GETSTATS: { number: 94, ...STATS },
  },
  nlctrl: {
    NEWFAMILY: generic("ctrl", { number: 1 }),
    DELFAMILY: generic("ctrl", { number: 2 }),
    GETFAMILY: generic("ctrl", { number: 3 }),
    NEWMCAST_GRP: generic("ctrl", { number: 7 }),
    DELMCAST_GRP: generic("ctrl", { number: 8 }),
    GETPOLICY: generic("ctrl", { number: 10 }),
  },
  ethtool: {
    STRSET_GET: generic("strset", { number: 1, reply: 1 }),
    LINKINFO_GET: generic("linkinfo", { number: 2, reply: 2 }),
    LINKINFO_SET: generic("linkinfo", { number: 3 }),
    LINKINFO_NTF: generic("linkinfo", { reply: 3 }),
    LINKMODES_GET: generic("linkmodes", { number: 4, reply: 4 }),
    LINKMODES_SET: generic("linkmodes", { number: 5 }),
    LINKMODES_NTF: generic("linkmodes", { reply: 5 }),
    LINKSTATE_GET: generic("linkstate", { number: 6, reply: 6 }),
    DEBUG_GET: generic("debug", { number: 7, reply: 7 }),
    DEBUG_SET: generic("debug", { number: 8 }),
    DEBUG_NTF: generic("debug", { reply: 8 }),
    WOL_GET: generic("wol", { number: 9, reply: 9 }),
    WOL_SET: generic("wol", { number: 10 }),
    WOL_NTF: generic("wol", { reply: 10 }),
    PAUSE_GET: generic("pause", { number: 21, reply: 22 }),
    PAUSE_SET: generic("pause", { number: 22 }),
    PAUSE_NTF: generic("pause", { reply: 23 }),
    FEC_GET: generic("fec", { number: 29, reply: 30 }),
    FEC_SET: generic("fec", { number: 30 }),
    FEC_NTF: generic("fec", { reply: 31 }),
  },
};

/** Whether a family numbers what the kernel sends apart from what it is sent. */
export function isDirectional(family: NetworkFamilyName): boolean {
  return Object.values(NETWORK_MESSAGES[family]).some(({ reply }) => reply !== undefined);
}
