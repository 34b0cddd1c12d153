// What a capture has shown of one device.
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import type { Refusal } from "../failures.ts";
import { deviceOf, type PortTopic, type Request } from "../questions.ts";
import type { Device, Reading, ResourceKind, Stamp, SysfsPart } from "../source.ts";
import type { TimedExchange } from "./pairing.ts";
import { ResourceLog } from "./resource-log.ts";
import type { SysfsLog } from "./sysfs-log.ts";

export type Answer = Reading<NldevAttributes> | { request: Request; refusal: Refusal };

export class DeviceState {
  readonly index: number;
  name: string;
  /** The last reply to `GET`. A device that only an event or another reply has named has none. */
  attributes: NldevAttributes = {};
  /** The resource summary without and with the driver's own QPs. */
  readonly summaries: { plain?: Answer; detailed?: Answer } = {};
  readonly sysfs = new Map<SysfsPart, SysfsLog>();
  /** Counts the answers about its resources. */
  resourcesVersion = 0;
  #described: { device: Device; from: NldevAttributes } | undefined;
  readonly #ports = new Map<number, Partial<Record<PortTopic, Answer>>>();
  readonly #resources = new Map<string, ResourceLog>();

  constructor(index: number) {
    this.index = index;
    this.name = `${index}`;
  }

  describe(): Device {
    if (this.#described?.from !== this.attributes || this.#described.device.name !== this.name) {
      const device = deviceOf({ ...this.attributes, dev_index: this.index, dev_name: this.name });
      this.#described = { device, from: this.attributes };
    }
    const { device } = this.#described;
    return device.ports.length > 0 ? device : { ...device, ports: [...this.#ports.keys()].sort((a, b) => a - b) };
  }

  /** The last answers about a port. Asking for them shows that the port exists. */
  port(port: number): Partial<Record<PortTopic, Answer>> {
    if (!this.#ports.has(port)) this.#ports.set(port, {});
    return this.#ports.get(port)!;
  }

  answer(topic: PortTopic, port: number): Answer | undefined {
    return this.#ports.get(port)?.[topic];
  }

  resources(kind: ResourceKind, raw: boolean): ResourceLog {
    const key = `${kind} ${raw}`;
    if (!this.#resources.has(key)) this.#resources.set(key, new ResourceLog(kind, raw));
    return this.#resources.get(key)!;
  }

  /** The dumps and single gets that the device's present resources are known from. */
  resourceExchanges(): TimedExchange[] {
    return [...this.#resources.values()].flatMap((log) => log.exchanges());
  }

  /**
   * The summary that answers best, and whether its counts are those that were asked for. A released recorder read the
   * plain summary in every sample and the detailed one rarely. Where the device has no driver QPs they are the same.
   */
  summary(driverDetails: boolean): { answer: Answer | undefined; isExact: boolean } {
    const { plain, detailed } = this.summaries;
    const [asked, other] = driverDetails ? [detailed, plain] : [plain, detailed];
    const isOtherNewer = other && "value" in other && (!asked || ("value" in asked && other.clock > asked.clock));
    if (isOtherNewer && this.resources("qp", false).showsNoDriverQps()) return { answer: other, isExact: true };
    return { answer: asked ?? other, isExact: asked !== undefined };
  }

  /** Changes an answer, if there is one. Its stamp stays, since nothing was read. */
  amend(topic: PortTopic, port: number, change: (old: NldevAttributes) => NldevAttributes): void {
    const answers = this.port(port);
    const old = answers[topic];
    if (old && "value" in old) answers[topic] = { ...old, value: change(old.value) };
  }

  renameNetdev({ ndev_index, ndev_name }: NldevAttributes): void {
    for (const port of this.#ports.keys()) {
      this.amend("port", port, (old) => old.ndev_index === ndev_index ? { ...old, ndev_name } : old);
    }
  }

  /** Applies a `STAT_SET` that succeeded. */
  setCounters({ port_index, stat_mode, stat_auto_mode_mask, stat_hwcounters }: NldevAttributes, stamp: Stamp): void {
    if (port_index === undefined) return;
    if (stat_mode === "AUTO") {
      const mode = stat_auto_mode_mask ? { stat_mode, stat_auto_mode_mask } : { stat_mode: "NONE" as const };
      this.port(port_index).mode = { ...stamp, value: { dev_index: this.index, port_index, ...mode } };
    }
    if (!stat_hwcounters) return;
    const enabled = new Set(stat_hwcounters.map((row) => row.stat_hwcounter_index));
    const update = (row: NldevAttributes): NldevAttributes =>
      row.stat_hwcounter_dynamic === undefined
        ? row
        : { ...row, stat_hwcounter_dynamic: Number(enabled.has(row.stat_hwcounter_index)) };
    this.amend("status", port_index, (old) => ({ ...old, stat_hwcounters: old.stat_hwcounters?.map(update) }));
  }
}
