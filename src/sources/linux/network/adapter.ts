// What DCB and ethtool's netlink tell of an adapter.
import { hasCode } from "../../../base/errors.ts";
import type { EthtoolSets, RouteSets } from "../../../protocol/generated/network.ts";
import { describeLinkDown } from "../../link-down-reasons.ts";
import type { Adapter, Link, NetdevCounter } from "../../network.ts";
import type { Channel } from "./channel.ts";

const PRIORITIES: readonly number[] = [0, 1, 2, 3, 4, 5, 6, 7];

/** Drivers refuse what they lack with many errors, and ethtool says ENODEV of a device that is detached. */
async function ifSupported<Value>(answer: Promise<Value>): Promise<Value | undefined> {
  try {
    return await answer;
  } catch (error) {
    if (!hasCode(error, "kernel", "not_found")) throw error;
  }
}

async function readDcb(channel: Channel, ifname: string): Promise<RouteSets["dcb_ieee"] | undefined> {
  const request = { command: "GETDCB", header: { cmd: "IEEE_GET" }, attributes: { ifname } };
  const ieee = (await ifSupported(channel.get<unknown, RouteSets["dcb"]>(request)))?.attributes.ieee;
  return typeof ieee === "object" ? ieee : undefined;
}

function pfcPriorities(dcb: RouteSets["dcb_ieee"] | undefined): number[] | undefined {
  const mask = dcb?.pfc?.pfc_en;
  return mask === undefined ? undefined : PRIORITIES.filter((priority) => mask & 1 << priority);
}

function dscpPriorities({ app_table }: RouteSets["dcb_ieee"]): Adapter["dscpPriorities"] {
  return (app_table?.app ?? []).filter(({ selector }) => selector === "DSCP")
    .map(({ protocol = 0, priority = 0 }) => ({ dscp: protocol, priority }))
    .sort((a, b) => a.dscp - b.dscp);
}

async function readDownReason(channel: Channel, name: string): Promise<string | undefined> {
  const state = await ifSupported(channel.askEthtool<EthtoolSets["linkstate"]>("LINKSTATE_GET", name));
  return state?.ext_state === undefined ? undefined : describeLinkDown(state.ext_state, state.ext_substate);
}

function readPause(channel: Channel, name: string, withStatistics: boolean): Promise<EthtoolSets["pause"] | undefined> {
  return ifSupported(channel.askEthtool("PAUSE_GET", name, withStatistics));
}

export async function readAdapter(channel: Channel, link: Link): Promise<Adapter> {
  const pause = await readPause(channel, link.name, false);
  const dcb = await readDcb(channel, link.name);
  return {
    ...link,
    downReason: link.hasCarrier ? undefined : await readDownReason(channel, link.name),
    pause: pause && { rx: Boolean(pause.rx), tx: Boolean(pause.tx) },
    pfcPriorities: pfcPriorities(dcb),
    dscpPriorities: dcb && dscpPriorities(dcb),
  };
}

function present(counters: (Omit<NetdevCounter, "value"> & { value: bigint | undefined })[]): NetdevCounter[] {
  return counters.filter((counter): counter is NetdevCounter => counter.value !== undefined);
}

export async function readPauseCounters(channel: Channel, name: string): Promise<NetdevCounter[]> {
  const stats = (await readPause(channel, name, true))?.stats;
  return present([
    { name: "rx_pause_frames", value: stats?.rx_frames },
    { name: "tx_pause_frames", value: stats?.tx_frames },
  ]);
}

/** Only for the priorities that have PFC. */
export async function readPfcCounters(channel: Channel, name: string): Promise<NetdevCounter[]> {
  const dcb = await readDcb(channel, name);
  return (pfcPriorities(dcb) ?? []).flatMap((priority) =>
    present([
      { name: "rx_pfc_frames", priority, value: dcb?.pfc?.indications?.[priority] },
      { name: "tx_pfc_frames", priority, value: dcb?.pfc?.requests?.[priority] },
    ])
  );
}

/** Each of FEC's arrays has the total first, and then the lanes. */
export async function readFecCounters(channel: Channel, name: string): Promise<NetdevCounter[]> {
  const stats = (await ifSupported(channel.askEthtool<EthtoolSets["fec"]>("FEC_GET", name, true)))?.stats;
  return present([
    { name: "fec_corrected_blocks", value: stats?.corrected?.[0] },
    { name: "fec_uncorrectable_blocks", value: stats?.uncorr?.[0] },
    { name: "fec_corrected_bits", value: stats?.corr_bits?.[0] },
  ]);
}
