// The kernel's devices and settings, as far as a capture has shown them.
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import type { PortTopic, Question, Request } from "../questions.ts";
import type { Stamp } from "../source.ts";
import { type Answer, DeviceState } from "./device-state.ts";
import type { Exchange } from "./pairing.ts";

export class KernelState {
  system: Answer | undefined;
  /** How the last dump of devices ended. */
  listing: Answer | undefined;
  /** Whether that dump is in the capture only in part, so that there may be more devices. */
  isListingPartial = false;
  readonly devices = new Map<number, DeviceState>();

  named(name: string): DeviceState | undefined {
    for (const device of this.devices.values()) if (device.name === name) return device;
  }

  /** Every reply and event shows that its device exists, and what it is called. */
  #noteDevice({ dev_index, dev_name }: NldevAttributes): DeviceState | undefined {
    if (dev_index === undefined) return undefined;
    let device = this.devices.get(dev_index);
    if (!device) {
      device = new DeviceState(dev_index);
      this.devices.set(dev_index, device);
    }
    if (dev_name !== undefined) device.name = dev_name;
    return device;
  }

  addExchange(exchange: Exchange, question: Question, stamp: Stamp): void {
    const { request, replies, refusal, isComplete } = exchange;
    const { dev_index, port_index } = request.attributes;
    for (const reply of replies) this.#noteDevice(reply);
    // An empty dump names no device, but shows that the one asked about exists.
    if (question.topic === "resources" && !refusal) this.#noteDevice({ dev_index });
    const device = this.devices.get(dev_index ?? -1);

    if (question.topic === "resources") {
      if (device) device.resourcesVersion++;
      return device?.resources(question.kind, question.raw).add(exchange, stamp);
    }
    const { topic } = question;
    if (topic === "devices") return this.#addDevices(exchange, stamp);
    if (topic === "other" || (!isComplete && !request.isDump)) return;
    if (topic === "change") return refusal ? undefined : this.#addChange(request, device, stamp);
    if (refusal) return this.#store(topic, request, device, port_index, { request, refusal });
    for (const value of replies) {
      this.#store(topic, request, this.#noteDevice(value), value.port_index, {
        time: stamp.time,
        clock: stamp.clock,
        value,
      });
    }
  }

  #store(
    topic: "system" | "summary" | PortTopic,
    request: Request,
    device: DeviceState | undefined,
    port: number | undefined,
    answer: Answer,
  ): void {
    if (topic === "system") this.system = answer;
    else if (!device) return;
    else if (topic === "summary") device.summaries[request.attributes.driver_details ? "detailed" : "plain"] = answer;
    else if (port !== undefined) device.port(port)[topic] = answer;
  }

  #addDevices({ request, replies, refusal, isComplete }: Exchange, stamp: Stamp): void {
    for (const reply of replies) {
      const device = this.#noteDevice(reply);
      if (device) device.attributes = isComplete ? reply : { ...device.attributes, ...reply };
    }
    if (!request.isDump) return;
    this.isListingPartial = !isComplete;
    if (!isComplete) return;
    this.listing = refusal ? { request, refusal } : { ...stamp, value: {} };
    if (refusal) return;
    const listed = new Set(replies.map(({ dev_index }) => dev_index));
    for (const index of this.devices.keys()) {
      if (!listed.has(index)) this.devices.delete(index);
    }
  }

  /** Applies a request that the kernel accepted. */
  #addChange({ command, attributes }: Request, device: DeviceState | undefined, stamp: Stamp): void {
    if (command === "SYS_SET" && this.system && "value" in this.system) {
      this.system = { ...this.system, value: { ...this.system.value, ...attributes } };
    }
    if (!device) return;
    if (command === "DELLINK" || command === "DELDEV" || attributes.net_ns_fd !== undefined) {
      this.devices.delete(device.index);
    } else if (command === "STAT_SET") device.setCounters(attributes, stamp);
    else if (command === "SET" && attributes.dev_name !== undefined) device.name = attributes.dev_name;
    else if (command === "SET") device.attributes = { ...device.attributes, ...attributes };
  }

  addEvent(attributes: NldevAttributes): void {
    const { event_type, dev_index = -1, port_index, ndev_index, ndev_name } = attributes;
    if (event_type === "UNREGISTER") this.devices.delete(dev_index);
    else if (event_type === "REGISTER" || event_type === "RENAME") this.#noteDevice(attributes);
    else if (event_type === "NETDEV_RENAME") this.devices.forEach((device) => device.renameNetdev(attributes));
    else if ((event_type === "NETDEV_ATTACH" || event_type === "NETDEV_DETACH") && port_index !== undefined) {
      const netdev = event_type === "NETDEV_ATTACH" ? { ndev_index, ndev_name } : {};
      this.devices.get(dev_index)?.amend(
        "port",
        port_index,
        ({ ndev_index: _index, ndev_name: _name, ...rest }) => ({ ...rest, ...netdev }),
      );
    }
  }
}
