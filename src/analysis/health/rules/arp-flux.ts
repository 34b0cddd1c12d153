// Ports in one IPv4 subnet. By default each answers ARP for the addresses of all, and a peer learns the wrong MAC.
import { covers, formatPrefix, parsePrefix } from "../../../base/text/prefix.ts";
import type { ArpSettings, RoutingRule } from "../../../sources/network.ts";
import type { Finding } from "../../verdict/finding.ts";
import { type AddressedNetdev, AddressedNetdevs, describeNetdev } from "../facts/addressed-netdevs.ts";
import { defineRule } from "../rule.ts";

const MAIN_TABLE = 254;
const STRICT = 1;
/** The values of arp_ignore with which a netdev answers for no other's address. */
const IGNORING: readonly number[] = [1, 2, 8];

const SET_ARP = "Run `sysctl -w net.ipv4.conf.all.arp_ignore=1 net.ipv4.conf.all.arp_announce=2`, and then " +
  "`ip neigh flush all` on the peers.";
const ADD_RULES = "Give each port a routing table, and choose it with `ip rule add from ADDRESS table N`. " +
  "A subnet for each port needs none of this.";

/** One IPv4 address of a port. */
interface Member extends AddressedNetdev {
  address: string;
  subnet: string;
  arp: ArpSettings;
}

function membersOf(found: AddressedNetdev): Member[] {
  const { arp } = found.netdev;
  return found.addresses.flatMap(({ address, prefixLength }) => {
    const prefix = address.includes(":") || prefixLength === 32 ? undefined : parsePrefix(`${address}/${prefixLength}`);
    return prefix && arp ? [{ ...found, address, subnet: formatPrefix(prefix), arp }] : [];
  });
}

/** Other VLANs never hear the request, and another VRF does not know the address. */
function domainOf({ netdev }: Member): string {
  const vlans = [netdev, ...netdev.through].flatMap(({ vlanId }) => vlanId ?? []);
  return `${vlans} ${netdev.master?.kind === "vrf" ? netdev.master.name : ""}`;
}

/** Each group has one address of each of several netdevs, with the widest subnet first. */
function sharedSubnets(members: readonly Member[]): Member[][] {
  const bitsOf = ({ subnet }: Member): number => parsePrefix(subnet)!.bits;
  const groups: Member[][] = [];
  for (const member of [...members].sort((a, b) => bitsOf(a) - bitsOf(b))) {
    const group = groups.find(([first]) => domainOf(first) === domainOf(member) && covers(first.subnet, member.subnet));
    if (!group) groups.push([member]);
    else if (group.every(({ name }) => name !== member.name)) group.push(member);
  }
  return groups.filter((group) => group.some(({ port }) => port !== group[0].port));
}

/** One port can do without a rule, since the main table leads to it. */
function hasSourceRules(group: readonly Member[], rules: readonly RoutingRule[]): boolean {
  const chooses = ({ family, source, outputNetdev, table }: RoutingRule, member: Member): boolean => {
    if (family !== "INET" || table === undefined || table === MAIN_TABLE) return false;
    if (source === undefined) return outputNetdev === member.name;
    return covers(source, member.address) && !group.every(({ address }) => covers(source, address));
  };
  return group.filter((member) => !rules.some((rule) => chooses(rule, member))).length <= 1;
}

const ignoresOthers = ({ arp }: Member): boolean => IGNORING.includes(arp.arpIgnore);
/** Such a netdev answers only if the route back to the asker goes through it. */
const filters = ({ arp }: Member): boolean => arp.arpFilter > 0 || arp.rpFilter === STRICT;
/** Routes to single peers can share them out among the ports, as rules do. */
const hasPeerRoutes = ({ routes = [], subnet }: Member): boolean =>
  routes.filter(({ destination }) => covers(subnet, destination)).length > 1;

function describeMember(member: Member): string {
  const { arpIgnore, arpFilter, rpFilter } = member.arp;
  return `${describeNetdev(member)} has ${member.address}, with arp_ignore ${arpIgnore}, arp_filter ${arpFilter} ` +
    `and rp_filter ${rpFilter}`;
}

function judgeSubnet(group: readonly Member[], rules: readonly RoutingRule[]): Finding[] {
  const hasRules = hasSourceRules(group, rules);
  const finding = (severity: Finding["severity"], problem: string, advice: string): Finding[] => [{
    severity,
    kind: "arp_flux",
    summary: `${group.length} netdevs share the subnet ${group[0].subnet}, and ${problem}.`,
    evidence: [
      ...group.map(describeMember),
      `${hasRules ? "Rules choose" : "No rule chooses"} a table by the source address`,
    ],
    advice,
  }];
  const isSharedOut = hasRules || group.some(hasPeerRoutes);
  if (!isSharedOut && group.every(filters)) {
    const advice =
      `The filters pass only the first route's netdev. ${ADD_RULES} Or set arp_ignore to 1, arp_filter to 0 and rp_filter to 2.`;
    return finding("warning", "only one of them answers ARP", advice);
  }
  if (group.every((member) => ignoresOthers(member) || (isSharedOut && filters(member)))) return [];
  const effect = "A peer can learn the wrong port's MAC, and RoCE packets that reach the wrong port are dropped.";
  const advice = `${effect} ${SET_ARP}${hasRules ? "" : ` ${ADD_RULES}`}`;
  return finding(hasRules ? "note" : "warning", "they answer ARP for each other", advice);
}

export const arpFlux = defineRule({
  kinds: { arp_flux: { explains: ["connect_hangs", "failed_connect", "gave_up", "timeout", "qp_error"] } },
  facts: { addressed: AddressedNetdevs },
  judge({ addressed: { netdevs, rules, gaps } }) {
    const groups = sharedSubnets(netdevs.flatMap(membersOf));
    const lacksSysctls = netdevs.length > 1 &&
      netdevs.some(({ netdev, addresses }) => !netdev.arp && addresses.some(({ address }) => !address.includes(":")));
    return {
      findings: rules ? groups.flatMap((group) => judgeSubnet(group, rules)) : [],
      notChecked: [
        ...gaps.notChecked,
        ...lacksSysctls ? ["ARP settings: /proc/sys/net cannot be read"] : [],
      ],
    };
  },
});
