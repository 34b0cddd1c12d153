// The counters that `ethtool -S` shows, which only the SIOCETHTOOL ioctl gives.
import { NETDEV_COUNTERS, type NetdevCounterName } from "../../../protocol/schema/netdev-counters.ts";
import type { NetdevCounter } from "../../network.ts";
import type { Channel } from "./channel.ts";

type CounterId = Omit<NetdevCounter, "value">;

const ETHTOOL_GSTRINGS = 0x1b;
const ETHTOOL_GSTATS = 0x1d;
const ETHTOOL_GSSET_INFO = 0x37;
const ETH_SS_STATS = 1;
const STRING_BYTES = 32;
/**
 * Most kernels write as many entries as the driver has by then, whatever the buffer's size, and adding queues adds
 * thousands. So each buffer has room for more than any driver adds. Pages that are never written take no memory.
 */
const SPARE_ENTRIES = 131_072;

const COUNTERS_BY_STRING: ReadonlyMap<string, CounterId> = new Map(
  Object.entries(NETDEV_COUNTERS).flatMap(([key, { strings = [], byPriority }]) => {
    const name = key as NetdevCounterName;
    return strings.flatMap((text): [string, CounterId][] =>
      byPriority
        ? Array.from({ length: 8 }, (_, priority) => [text.replace("#", `${priority}`), { name, priority }])
        : [[text, { name }]]
    );
  }),
);

/** Runs a command that begins with these 32-bit words, and returns the words that the kernel left in `buffer`. */
async function run(
  channel: Channel,
  netdev: string,
  buffer: ArrayBuffer,
  words: number[],
): Promise<Uint32Array | undefined> {
  const view = new Uint32Array(buffer);
  view.set(words);
  return await channel.ethtoolIoctl(netdev, new Uint8Array(buffer)) ? view : undefined;
}

async function countStrings(channel: Channel, netdev: string): Promise<number> {
  const mask = new Uint32Array(BigUint64Array.of(1n << BigInt(ETH_SS_STATS)).buffer);
  const answer = await run(channel, netdev, new ArrayBuffer(24), [ETHTOOL_GSSET_INFO, 0, ...mask]);
  return answer?.[4] ?? 0;
}

/** The names of the driver's counters. There are none if it refuses. */
export async function listStrings(channel: Channel, netdev: string): Promise<string[]> {
  const count = await countStrings(channel, netdev);
  if (count === 0) return [];
  const buffer = new ArrayBuffer(12 + (count + SPARE_ENTRIES) * STRING_BYTES);
  const answer = await run(channel, netdev, buffer, [ETHTOOL_GSTRINGS, ETH_SS_STATS, count]);
  const text = new TextDecoder("latin1").decode(new Uint8Array(buffer, 12, (answer?.[2] ?? 0) * STRING_BYTES));
  return (text.match(/.{32}/gs) ?? []).map((name) => name.split("\0", 1)[0]);
}

/** Where the counters that matter are among one adapter's strings. */
export class DriverStrings {
  readonly #netdev: string;
  readonly #count: number;
  readonly #wanted: [index: number, id: CounterId][] = [];
  #buffer: ArrayBuffer | undefined;

  constructor(netdev: string, names: readonly string[]) {
    this.#netdev = netdev;
    this.#count = names.length;
    names.forEach((name, index) => {
      const id = COUNTERS_BY_STRING.get(name);
      if (id) this.#wanted.push([index, id]);
    });
  }

  /** Every value, until the next call. Undefined if the driver refuses, or its list has changed. */
  async readValues(channel: Channel): Promise<BigUint64Array | undefined> {
    this.#buffer ??= new ArrayBuffer(8 + (this.#count + SPARE_ENTRIES) * 8);
    const answer = await run(channel, this.#netdev, this.#buffer, [ETHTOOL_GSTATS, this.#count]);
    return answer?.[1] === this.#count ? new BigUint64Array(this.#buffer, 8, this.#count) : undefined;
  }

  /** An adapter with nothing of interest is not asked. */
  async read(channel: Channel): Promise<NetdevCounter[] | undefined> {
    if (this.#wanted.length === 0) return [];
    const values = await this.readValues(channel);
    return values && this.#wanted.map(([index, id]) => ({ ...id, value: values[index] }));
  }
}
