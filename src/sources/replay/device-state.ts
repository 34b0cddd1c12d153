// What a capture has shown of one device.
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import type { Refusal } from "../failures.ts";
import { deviceOf, type PortTopic, type Request } from "../questions.ts";
import type { Device, Reading, ResourceKind, Stamp, SysfsFiles, SysfsPart } from "../source.ts";
import { ResourceLog } from "./resource-log.ts";

export type Answer = Reading<NldevAttributes> | { request: Request; refusal: Refusal };

export class DeviceState {
  readonly index: number;
  name: string;
  /** The last reply to `GET`. A device that only an event or another reply has named has none. */
  attributes: NldevAttributes = {};
  /** Without and with the driver's own resources. */
  readonly summaries: [Answer?, Answer?] = [];
  readonly sysfs = new Map<SysfsPart, Reading<SysfsFiles>>();
  readonly #ports = new Map<number, Partial<Record<PortTopic, Answer>>>();
  readonly #resources = new Map<string, ResourceLog>();

  constructor(index: number) {
    this.index = index;
    this.name = `${index}`;
  }

  describe(): Device {
    const device = deviceOf({ ...this.attributes, dev_index: this.index, dev_name: this.name });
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

  /** Changes an answer, if there is one. Its stamp stays, since nothing was read. */
  amend(topic: PortTopic, port: number, change: (old: NldevAttributes) => NldevAttributes): void {
    const answers = this.port(port), old = answers[topic];
    if (old && "value" in old) answers[topic] = { ...old, value: change(old.value) };
  }

  renameNetdev({ ndev_index, ndev_name }: NldevAttributes): void {
    for (const port of this.#ports.keys()) {
      this.amend("port", port, (old) => old.ndev_index === ndev_index ? { ...old, ndev_name } : old);
    }
  }

  /** Takes in a `STAT_SET` that succeeded. */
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
