import { type ErrorCode, RdmamonError } from "../../../base/errors.ts";
import { formatGid, parseGid } from "../../../base/text/address.ts";
import { portName } from "../../../base/text/port-name.ts";
import type { Netdev, NetdevAddress, Route, RoutingRule } from "../../../sources/network.ts";
import type { Reading } from "../../../sources/source.ts";
import { type Gid, isIpGid } from "../../info/gids.ts";
import { activePorts } from "../like-cards.ts";
import type { Fact, FactContext, Observation } from "../rule.ts";
import { type DetailedPort, DeviceDetails } from "./device-details.ts";

/** A netdev that gives a RoCE port an IP GID: the port's own, or a VLAN or a bond above it. */
export interface PortNetdev {
  port: DetailedPort;
  name: string;
  gids: Gid[];
}

export interface AddressedNetdev extends PortNetdev {
  netdev: Netdev;
  /** Only those that are GIDs of the port. */
  addresses: NetdevAddress[];
  routes?: Route[];
}

export function netdevsWithGids(ports: readonly DetailedPort[]): PortNetdev[] {
  return activePorts(ports).filter(({ isRoce }) => isRoce).flatMap((port) => {
    const gids = port.info.gids?.filter(isIpGid) ?? [];
    const names = new Set(gids.flatMap(({ netdev }) => netdev ?? []));
    return [...names].map((name) => ({ port, name, gids: gids.filter(({ netdev }) => netdev === name) }));
  });
}

export function describeNetdev({ port, name }: PortNetdev): string {
  return `${name} (${portName(port.port)})`;
}

const REASONS: Partial<Record<ErrorCode, string>> = {
  not_recorded: "the network was not seen",
  unavailable: "the network was not seen",
  not_found: "some netdevs are in another network namespace",
};

/** Keeps the first reason why a question about the network had no answer. */
export class NetworkGaps {
  #reason: string | undefined;

  async read<Value>(answer: Promise<Reading<Value>>): Promise<Value | undefined> {
    try {
      return (await answer).value;
    } catch (error) {
      if (!(error instanceof RdmamonError)) throw error;
      this.#reason ??= REASONS[error.code] ?? error.message.replace(/\.$/, "");
      return undefined;
    }
  }

  get notChecked(): string[] {
    return this.#reason === undefined ? [] : [`routes, neighbours and ARP settings: ${this.#reason}`];
  }
}

/** The settings of the netdevs that RoCE's addresses are on, at the end of the window. */
export class AddressedNetdevs implements Fact {
  netdevs: AddressedNetdev[] = [];
  rules: RoutingRule[] | undefined;
  readonly gaps: NetworkGaps = new NetworkGaps();
  readonly #details: DeviceDetails;

  constructor({ fact }: FactContext) {
    this.#details = fact(DeviceDetails);
  }

  async finish({ source: { network } }: Observation): Promise<void> {
    const read = async (found: PortNetdev): Promise<AddressedNetdev[]> => {
      const netdev = await this.gaps.read(network.netdev(found.name));
      const isGid = ({ address }: NetdevAddress): boolean => {
        const gid = parseGid(address);
        return gid !== undefined && found.gids.some((each) => each.address === formatGid(gid));
      };
      const addresses = netdev?.addresses.filter(isGid) ?? [];
      // Without any of those addresses, it only has the name of a netdev in another network namespace.
      if (!netdev?.hasCarrier || addresses.length === 0) return [];
      return [{ ...found, netdev, addresses, routes: await this.gaps.read(network.routes(found.name)) }];
    };
    this.netdevs = (await Promise.all(netdevsWithGids(this.#details.ports).map(read))).flat();
    if (this.netdevs.length > 1) this.rules = await this.gaps.read(network.rules());
  }
}
