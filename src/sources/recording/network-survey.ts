// The network's part of a survey.
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import type { NetworkSource } from "../network.ts";
import { netdevsIn, peerQueries } from "../port-netdevs.ts";
import type { SysfsFiles } from "../source.ts";
import { attempt } from "./attempt.ts";

interface KnownDevice {
  info: SysfsFiles;
  gids: SysfsFiles;
  ids: readonly NldevAttributes[];
  /** The state and settings of its netdevs cost firmware commands. Routes and neighbours do not. */
  areSettingsDue: boolean;
  arePathsDue: boolean;
}

function linkStates(info: SysfsFiles): string {
  return JSON.stringify(Object.entries(info).filter(([path]) => /\/(state|netdev)$/.test(path)));
}

/** The netdev of each Ethernet port, or the bond that the port spans. */
function countedNetdevs(info: SysfsFiles): Set<string> {
  const ports = Object.keys(info).filter((path) => path.endsWith("/link_layer") && info[path] === "Ethernet");
  const names = ports.map((path) =>
    info[path.replace("link_layer", "bond")] ?? info[path.replace("link_layer", "netdev")]
  );
  return new Set(names.filter((name) => typeof name === "string"));
}

export class NetworkSurvey {
  readonly #network: NetworkSource;
  readonly #devices = new Map<string, KnownDevice>();

  constructor(network: NetworkSource) {
    this.#network = network;
  }

  #device(name: string): KnownDevice {
    const device = this.#devices.get(name) ?? { info: {}, gids: {}, ids: [], areSettingsDue: true, arePathsDue: true };
    this.#devices.set(name, device);
    return device;
  }

  /** For every sample. A port that changes state makes its netdev due, which knows why. */
  async readCounters(name: string, info: SysfsFiles): Promise<void> {
    const device = this.#device(name);
    device.areSettingsDue ||= linkStates(info) !== linkStates(device.info);
    device.info = info;
    for (const netdev of countedNetdevs(info)) await attempt(this.#network.counters(netdev));
  }

  setGids(name: string, gids: SysfsFiles): void {
    Object.assign(this.#device(name), { gids, areSettingsDue: true, arePathsDue: true });
  }

  setConnections(name: string, ids: readonly NldevAttributes[]): void {
    Object.assign(this.#device(name), { ids, arePathsDue: true });
  }

  /** Forgets the devices that are not `present`. */
  async readWhatIsDue(present: readonly string[] = [...this.#devices.keys()]): Promise<void> {
    for (const name of this.#devices.keys()) if (!present.includes(name)) this.#devices.delete(name);
    const devices = [...this.#devices.values()];
    const areRulesDue = devices.some(({ areSettingsDue, gids }) => areSettingsDue && netdevsIn(gids).length > 0);
    await Promise.all(devices.map((device) => this.#readDevice(device)));
    if (areRulesDue) await attempt(this.#network.rules());
  }

  async #readDevice(device: KnownDevice): Promise<void> {
    const network = this.#network, { info, gids, ids, areSettingsDue, arePathsDue } = device;
    device.areSettingsDue = device.arePathsDue = false;
    if (areSettingsDue) {
      for (const netdev of new Set([...netdevsIn(info), ...netdevsIn(gids)])) await attempt(network.netdev(netdev));
    }
    if (!arePathsDue) return;
    for (const netdev of netdevsIn(gids)) {
      await attempt(network.routes(netdev));
      await attempt(network.unresolvedNeighbours(netdev));
    }
    for (const query of peerQueries(ids, gids)) await attempt(network.lookUpRoute(query));
  }
}
