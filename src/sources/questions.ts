// The questions that a request can ask, whoever sent it.
import type { NldevAttributes, NldevCommand } from "../protocol/generated/nldev.ts";
import { RESOURCE_KINDS, RESOURCE_SPECS } from "./resources.ts";
import type { Device, ResourceKind } from "./source.ts";

export interface Request {
  command: NldevCommand | number;
  attributes: NldevAttributes;
  isDump?: boolean;
}

/** What has one answer for each port. */
export type PortTopic = "port" | "counters" | "status" | "mode";

export type Question =
  | { topic: "system" | "devices" | "summary" | PortTopic | "change" | "other" }
  | { topic: "resources"; kind: ResourceKind; raw: boolean };

const TOPICS: Readonly<Record<string, Exclude<Question["topic"], "resources">>> = {
  SYS_GET: "system",
  GET: "devices",
  RES_GET: "summary",
  PORT_GET: "port",
  STAT_GET_STATUS: "status",
  SET: "change",
  NEWLINK: "change",
  DELLINK: "change",
  NEWDEV: "change",
  DELDEV: "change",
  SYS_SET: "change",
  STAT_SET: "change",
  STAT_DEL: "change",
  FRMR_POOLS_SET: "change",
};

export function questionOf({ command, attributes: { stat_res }, isDump }: Request): Question {
  if (command === "STAT_GET" && stat_res === undefined) return { topic: "counters" };
  if (command === "STAT_GET" && stat_res === "RES_QP" && !isDump) return { topic: "mode" };
  if (command in TOPICS) return { topic: TOPICS[command] };
  for (const kind of RESOURCE_KINDS) {
    const spec = RESOURCE_SPECS[kind], raw = command === spec.rawCommand;
    if (raw || command === spec.command && (!spec.counted || spec.counted === stat_res)) {
      return { topic: "resources", kind, raw };
    }
  }
  return { topic: "other" };
}

export function portRequest(topic: PortTopic, dev_index: number, port_index: number): Request {
  const command = topic === "port" ? "PORT_GET" : topic === "status" ? "STAT_GET_STATUS" : "STAT_GET";
  const mode = topic === "mode" ? { stat_mode: "MANUAL", stat_res: "RES_QP" } as const : {};
  return { command, attributes: { dev_index, port_index, ...mode } };
}

/** Far more than any adapter has, and few enough that a damaged count does no harm. */
const MAX_PORTS = 1024;

/** From a reply to `GET`, whose `port_index` is the last port. A switch has only port 0. */
export function deviceOf(attributes: NldevAttributes): Device {
  const { dev_index: index = 0, dev_name: name = `${index}`, port_index: last } = attributes;
  const ports = last === 0 ? [0] : Array.from({ length: Math.min(last ?? 0, MAX_PORTS) }, (_, i) => i + 1);
  return { index, name, ports, attributes };
}
