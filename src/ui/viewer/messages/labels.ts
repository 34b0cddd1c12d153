// What the list says about a message beyond its own bytes. Most messages share theirs with many others.
import { familyName } from "../../../capture/remarks.ts";
import type { GenericFamilies } from "../../../protocol/core/netlink.ts";
import type { MadMessage, Message, NldevMessage } from "../../../protocol/messages.ts";
import { asNetworkMessage, type NetlinkFields, type NetworkMessage } from "../../../protocol/network-message.ts";
import { NETLINK_RDMA, NLM_F_REQUEST } from "../../../protocol/schema/netlink.ts";
import { printable } from "../../../base/text/escape.ts";
import type { Column, Tone } from "../table.ts";

export interface Label {
  protocol: Message["protocol"];
  /** For netlink. */
  family?: number;
  /** For generic netlink: what the core must be told to decode the message again by itself. */
  genericFamilies?: GenericFamilies;
  command: string;
  direction: string;
  /** The device and port, or a MAD's addresses. */
  place: string;
  tone?: Tone;
  /** A MAD's status and its name. The direction bit of a directed-route MAD is no part of it. */
  status?: [number, ...string[]];
}

const MAX_COLUMN_WIDTH = 44;
/** Set in the status of a directed-route MAD on its way back. */
const DIRECTION_BIT = 0x8000;

/** The kernel copies a DCB request's flags into its reply, so the reply is recognized by its settings and port ID. */
function isDcbReply({ command, port_id, attributes = {} }: NetworkMessage): boolean {
  if (port_id === 0) return false;
  if (command === "SETDCB") return attributes.ifname === undefined;
  return command === "GETDCB" && (attributes.ieee ?? attributes.dcbx ?? attributes.cee) !== undefined;
}

export function directionOf(message: Message): string {
  const network = asNetworkMessage(message);
  if (network && isDcbReply(network)) return "reply";
  if (message.protocol === "netlink") return message.flags & NLM_F_REQUEST ? "request" : "reply";
  return message.protocol === "mad" && message.retry ? "retry" : message.direction ?? "";
}

function hex(value: number): string {
  return `0x${value.toString(16)}`;
}

function madLabel(mad: MadMessage): Label {
  const names = [
    mad.class_name ?? hex(mad.class),
    mad.method_name ?? hex(mad.method),
    mad.attribute_name ?? hex(mad.attribute),
  ];
  const isRefusal = mad.status_name !== "OK" || mad.attribute_name === "REJ";
  return {
    protocol: "mad",
    command: names.join(" "),
    direction: directionOf(mad),
    place: mad.source === undefined ? "" : `${mad.source} > ${mad.destination}`,
    status: [
      mad.class_name === "SubnDirected" ? mad.status & ~DIRECTION_BIT : mad.status,
      ...mad.status_name ? [mad.status_name] : [],
    ],
    tone: isRefusal ? "critical" : mad.retry || mad.saturated?.length ? "warning" : undefined,
  };
}

export class Labels {
  readonly #labels: Label[] = [];
  readonly #ids = new Map<string, number>();
  /** A request names its device only by index. */
  readonly #deviceNames = new Map<number, string>();
  readonly #netdevNames = new Map<unknown, string>();
  #commandWidth = 12;
  #placeWidth = 6;

  get(id: number): Label {
    return this.#labels[id];
  }

  idOf(message: Message, request: Label | undefined): number {
    const label = this.#describe(message, request);
    const families = label.genericFamilies && JSON.stringify(label.genericFamilies);
    const { family, command, direction, tone, status, place } = label;
    const key = `${family} ${families} ${command} ${direction} ${tone} ${status} ${place}`;
    let id = this.#ids.get(key);
    if (id === undefined) {
      this.#ids.set(key, id = this.#labels.push(label) - 1);
      this.#commandWidth = Math.min(MAX_COLUMN_WIDTH, Math.max(this.#commandWidth, label.command.length));
      this.#placeWidth = Math.min(MAX_COLUMN_WIDTH, Math.max(this.#placeWidth, label.place.length));
    }
    return id;
  }

  /** Wide enough for the labels so far. */
  columns(): Column[] {
    return [
      { title: "Frame", width: 7, isNumeric: true },
      { title: "Time (UTC)", width: 15, isMinor: true },
      { title: "Protocol", width: 8, isMinor: true },
      { title: "Command", width: this.#commandWidth },
      { title: "Direction", width: 9 },
      { title: "Where", width: this.#placeWidth },
      { title: "Bytes", width: 5, isNumeric: true, isMinor: true },
      { title: "Contents", width: 30 },
    ];
  }

  #describe(message: Message, request: Label | undefined): Label {
    if (message.protocol === "mad") return madLabel(message);
    if (message.protocol === "nldev") return this.#describeNldev(message, request);
    const network = asNetworkMessage(message);
    if (network) return this.#describeNetwork(network, directionOf(message), request);
    const { family, type, client, operation } = message;
    const command = client === undefined ? `${familyName(family)} ${type}` : `${client} ${operation}`;
    return { protocol: "netlink", family, command, direction: directionOf(message), place: "" };
  }

  #describeNetwork(message: NetworkMessage, direction: string, request: Label | undefined): Label {
    const { family, type, generic_family, command, errno } = message;
    const name = command === "ERROR" && errno === 0 ? "ACK" : command;
    return {
      protocol: "netlink",
      family,
      genericFamilies: generic_family === undefined ? request?.genericFamilies : { [generic_family]: type },
      command: printable(
        generic_family ? `${generic_family} ${name ?? ""}`.trim() : name ?? `${familyName(family)} ${type}`,
      ),
      direction,
      place: printable(this.#netdevOf(message) ?? "") || (request?.place ?? ""),
      tone: errno ? "critical" : errno === 0 ? "quiet" : undefined,
    };
  }

  /** Most messages name their netdev only by index. */
  #netdevOf({ command, header = {}, attributes = {} }: NetworkMessage): string | undefined {
    const name = attributes.ifname ?? (attributes.header as NetlinkFields | undefined)?.dev_name;
    const index = header.ifi_index ?? header.ifa_index ?? header.ndm_ifindex ?? attributes.oif;
    if (typeof name !== "string") return index ? this.#netdevNames.get(index) ?? `index ${index}` : undefined;
    if (command === "NEWLINK" && index) this.#netdevNames.set(index, name);
    return name;
  }

  #describeNldev({ command, direction, errno, attributes }: NldevMessage, request: Label | undefined): Label {
    const { dev_index, dev_name, port_index } = attributes;
    if (dev_index !== undefined && dev_name !== undefined && direction !== "request") {
      this.#deviceNames.set(dev_index, dev_name);
    }
    const device = dev_index === undefined ? dev_name : this.#deviceNames.get(dev_index) ?? `index ${dev_index}`;
    // In the reply to GET, `port_index` is the number of ports.
    const hasPort = port_index !== undefined && request?.command !== "GET";
    const place = printable(device ?? "") + (hasPort ? `/${port_index}` : "");
    return {
      protocol: "nldev",
      family: NETLINK_RDMA,
      command: command === "ERROR" && errno === 0 ? "ACK" : String(command),
      direction,
      place: request?.place.startsWith(`${place}/`) || !place ? request?.place ?? "" : place,
      tone: errno ? "critical" : errno === 0 ? "quiet" : direction === "event" ? "warning" : undefined,
    };
  }
}
