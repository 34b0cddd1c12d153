import { lookUp } from "../../base/look-up.ts";
import { networkFamilies } from "../schema/network-families.ts";
import { isDirectional, NETWORK_MESSAGES, type NetworkFamilyName, NLCTRL_ID } from "../schema/network-messages.ts";
import { ADDRESS_FAMILIES, NLM_F_REQUEST } from "../schema/netlink.ts";
import type { Family, MessageSpec } from "../schema/tlv.ts";
import { AttributeEncoder } from "./attribute-encoder.ts";
import { checkedObject, LeafEncoder } from "./leaf-encoder.ts";
import type { NetlinkFields } from "../network-message.ts";
import { checkedUnsigned, invalid, Steps } from "./steps.ts";

/** What `encodeNetworkMessage` takes. A decoded message of route or generic netlink has this shape. */
export interface NetworkRequest {
  command: string;
  /** `nlctrl` or `ethtool`. Without it the message is for route netlink. */
  generic_family?: string;
  /** For ethtool: the family's number, which nlctrl tells. */
  type?: number;
  /** A member that is left out is zero, but generic netlink's `cmd` follows from `command` and `version` is 1. */
  header?: NetlinkFields;
  attributes?: NetlinkFields;
  /** The default is `NLM_F_REQUEST`. Add 0x4 for an acknowledgement and 0x300 for a dump. */
  flags?: number;
  seq?: number;
  port_id?: number;
  big_endian?: boolean;
}

let families: Record<NetworkFamilyName, Family> | undefined;

function familyNameOf({ generic_family }: NetworkRequest): NetworkFamilyName {
  if (generic_family === undefined) return "route";
  if (generic_family === "nlctrl" || generic_family === "ethtool") return generic_family;
  throw invalid("generic_family", "must be nlctrl or ethtool");
}

function genericCommand(family: NetworkFamilyName, spec: MessageSpec, message: NetworkRequest): number {
  const isRequest = ((message.flags ?? NLM_F_REQUEST) & NLM_F_REQUEST) !== 0;
  const number = isRequest || !isDirectional(family) ? spec.number : spec.reply;
  if (number !== undefined) return number;
  throw invalid(`"${message.command}"`, isRequest ? "is no request" : "needs the flag NLM_F_REQUEST");
}

function setNameOf(spec: MessageSpec, family: Family, header: Record<string, unknown>): string {
  const addressFamily = header[Object.keys(family.structs[spec.header])[0]];
  return spec.setByAddressFamily?.[lookUp(ADDRESS_FAMILIES, addressFamily) ?? Number(addressFamily)] ?? spec.set;
}

/**
 * Encodes one message of route or generic netlink, with its attributes in the order of their keys. Throws `invalid`
 * for a wrong value.
 *
 * @example
 * ```ts
 * encodeNetworkMessage({ command: "GETLINK", attributes: { ifname: "eth0" } });
 * ```
 */
export function encodeNetworkMessage(message: NetworkRequest): Uint8Array {
  checkedObject(message, "it");
  const name = familyNameOf(message);
  const family = (families ??= networkFamilies())[name];
  const protocol = name === "route" ? "a route netlink" : `an ${name}`;
  const spec = lookUp(NETWORK_MESSAGES[name], message.command);
  if (!spec) throw invalid(`"${String(message.command)}"`, `is not ${protocol} command`);

  let header = checkedObject(message.header ?? {}, "header");
  let type = spec.number!;
  if (name !== "route") {
    header = { version: 1, ...header, cmd: genericCommand(name, spec, message) };
    type = name === "nlctrl" ? NLCTRL_ID : checkedUnsigned(message.type, 16, "type, the family's number,");
  }
  const steps = new Steps();
  new LeafEncoder(steps, family).struct(spec.header, header, "header");
  const set = family.sets[setNameOf(spec, family, header)];
  new AttributeEncoder(steps, family, protocol).addAll(set, message.attributes ?? {}, "attributes");
  return steps.encode(type, message);
}
