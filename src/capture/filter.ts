import type { MessageFilter } from "../protocol/core/capture-decoder.ts";
import { RdmamonError } from "../base/errors.ts";
import { CLASS_ATTRIBUTES, MAD_ENUMS } from "../protocol/schema/mad.ts";
import { CONTROL_MESSAGES, LOCAL_SERVICE_OPERATIONS, PORT_MAPPER_OPERATIONS } from "../protocol/schema/netlink.ts";
import { NETWORK_MESSAGES } from "../protocol/schema/network-messages.ts";
import { COMMANDS } from "../protocol/schema/nldev.ts";
import { PacketMode } from "../protocol/schema/packet-record.ts";
import { didYouMean } from "../base/text/suggest.ts";
import { parseCaptureTime } from "../base/time.ts";

const FILTER_NAMES: readonly string[] = [
  "nldev",
  "netlink",
  ...Object.keys(COMMANDS),
  ...Object.keys(CONTROL_MESSAGES),
  ...LOCAL_SERVICE_OPERATIONS,
  ...PORT_MAPPER_OPERATIONS,
  ...Object.entries(NETWORK_MESSAGES).flatMap(([family, messages]) => [family, ...Object.keys(messages)]),
  "mad",
  "transport",
  "pause",
  "icmp",
  ...(["Class", "CommonAttribute", ...Object.values(CLASS_ATTRIBUTES)] as const)
    .flatMap((names) => Object.keys(MAD_ENUMS[names])),
];

function checkCommand(word: string): string {
  const name = word.replace(/^RDMA_NLDEV_CMD_|^NLMSG_|^RTM_|^CTRL_CMD_|^ETHTOOL_MSG_/i, "");
  if (/^\d+$/.test(name) || FILTER_NAMES.some((known) => known.toLowerCase() === name.toLowerCase())) return name;
  const hint = didYouMean(name, FILTER_NAMES) || " `decode --summary` lists those in a capture.";
  throw new RdmamonError("invalid", `--command: there is no command "${word}".${hint}`);
}

export interface TypedFilter {
  commands: string[];
  devices: string[];
  /** Also list the packets that hold no MAD. */
  listsPackets?: boolean;
  qp?: number;
  since?: string;
  until?: string;
}

/** Checks `decode`'s filters as they were typed. */
export function parseFilter(
  typed: TypedFilter,
): MessageFilter {
  // Netlink messages go to no QP.
  const isForOneQp = typed.qp !== undefined && typed.commands.length === 0;
  return {
    commands: isForOneQp ? ["transport", "icmp", "mad"] : typed.commands.map(checkCommand),
    devices: typed.devices,
    packets: typed.listsPackets ? { mode: PacketMode.List, qp: typed.qp } : undefined,
    since: typed.since === undefined ? undefined : parseCaptureTime(typed.since, "--since"),
    until: typed.until === undefined ? undefined : parseCaptureTime(typed.until, "--until"),
  };
}
