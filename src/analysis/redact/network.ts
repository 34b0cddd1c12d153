// The answers about the network that a redacted recording may hold. Each is built anew, so nothing unknown comes along.
import { formatPrefix, parsePrefix } from "../../base/text/prefix.ts";
import { isLinkDownReason } from "../../sources/link-down-reasons.ts";
import type {
  Adapter,
  AdapterCounters,
  Link,
  Netdev,
  Route,
  RouteLookup,
  RoutingRule,
  UnresolvedNeighbour,
} from "../../sources/network.ts";
import type { NetworkOutcome, NetworkQuestion, NetworkTopic } from "../../sources/network-questions.ts";
import { oneOf } from "./harmless.ts";
import type { StandIns } from "./stand-ins.ts";
import { isErrorName } from "./sysfs.ts";

const LINK_KIND = oneOf("vlan bond team veth dummy bridge vrf macvlan macvtap ipvlan ipoib tun vxlan openvswitch");
const LINK_STATE = oneOf("UNKNOWN NOTPRESENT DOWN LOWERLAYERDOWN TESTING DORMANT UP");

function address(text: string | undefined, standIns: StandIns): string | undefined {
  return text && (standIns.address(text) ?? standIns.drop("addresses of an unknown form") ?? "::");
}

function prefix(text: string, standIns: StandIns): string {
  const range = parsePrefix(text);
  if (!range) return standIns.drop("addresses of an unknown form") ?? "::/128";
  return formatPrefix({ ...range, start: standIns.addresses.prefix(range.start, range.bits) });
}

function mac(text: string | undefined, standIns: StandIns): string | undefined {
  if (text === undefined) return undefined;
  if (!/^[\da-f]{2}(:[\da-f]{2}){5}$/.test(text)) return standIns.drop("addresses of an unknown form");
  const standIn = standIns.addresses.mac(Uint8Array.from(text.split(":"), (byte) => parseInt(byte, 16)));
  return Array.from(standIn, (byte) => byte.toString(16).padStart(2, "0")).join(":");
}

function kindOf({ kind }: { kind?: string }, standIns: StandIns): string | undefined {
  return kind && standIns.name("driver and module names", kind, LINK_KIND);
}

function link(original: Link, standIns: StandIns): Link {
  const { name, isUp, hasCarrier, state, mtu, vlanId, master } = original;
  return {
    name: standIns.netdev(name),
    kind: kindOf(original, standIns),
    isUp,
    hasCarrier,
    state: LINK_STATE.test(state) ? state : "UNKNOWN",
    mtu,
    mac: mac(original.mac, standIns),
    vlanId,
    master: master && { name: standIns.netdev(master.name), kind: kindOf(master, standIns) },
  };
}

function adapter(original: Adapter, standIns: StandIns): Adapter {
  const { downReason, pause, pfcPriorities, dscpPriorities } = original;
  return {
    ...link(original, standIns),
    downReason: downReason &&
      (isLinkDownReason(downReason) ? downReason : standIns.drop("unknown reasons for a lost link")),
    pause: pause && { rx: pause.rx, tx: pause.tx },
    pfcPriorities,
    dscpPriorities: dscpPriorities?.map(({ dscp, priority }) => ({ dscp, priority })),
  };
}

function netdev(original: Netdev, standIns: StandIns): Netdev {
  const { addresses, arp, through, adapters } = original;
  return {
    ...link(original, standIns),
    addresses: addresses.map((each) => ({
      address: address(each.address, standIns)!,
      prefixLength: each.prefixLength,
    })),
    arp: arp &&
      { arpIgnore: arp.arpIgnore, arpAnnounce: arp.arpAnnounce, arpFilter: arp.arpFilter, rpFilter: arp.rpFilter },
    through: through.map((each) => link(each, standIns)),
    adapters: adapters.map((each) => adapter(each, standIns)),
  };
}

function lookup(found: RouteLookup, standIns: StandIns): RouteLookup {
  if ("error" in found) return { error: isErrorName(found.error) ? found.error : "EIO" };
  const { netdev, gateway, isLocal } = found;
  return { netdev: netdev && standIns.netdev(netdev), gateway: address(gateway, standIns), isLocal };
}

const RULES: Readonly<Record<NetworkTopic, (value: never, standIns: StandIns) => unknown>> = {
  netdev,
  lookup,
  // A replay gives only the counters whose names it knows.
  counters: (adapters: AdapterCounters[], standIns) =>
    adapters.map(({ adapter, counters }) => ({ adapter: standIns.netdev(adapter), counters })),
  routes: (routes: Route[], standIns) =>
    routes.map(({ destination, gateway, table }) => (
      { destination: prefix(destination, standIns), gateway: address(gateway, standIns), table }
    )),
  rules: (rules: RoutingRule[], standIns) =>
    rules.map(({ family, priority, source, outputNetdev, table }) => ({
      family,
      priority,
      source: source && prefix(source, standIns),
      outputNetdev: outputNetdev && standIns.netdev(outputNetdev),
      table,
    })),
  neighbours: (neighbours: UnresolvedNeighbour[], standIns) =>
    neighbours.map((each) => ({
      address: address(each.address, standIns),
      state: each.state,
      ageSeconds: each.ageSeconds,
    })),
};

export function redactNetwork(
  { topic, netdev, source, destination }: NetworkQuestion,
  outcome: NetworkOutcome,
  standIns: StandIns,
): { question: NetworkQuestion; outcome: NetworkOutcome } {
  return {
    question: {
      topic,
      netdev: netdev && standIns.netdev(netdev),
      source: address(source, standIns),
      destination: address(destination, standIns),
    },
    outcome: "error" in outcome
      ? { error: { code: outcome.error.code, errno: outcome.error.errno } }
      : { value: RULES[topic](outcome.value as never, standIns) },
  };
}
