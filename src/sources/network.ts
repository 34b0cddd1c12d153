// The Ethernet side of RoCE: netdevs, their adapters' counters, and the paths to peers.
// Recordings keep the members of these types under their names here, so none may be renamed.
import type { NetdevCounterName } from "../protocol/schema/netdev-counters.ts";
import type { Reading } from "./source.ts";

export interface NetdevAddress {
  address: string;
  prefixLength: number;
}

/** One network interface. A member that the kernel or the driver does not give is left out. */
export interface Link {
  name: string;
  /** Such as `vlan`, `bond` or `veth`. An adapter's own netdev has none. */
  kind?: string;
  /** The administrative state, which `ip link set NAME up` sets. */
  isUp: boolean;
  hasCarrier: boolean;
  /** The operational state, as `ip link` prints it: `UP`, `DOWN`, `LOWERLAYERDOWN`, `UNKNOWN`… */
  state: string;
  mtu?: number;
  mac?: string;
  vlanId?: number;
  /** The bond, bridge or VRF that it is a member of. */
  master?: { name: string; kind?: string };
}

/** The netdev at the bottom of any VLANs and bonds, which has the physical link. */
export interface Adapter extends Link {
  /** The driver's reason for a link that is down, in words: "no cable". */
  downReason?: string;
  /** Whether it obeys and sends pause frames for the whole link. */
  pause?: { rx: boolean; tx: boolean };
  /** The priorities that have PFC. It is empty where PFC is off, and left out where the driver has no DCB. */
  pfcPriorities?: number[];
  /** DCB's table from DSCP to priority. It is empty where the adapter trusts the VLAN tag instead. */
  dscpPriorities?: { dscp: number; priority: number }[];
}

/** The IPv4 sysctls in effect on a netdev: each is the greater of its own and that of `all`. */
export interface ArpSettings {
  arpIgnore: number;
  arpAnnounce: number;
  arpFilter: number;
  rpFilter: number;
}

export interface Netdev extends Link {
  addresses: NetdevAddress[];
  arp?: ArpSettings;
  /** The VLANs and bonds between this netdev and its adapters, from the top. */
  through: Link[];
  /** The netdev itself, or what lies under it. A bond has several, and a bond without members none. */
  adapters: Adapter[];
}

export interface NetdevCounter {
  name: NetdevCounterName;
  /** From 0 to 7, for the counters that go by priority. */
  priority?: number;
  value: bigint;
}

/** Only the counters that the driver has. They are 64 bits wide, and restart when the driver is reloaded. */
export interface AdapterCounters {
  adapter: string;
  counters: NetdevCounter[];
}

export interface Route {
  /** Such as `192.0.2.0/24`, or `0.0.0.0/0` for a default route. */
  destination: string;
  gateway?: string;
  table: number;
}

/** A rule of policy routing, as `ip rule` lists them. */
export interface RoutingRule {
  family: "INET" | "INET6";
  priority: number;
  /** The prefix that the source address must be in. */
  source?: string;
  outputNetdev?: string;
  table?: number;
}

export interface RouteQuery {
  source: string;
  destination: string;
  /** Look only at routes through this netdev, as the kernel does for a GID. */
  netdev?: string;
}

/** Where a packet would go, or the name of the kernel's error, such as `ENETUNREACH`. */
export type RouteLookup = { netdev?: string; gateway?: string; isLocal: boolean } | { error: string };

/** A neighbour that ARP or IPv6 neighbour discovery is looking for, or has given up on. */
export interface UnresolvedNeighbour {
  address: string;
  state: "INCOMPLETE" | "FAILED";
  /** How long ago the entry last changed. */
  ageSeconds?: number;
}

/**
 * A method throws an `RdmamonError`: `not_found` for a netdev that is not in this network namespace, `not_recorded`
 * for what a recording lacks, `unavailable` with `--sysfs` and under Node.js, `timeout` for a driver that hangs,
 * `too_large` for more than 1,000 routes or rules, and `kernel` for any other refusal.
 */
export interface NetworkSource {
  /** State and settings, which take several requests: ask once in a while, not in every sample. */
  netdev(name: string): Promise<Reading<Netdev>>;
  /** The counters of each adapter under a netdev. This is the call for every sample. */
  counters(netdev: string): Promise<Reading<AdapterCounters[]>>;
  /** The unicast routes through a netdev, in all tables. */
  routes(netdev: string): Promise<Reading<Route[]>>;
  rules(): Promise<Reading<RoutingRule[]>>;
  lookUpRoute(query: RouteQuery): Promise<Reading<RouteLookup>>;
  /** The 64 that changed last, within an hour. */
  unresolvedNeighbours(netdev: string): Promise<Reading<UnresolvedNeighbour[]>>;
}
