// The devices and netdevs that a listener knows of, to tell what changed while events were lost.
import type { NldevAttributes } from "../protocol/generated/nldev.ts";

type Netdev = Pick<NldevAttributes, "ndev_index" | "ndev_name">;

export class Topology {
  readonly #devices = new Map<number, { name?: string; netdevs: Map<number, Netdev> }>();

  apply({ event_type, dev_index = -1, dev_name, port_index = 0, ndev_index, ndev_name }: NldevAttributes): void {
    const device = this.#devices.get(dev_index);
    if (event_type === "REGISTER") {
      this.#devices.set(dev_index, { name: dev_name, netdevs: device?.netdevs ?? new Map() });
    } else if (event_type === "UNREGISTER") this.#devices.delete(dev_index);
    else if (event_type === "RENAME" && device) device.name = dev_name;
    else if (event_type === "NETDEV_ATTACH") device?.netdevs.set(port_index, { ndev_index, ndev_name });
    else if (event_type === "NETDEV_DETACH") device?.netdevs.delete(port_index);
    else if (event_type === "NETDEV_RENAME") {
      for (const { netdevs } of this.#devices.values()) {
        for (const netdev of netdevs.values()) if (netdev.ndev_index === ndev_index) netdev.ndev_name = ndev_name;
      }
    }
  }

  /** The events that lead from here to `later`, shaped like the kernel's. */
  changesTo(later: Topology): NldevAttributes[] {
    const events: NldevAttributes[] = [], renamedNetdevs = new Map<unknown, NldevAttributes>();
    for (const [dev_index, { name }] of this.#devices) {
      if (!later.#devices.has(dev_index)) events.push({ dev_index, dev_name: name, event_type: "UNREGISTER" });
    }
    for (const [dev_index, { name: dev_name, netdevs }] of later.#devices) {
      const old = this.#devices.get(dev_index);
      if (old?.name !== dev_name) events.push({ dev_index, dev_name, event_type: old ? "RENAME" : "REGISTER" });
      for (const port_index of new Set([...old?.netdevs.keys() ?? [], ...netdevs.keys()])) {
        const before = old?.netdevs.get(port_index), now = netdevs.get(port_index);
        if (!now) events.push({ dev_index, dev_name, port_index, event_type: "NETDEV_DETACH" });
        else if (before?.ndev_index !== now.ndev_index) {
          events.push({ dev_index, dev_name, port_index, ...now, event_type: "NETDEV_ATTACH" });
        } else if (before?.ndev_name !== now.ndev_name) {
          renamedNetdevs.set(now.ndev_index, { ...now, event_type: "NETDEV_RENAME" });
        }
      }
    }
    return [...events, ...renamedNetdevs.values()];
  }
}
