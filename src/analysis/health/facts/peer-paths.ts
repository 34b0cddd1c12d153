import { covers, isLinkLocal } from "../../../base/text/prefix.ts";
import type { NldevAttributes } from "../../../protocol/generated/nldev.ts";
import type { NetworkSource, Route, RouteLookup, UnresolvedNeighbour } from "../../../sources/network.ts";
import { endsOf, peerQueries } from "../../../sources/port-netdevs.ts";
import { ownerFinder } from "../../processes/owners.ts";
import type { WatchedUsage } from "../../processes/watch.ts";
import { nameOfOwner } from "../phrases.ts";
import type { Fact, FactContext, Observation } from "../rule.ts";
import { netdevsWithGids, NetworkGaps, type PortNetdev } from "./addressed-netdevs.ts";
import { DeviceDetails } from "./device-details.ts";
import { ResourceUsage } from "./resource-usage.ts";

/** An address that a netdev cannot reach. */
export interface LostPeer {
  address: string;
  /** `unrouted` has no route. A `gateway` or a `neighbour` has one, and does not answer. */
  role: "unrouted" | "gateway" | "neighbour";
  /** What the kernel shows, as a sentence without its full stop. */
  evidence: string;
  ageSeconds: number;
  /** The owners of the cm_ids that lead to it. */
  owners: string[];
}

export interface NetdevPaths extends PortNetdev {
  lost: LostPeer[];
  /** The processes with an RC QP on this port that is waiting for its peer's address, or has failed. */
  stalledOwners: string[];
}

/** An answer takes milliseconds, and the kernel asks once a second, so by then two requests were in vain. */
const MIN_INCOMPLETE_SECONDS = 2;

function hasGivenUp({ state, ageSeconds = 0 }: UnresolvedNeighbour): boolean {
  return state === "FAILED" || ageSeconds >= MIN_INCOMPLETE_SECONDS;
}

/**
 * RDMA binds each lookup to its GID's netdev. Where IPv4 then finds no route, it reports no error, but takes the peer
 * to be on the link. So a failed entry outside the netdev's subnets is the only trace of a missing route.
 */
function roleOf(address: string, routes: readonly Route[], lookup?: RouteLookup): LostPeer["role"] | undefined {
  if (routes.some(({ gateway }) => gateway === address)) return "gateway";
  if (isLinkLocal(address) && !lookup) return undefined;
  const covering = routes.filter(({ destination }) => covers(destination, address));
  if (covering.some(({ gateway }) => gateway === undefined)) return "neighbour";
  // A route has been added since, unless a lookup shows that no rule leads to its table.
  const isStillDirect = lookup !== undefined && !("error" in lookup) && lookup.gateway === undefined;
  return covering.length === 0 || isStillDirect ? "unrouted" : undefined;
}

function problemOf(lookup: RouteLookup, netdev: string): string | undefined {
  if ("error" in lookup) return `fails with ${lookup.error}`;
  return lookup.isLocal || lookup.netdev === netdev ? undefined : `goes through ${lookup.netdev} instead`;
}

function ownersOf(usage: WatchedUsage | undefined, rows: readonly NldevAttributes[]): string[] {
  if (!usage || rows.length === 0) return [];
  return [...new Set(rows.map(ownerFinder(usage.rows, usage.processes)))].map(nameOfOwner);
}

function isStalled({ res_type, res_state, res_pid }: NldevAttributes): boolean {
  return res_type === "RC" && res_pid !== undefined && (res_state === "INIT" || res_state === "ERR");
}

/** The peers and gateways that each RoCE netdev cannot reach. They are read again with each dump of the resources. */
export class PeerPaths implements Fact {
  /** Only the netdevs that have lost some, and only if this sample read them. */
  current: NetdevPaths[] = [];
  readonly gaps: NetworkGaps = new NetworkGaps();
  readonly #details: DeviceDetails;
  readonly #resources: ResourceUsage;

  constructor({ fact }: FactContext) {
    this.#details = fact(DeviceDetails);
    this.#resources = fact(ResourceUsage);
  }

  observe(observation: Observation): Promise<void> | undefined {
    this.current = [];
    if (!this.#resources.devices.some(({ isNewDump }) => isNewDump)) return undefined;
    // A recording's first samples can lack what its later ones have, so only the end tells what was not checked.
    return this.#read(observation, new NetworkGaps());
  }

  finish(observation: Observation): Promise<void> {
    return this.#read(observation, this.gaps);
  }

  async #read({ source }: Observation, gaps: NetworkGaps): Promise<void> {
    const netdevs = netdevsWithGids(this.#details.ports);
    const paths = await Promise.all(netdevs.map((netdev) => this.#readNetdev(source.network, netdev, gaps)));
    this.current = paths.filter(({ lost }) => lost.length > 0);
  }

  async #readNetdev(network: NetworkSource, found: PortNetdev, gaps: NetworkGaps): Promise<NetdevPaths> {
    const { name, port: { device, port } } = found;
    const usage = this.#resources.devices.find(({ usage }) => usage.device.name === port.device)?.usage;
    const ids = usage?.rows.cm_id ?? [];
    const lost = new Map<string, LostPeer>();
    const add = (address: string, role: LostPeer["role"], evidence: string, ageSeconds: number = 0): void => {
      const owners = ownersOf(usage, ids.filter((id) => endsOf(id)?.destination === address));
      if (!lost.has(address)) lost.set(address, { address, role, evidence, ageSeconds, owners });
    };

    const neighbours = (await gaps.read(network.unresolvedNeighbours(name)))?.filter(hasGivenUp);
    if (!neighbours) return { ...found, lost: [], stalledOwners: [] };
    const lookups = new Map<string, RouteLookup>();
    for (const query of peerQueries(ids, device.gids?.value ?? {}).filter(({ netdev }) => netdev === name)) {
      const lookup = await gaps.read(network.lookUpRoute(query));
      if (!lookup) continue;
      const { source, destination } = query, problem = problemOf(lookup, name);
      lookups.set(destination, lookup);
      if (problem) add(destination, "unrouted", `The route from ${source} to ${destination} ${problem}`);
    }
    const routes = neighbours.length > 0 ? await gaps.read(network.routes(name)) : undefined;
    for (const { address, state, ageSeconds } of neighbours) {
      const role = routes && roleOf(address, routes, lookups.get(address));
      const since = ageSeconds === undefined ? "" : `, for ${ageSeconds} s`;
      if (role) add(address, role, `The neighbour entry of ${address} on ${name} is ${state}${since}`, ageSeconds);
    }
    const stalled = lost.size > 0 ? usage?.rows.qp?.filter((qp) => qp.port_index === port.port && isStalled(qp)) : [];
    return { ...found, lost: [...lost.values()], stalledOwners: ownersOf(usage, stalled ?? []) };
  }
}
