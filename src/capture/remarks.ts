import type { Tally, Totals } from "../protocol/core/capture-decoder.ts";
import { LINK_TYPE_NAMES, NETLINK_FAMILY_NAMES } from "../protocol/schema/link-types.ts";
import { NETLINK_RDMA } from "../protocol/schema/netlink.ts";
import { plural } from "../base/text/plural.ts";

export function linkTypeName(id: number): string {
  return LINK_TYPE_NAMES[id] ?? `link type ${id}`;
}

export function familyName(id: number): string {
  return NETLINK_FAMILY_NAMES[id] ?? `family ${id}`;
}

function holdsRdma(totals: Totals): boolean {
  return totals.notes > 0 || totals.mads.count > 0 || totals.transport.packets > 0 ||
    totals.families.some(({ id }) => id === NETLINK_RDMA);
}

/** Says what a capture without RDMA holds instead, or returns undefined if it has some. */
export function explainNoRdma(totals: Totals): string | undefined {
  if (holdsRdma(totals)) return undefined;
  if (totals.packets === 0) return "This capture has no packets.";
  if (totals.transport.iwarp > 0) return undefined;
  if (totals.transport.pauses > 0 && totals.messages > 0) return undefined;
  const list = (tallies: Tally[], nameOf: (id: number) => string): string =>
    tallies.map(({ id, packets }) => `${nameOf(id)}: ${plural(packets, "packet")}`).join(", ");
  const holds = `There is no RDMA in this capture. It holds ${list(totals.link_types, linkTypeName)}`;
  if (totals.families.length === 0) {
    return `${holds}. RoCE is UDP port 4791 or ethertype 0x8915; adapters hide it from tcpdump on the netdev.`;
  }
  return `${holds} (${list(totals.families, familyName)}). The kernel never copies NETLINK_RDMA to an nlmon ` +
    "interface, so tcpdump cannot see it. Use `rdmamon record FILE`, or `rdmamon trace FILE -- COMMAND` for " +
    "another program's traffic.";
}

function remarksOnMads({ mads, transport, messages }: Totals, showsFlows: boolean): string[] {
  const frames = mads.first_unanswered.slice(0, 5).map(({ frame }) => frame);
  const where = frames.length === 0
    ? ""
    : ` (${frames.length === 1 ? "frame" : "frames"} ${frames.join(", ")}${
      mads.unanswered > frames.length ? "…" : ""
    })`;
  return [
    transport.packets > 0 && messages === 0 && !showsFlows &&
    `There are no MADs among the ${plural(transport.packets, "RoCE or InfiniBand packet")}. ` +
      "`decode --summary` counts them by opcode. `decode --packets` lists them, and `rdmamon flows` explains them.",
    transport.iwarp > 0 && "This capture holds iWARP, which is RDMA over TCP and is not decoded. Wireshark reads it.",
    mads.unanswered > 0 && `${plural(mads.unanswered, "MAD request has", "MAD requests have")} no reply here${where}.`,
    mads.zeroed_headers > 0 &&
    `${plural(mads.zeroed_headers, "MAD has", "MADs have")} a zeroed header, as the PerfMgt replies of Soft-RoCE on ` +
      "Linux 7.3 do. The asker cannot match such a reply, and times out.",
  ].filter((text) => text !== false);
}

/** What a reader should know after the messages. With `showsFlows`, data packets need no remark. */
export function remarksOn(totals: Totals, { showsFlows = false }: { showsFlows?: boolean } = {}): string[] {
  const noRdma = explainNoRdma(totals);
  return [
    ...noRdma ? [noRdma] : [],
    ...totals.shown === 0 && totals.messages > 0
      ? [`None of the ${plural(totals.messages, "message")} passed the filters.`]
      : [],
    ...totals.malformed > 0
      ? [`${plural(totals.malformed, "message is", "messages are")} malformed; each has its \`error\`.`]
      : [],
    ...remarksOnMads(totals, showsFlows),
  ];
}
