// What `info` shows of a port's netdev. The keys are those of `info -j`.
import { hasCode } from "../../base/errors.ts";
import type { Adapter, Netdev } from "../../sources/network.ts";
import type { Source } from "../../sources/source.ts";
import { attempt } from "../counters/device.ts";

/** A netdev that has a physical link: the port's own, or one under its VLANs and bonds. */
export interface AdapterInfo {
  name: string;
  state: string;
  down_reason?: string;
  pause?: { rx: boolean; tx: boolean };
  /** Empty where PFC is off, and absent where the driver does not tell. */
  pfc_priorities?: number[];
  dscp_priorities?: { dscp: number; priority: number }[];
}

export interface NetdevInfo {
  /** As `ip link` prints it. */
  netdev_state?: string;
  /** Such as `192.0.2.1/24`. */
  addresses?: string[];
  adapters?: AdapterInfo[];
}

/** Why a netdev's link is down, if it is. */
export function downReasonOf({ isUp, hasCarrier, downReason }: Adapter): string | undefined {
  if (!isUp) return "it is administratively down";
  return hasCarrier ? undefined : downReason ?? "no carrier";
}

/** Undefined where the source lacks it. Any other failure is added to `errors`. */
export async function readNetdev(source: Source, name: string, errors: string[]): Promise<Netdev | undefined> {
  const reading = await attempt(errors, () =>
    source.network.netdev(name).catch((error) => {
      // A device that is shared between network namespaces can have its netdev in another.
      if (!hasCode(error, "not_found")) throw error;
    }));
  return reading?.value;
}

export function netdevInfo({ state, addresses, adapters }: Netdev): NetdevInfo {
  return {
    netdev_state: state,
    addresses: addresses.map(({ address, prefixLength }) => `${address}/${prefixLength}`),
    adapters: adapters.map((adapter) => ({
      name: adapter.name,
      state: adapter.state,
      down_reason: downReasonOf(adapter),
      pause: adapter.pause,
      pfc_priorities: adapter.pfcPriorities,
      dscp_priorities: adapter.dscpPriorities,
    })),
  };
}
