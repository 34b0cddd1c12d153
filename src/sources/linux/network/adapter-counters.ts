// Reads an adapter's counters with as few requests as it can, since each makes the driver ask its firmware.
import type { NetdevCounterName } from "../../../protocol/schema/netdev-counters.ts";
import type { NetdevCounter } from "../../network.ts";
import { readFecCounters, readPauseCounters, readPfcCounters } from "./adapter.ts";
import type { Channel } from "./channel.ts";
import { DriverStrings, listStrings } from "./driver-strings.ts";

type NetlinkRead = (channel: Channel, adapter: string) => Promise<NetdevCounter[]>;

/** Each is needed only if the driver's strings lack this counter. */
const NETLINK_READS: readonly [NetdevCounterName, NetlinkRead][] = [
  ["rx_pause_frames", readPauseCounters],
  ["rx_pfc_frames", readPfcCounters],
  ["fec_uncorrectable_blocks", readFecCounters],
];

/** Of two counters with one meaning, the first is kept. */
function withoutRepeats(counters: readonly NetdevCounter[]): NetdevCounter[] {
  return counters.filter(({ name, priority }, i) =>
    counters.findIndex((other) => other.name === name && other.priority === priority) === i
  );
}

/** The first reading tries everything. Later ones repeat only the requests that gave something. */
export class AdapterCounterReader {
  readonly adapter: string;
  #strings: DriverStrings | undefined;
  #reads: readonly NetlinkRead[] | undefined;

  constructor(adapter: string) {
    this.adapter = adapter;
  }

  async read(channel: Channel): Promise<NetdevCounter[]> {
    let counters = await this.#strings?.read(channel);
    if (!counters) {
      this.#strings = new DriverStrings(this.adapter, await listStrings(channel, this.adapter));
      this.#reads = undefined;
      counters = await this.#strings.read(channel) ?? [];
    }
    const names = new Set(counters.map(({ name }) => name));
    const useful: NetlinkRead[] = [];
    for (const read of this.#reads ?? NETLINK_READS.filter(([name]) => !names.has(name)).map(([, read]) => read)) {
      const found = await read(channel, this.adapter);
      if (found.length > 0) useful.push(read);
      counters.push(...found);
    }
    this.#reads ??= useful;
    return withoutRepeats(counters);
  }
}
