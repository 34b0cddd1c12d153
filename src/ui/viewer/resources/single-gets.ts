import type { Message } from "../../../protocol/messages.ts";
import { NLM_F_DUMP } from "../../../protocol/schema/netlink.ts";
import { questionOf, type Request } from "../../../sources/questions.ts";
import { RESOURCE_SPECS } from "../../../sources/resources.ts";
import type { ResourceKind } from "../../../sources/source.ts";

/** A request for one resource by its number. A replay answers for these only if it is asked by number too. */
export interface SingleGet {
  kind: ResourceKind;
  raw: boolean;
  deviceIndex?: number;
  port?: number;
  id: number;
}

export function asSingleGet(message: Message): SingleGet | undefined {
  if (message.protocol !== "nldev" || message.direction !== "request" || message.flags & NLM_F_DUMP) return undefined;
  const { command, attributes } = message, question = questionOf({ command, attributes } as Request);
  if (question.topic !== "resources") return undefined;
  const { kind, raw } = question, key = RESOURCE_SPECS[kind].id, id = key && attributes[key];
  return id === undefined
    ? undefined
    : { kind, raw, deviceIndex: attributes.dev_index, port: attributes.port_index, id };
}
