// A port whose netdev lacks routes, which shows before any job has tried it.
import { covers, isLinkLocal } from "../../../base/text/prefix.ts";
import type { Route } from "../../../sources/network.ts";
import { type Finding, placeOf } from "../../verdict/finding.ts";
import { type AddressedNetdev, AddressedNetdevs } from "../facts/addressed-netdevs.ts";
import { type DetailedPort, DeviceDetails } from "../facts/device-details.ts";
import { describeOthers, groupLikePorts } from "../like-cards.ts";
import { firstFew } from "../phrases.ts";
import { defineRule } from "../rule.ts";

/** Older kernels list the route for IPv6 multicast as a unicast one. */
function leadsToPeers({ destination }: Route): boolean {
  return !isLinkLocal(destination) && !covers("ff00::/8", destination);
}

function withoutAnyRoute({ port, name, addresses }: AddressedNetdev): Finding {
  // An address with a subnet brings a route along, so somebody removed it. One without may be meant so.
  const hasSubnet = addresses.some(({ address, prefixLength }) => prefixLength < (address.includes(":") ? 128 : 32));
  return {
    severity: hasSubnet ? "warning" : "note",
    kind: "missing_route",
    ...placeOf(port.port),
    summary: `No route goes through ${name}, not even to its own subnet.`,
    evidence: [`${name} has ${firstFew(addresses.map(({ address, prefixLength }) => `${address}/${prefixLength}`))}`],
    advice:
      `A connect finds no way to its peer, or takes another netdev. See \`ip route show table all dev ${name}\`, ` +
      "and add the subnet's route again, or apply the network configuration once more.",
  };
}

function withoutGateway(group: readonly DetailedPort[], netdevs: readonly AddressedNetdev[]): Finding[] {
  const routesOf = (port: DetailedPort): Route[] =>
    netdevs.filter((each) => each.port === port).flatMap(({ routes = [] }) => routes.filter(leadsToPeers));
  const hasGateway = (port: DetailedPort): boolean => routesOf(port).some(({ gateway }) => gateway !== undefined);
  const routed = group.filter(hasGateway);
  if (routed.length * 2 <= group.length) return [];
  return group.filter((port) => routesOf(port).length > 0 && !hasGateway(port)).map((port) => ({
    severity: "note",
    kind: "missing_route",
    ...placeOf(port.port),
    summary: "It has no route through a gateway, and like cards have one.",
    evidence: [
      `It reaches only ${firstFew(routesOf(port).map(({ destination }) => destination))}`,
      describeOthers(routed, "one"),
    ],
    advice: "That is sound if all its peers are in its own subnet. Compare the netdevs in `ip route show table all`.",
  }));
}

export const portRoutes = defineRule({
  kinds: { missing_route: { explains: ["no_route", "connect_hangs", "failed_connect"] } },
  facts: { addressed: AddressedNetdevs, details: DeviceDetails },
  judge({ addressed: { netdevs, gaps }, details }) {
    return {
      findings: [
        ...netdevs.filter(({ routes }) => routes && !routes.some(leadsToPeers)).map(withoutAnyRoute),
        ...groupLikePorts(details.ports).flatMap((group) => withoutGateway(group, netdevs)),
      ],
      notChecked: gaps.notChecked,
    };
  },
});
