// What `ps` shows: every owner on every device at one moment.
import type { RdmamonError } from "../../base/errors.ts";
import type { Device, Source } from "../../sources/source.ts";
import { compareGrowth, gained, type GrownUsage } from "./growth.ts";
import { OWNED_KINDS, ownerKey } from "./owners.ts";
import { UsageWatch, type WatchedUsage } from "./watch.ts";

export interface ListedUsage extends GrownUsage {
  device: string;
}

export interface Listing {
  /** Milliseconds since 1970. */
  time: number;
  devices: string[];
  /** By device; but owners that have gained resources come before all others. */
  owners: ListedUsage[];
  /** What could not be read, each as a sentence. */
  problems: string[];
  /** Set if there are devices and nothing at all could be read of them. */
  failure?: RdmamonError;
}

/** Lists owners. From the second listing on they have their growth since the first. */
export class Lister {
  readonly #watch = new UsageWatch();
  readonly #readsContexts: boolean;
  /** What is left of this listing's time for raw contexts. */
  #budgetMs: number | undefined;

  /** With `readsContexts`, QPs that were connected without the RDMA CM get their peers from their raw contexts. */
  constructor(readsContexts: boolean = false) {
    this.#readsContexts = readsContexts;
  }

  async #withContextPeers(source: Source, usage: WatchedUsage, problems: Set<string>): Promise<GrownUsage[]> {
    // The layouts are loaded only here.
    const { PEER_BUDGET_MS, readContextPeers } = await import("./context-peers.ts");
    const deadline = source.now().clock + (this.#budgetMs ?? PEER_BUDGET_MS);
    const { connections, problem } = await readContextPeers(source, usage, deadline);
    this.#budgetMs = deadline - source.now().clock;
    if (problem) problems.add(`${usage.device.name}: ${problem}`);
    return usage.owners.map((owner) => {
      const more = connections.get(ownerKey(owner));
      return more ? { ...owner, connections: [...owner.connections ?? [], ...more] } : owner;
    });
  }

  async list(source: Source, devices: readonly Device[]): Promise<Listing> {
    const owners: ListedUsage[] = [], problems = new Set<string>(), unrecorded = new Set<string>();
    const errors: RdmamonError[] = [];
    this.#watch.keepOnly(devices);
    this.#budgetMs = undefined;
    for (const device of devices) {
      const usage = await this.#watch.read(source, device, true);
      const held = this.#readsContexts ? await this.#withContextPeers(source, usage, problems) : usage.owners;
      for (const owner of held) owners.push({ device: device.name, ...owner });
      for (const [kind, error] of Object.entries(usage.failures)) {
        errors.push(error);
        if (error.code === "not_recorded") unrecorded.add(kind);
        else problems.add(`${device.name}: ${error.message}`);
      }
    }
    if (unrecorded.size > 0) {
      problems.add(`The capture lacks dumps of ${[...unrecorded].join(", ")}: those are unknown.`);
    }
    const hasGained = (owner: ListedUsage): boolean => gained(owner) > 0;
    return {
      time: source.now().time,
      devices: devices.map(({ name }) => name),
      owners: [...owners.filter(hasGained).sort(compareGrowth), ...owners.filter((owner) => !hasGained(owner))],
      problems: [...problems],
      failure: errors.length > 0 && errors.length === devices.length * OWNED_KINDS.length
        ? errors[OWNED_KINDS.indexOf("qp")]
        : undefined,
    };
  }
}
