// What the list says about a message beyond its own bytes. Most messages share theirs with many others.
import { familyName } from "../../../capture/remarks.ts";
import type { MadMessage, Message, NldevMessage } from "../../../protocol/messages.ts";
import { NETLINK_RDMA, NLM_F_REQUEST } from "../../../protocol/schema/netlink.ts";
import { printable } from "../../../base/text/escape.ts";
import type { Column, Tone } from "../table.ts";

export interface Label {
  protocol: Message["protocol"];
  /** For netlink. */
  family?: number;
  command: string;
  direction: string;
  /** The device and port, or a MAD's addresses. */
  place: string;
  tone?: Tone;
}

const WIDEST = 44;

export function directionOf(message: Message): string {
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
    tone: isRefusal ? "critical" : mad.retry || mad.saturated?.length ? "warning" : undefined,
  };
}

export class Labels {
  readonly #labels: Label[] = [];
  readonly #ids = new Map<string, number>();
  /** A request names its device only by index. */
  readonly #deviceNames = new Map<number, string>();
  #commandWidth = 12;
  #placeWidth = 6;

  get(id: number): Label {
    return this.#labels[id];
  }

  idOf(message: Message, request: Label | undefined): number {
    const label = this.#describe(message, request);
    const key = `${label.family} ${label.command} ${label.direction} ${label.tone} ${label.place}`;
    let id = this.#ids.get(key);
    if (id === undefined) {
      this.#ids.set(key, id = this.#labels.push(label) - 1);
      this.#commandWidth = Math.min(WIDEST, Math.max(this.#commandWidth, label.command.length));
      this.#placeWidth = Math.min(WIDEST, Math.max(this.#placeWidth, label.place.length));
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
    const { family, type, client, operation } = message;
    const command = client === undefined ? `${familyName(family)} ${type}` : `${client} ${operation}`;
    return { protocol: "netlink", family, command, direction: directionOf(message), place: "" };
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
