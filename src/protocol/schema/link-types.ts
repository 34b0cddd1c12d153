import { LinkType } from "./packet.ts";

/** Names for the link types that people are likely to bring (https://www.tcpdump.org/linktypes.html). */
export const LINK_TYPE_NAMES: Readonly<Record<number, string>> = {
  0: "BSD loopback",
  [LinkType.Ethernet]: "Ethernet",
  9: "PPP",
  [LinkType.OldRawIp]: "raw IP",
  [LinkType.RawIp]: "raw IP",
  105: "Wi-Fi",
  [LinkType.LinuxCooked]: "Linux cooked v1",
  127: "Wi-Fi with radiotap",
  [LinkType.Erf]: "ERF",
  220: "USB",
  227: "CAN",
  [LinkType.RawIpv4]: "raw IPv4",
  [LinkType.RawIpv6]: "raw IPv6",
  239: "NFLOG",
  242: "IP over InfiniBand",
  [LinkType.InfiniBand]: "InfiniBand",
  [LinkType.ExportedPdu]: "exported PDU",
  [LinkType.Netlink]: "netlink",
  [LinkType.LinuxCookedV2]: "Linux cooked v2",
};

export const NETLINK_FAMILY_NAMES: Readonly<Record<number, string>> = {
  0: "route",
  2: "usersock",
  4: "sock_diag",
  5: "nflog",
  6: "xfrm",
  9: "audit",
  10: "fib_lookup",
  12: "netfilter",
  15: "kobject_uevent",
  16: "generic",
  20: "rdma",
};
