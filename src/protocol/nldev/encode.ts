import { lookUp } from "../../base/look-up.ts";
import type { NldevAttributes, NldevCommand } from "../generated/nldev.ts";
import { AttributeEncoder } from "../netlink/attribute-encoder.ts";
import { checkedUnsigned, invalid, Steps } from "../netlink/steps.ts";
import { NLDEV_CLIENT } from "../schema/netlink.ts";
import { COMMAND_SETS, COMMANDS, NLDEV } from "../schema/nldev.ts";

/** What `encodeNetlink` takes. A decoded nldev message has this shape. */
export interface NldevRequest {
  command: NldevCommand | number;
  attributes?: NldevAttributes;
  /** The default is `NLM_F_REQUEST`. Add 0x4 for an acknowledgement and 0x300 for a dump. */
  flags?: number;
  seq?: number;
  port_id?: number;
  big_endian?: boolean;
}

/** Encodes one nldev message, with its attributes in the order of their keys. Throws `invalid` for a wrong value. */
export function encodeNetlink(message: NldevRequest): Uint8Array {
  if (typeof message !== "object" || message === null) throw invalid("it", "must be an object");
  const { command, attributes = {} } = message;
  const operation = typeof command === "number" ? checkedUnsigned(command, 10, "command") : lookUp(COMMANDS, command);
  if (operation === undefined) throw invalid(`"${command}"`, "is not an nldev command");
  const name = Object.keys(COMMANDS).find((known) => COMMANDS[known] === operation);
  const steps = new Steps();
  const set = NLDEV.sets[lookUp(COMMAND_SETS, name) ?? "common"];
  new AttributeEncoder(steps, NLDEV, "an nldev").addAll(set, attributes, "attributes");
  return steps.encode(NLDEV_CLIENT << 10 | operation, message);
}
