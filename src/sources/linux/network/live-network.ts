// This host's answers to the questions of `NetworkSource`. None needs a privilege.
import { hasCode } from "../../../base/errors.ts";
import type { Adapter, AdapterCounters, ArpSettings, Link, Netdev, RouteQuery } from "../../network.ts";
import { NETWORK_FAILURES, type NetworkOutcome, type NetworkQuestion } from "../../network-questions.ts";
import { readTextNow } from "../files.ts";
import { readAdapter } from "./adapter.ts";
import { AdapterCounterReader } from "./adapter-counters.ts";
import type { Channel } from "./channel.ts";
import { type ChannelOptions, Channels } from "./channels.ts";
import { describeLink, followDown, readAddresses } from "./links.ts";
import { lookUpRoute, readRoutes, readRules, readUnresolvedNeighbours } from "./paths.ts";

/** How long a netdev's adapters, and which counters they have, are taken to stay the same. */
const PLAN_LIFETIME_MS = 30_000;

function readArpSettings(netdev: string): ArpSettings | undefined {
  const read = (name: string): number =>
    Math.max(
      ...["all", netdev].map((folder) => parseInt(readTextNow(`/proc/sys/net/ipv4/conf/${folder}/${name}`) ?? "")),
    );
  const settings = {
    arpIgnore: read("arp_ignore"),
    arpAnnounce: read("arp_announce"),
    arpFilter: read("arp_filter"),
    rpFilter: read("rp_filter"),
  };
  return Object.values(settings).some(Number.isNaN) ? undefined : settings;
}

async function readNetdev(channel: Channel, name: string): Promise<Netdev> {
  const stack = await followDown(channel, name);
  const through: Link[] = [], adapters: Adapter[] = [];
  for (const link of stack.through) through.push(await describeLink(channel, link));
  for (const link of stack.adapters) adapters.push(await readAdapter(channel, await describeLink(channel, link)));
  return {
    ...await describeLink(channel, stack.top),
    addresses: await readAddresses(channel, stack.top.header.ifi_index!),
    arp: readArpSettings(name),
    through,
    adapters,
  };
}

export class LiveNetwork {
  readonly #channels: Channels;
  /** By netdev. */
  readonly #plans = new Map<string, { readers: AdapterCounterReader[]; expires: number }>();

  constructor(options: ChannelOptions = {}) {
    this.#channels = new Channels(options);
  }

  /** Throws only `unavailable`, where there can be no socket. Any other failure is an outcome, for a recording. */
  async answer(question: NetworkQuestion): Promise<NetworkOutcome> {
    try {
      return { value: await this.#channels.use(question.netdev ?? "", (channel) => this.#read(channel, question)) };
    } catch (error) {
      if (!hasCode(error, ...NETWORK_FAILURES)) throw error;
      return { error: { code: error.code, errno: error.errno } };
    }
  }

  #read(channel: Channel, question: NetworkQuestion): Promise<unknown> {
    const { topic, netdev = "" } = question;
    switch (topic) {
      case "netdev":
        return readNetdev(channel, netdev);
      case "counters":
        return this.#readCounters(channel, netdev);
      case "routes":
        return readRoutes(channel, netdev);
      case "rules":
        return readRules(channel);
      case "lookup":
        return lookUpRoute(channel, question as RouteQuery);
      case "neighbours":
        return readUnresolvedNeighbours(channel, netdev);
    }
  }

  async #readCounters(channel: Channel, netdev: string): Promise<AdapterCounters[]> {
    const now = performance.now();
    for (const [name, { expires }] of this.#plans) if (now >= expires) this.#plans.delete(name);
    let plan = this.#plans.get(netdev);
    if (!plan) {
      const { adapters } = await followDown(channel, netdev);
      const readers = adapters.map(({ attributes }) => new AdapterCounterReader(attributes.ifname!));
      this.#plans.set(netdev, plan = { readers, expires: now + PLAN_LIFETIME_MS });
    }
    const adapters: AdapterCounters[] = [];
    for (const reader of plan.readers) adapters.push({ adapter: reader.adapter, counters: await reader.read(channel) });
    return adapters;
  }

  close(): void {
    this.#channels.close();
  }
}
