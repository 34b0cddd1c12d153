import { NETDEV_COUNTERS } from "../../src/protocol/schema/netdev-counters.ts";
import { scriptedHost } from "./scripted-host.ts";

/**
 * A made-up host with one RoCE port on `bond0`. `rates` gives the growth a second of the counters of each of its
 * `adapters`, by name; by default all grow. Those that go by priority are in priority 3.
 */
export function ethernetHost(samples, { adapters = ["eth0"], rates, step = 1 } = {}) {
  const host = scriptedHost(samples, () => ({}), { step });
  const link = { "ports/1/link_layer": "Ethernet", "ports/1/netdev": "bond0" };
  const growing = rates ?? Object.fromEntries(Object.keys(NETDEV_COUNTERS).map((name) => [name, 25_000]));
  const countersNow = () =>
    Object.entries(growing).map(([name, rate]) => ({
      name,
      priority: NETDEV_COUNTERS[name].byPriority && 3,
      value: BigInt(Math.round(rate * host.now().clock / 1000)),
    }));
  return {
    ...host,
    async sysfs(name, part) {
      const reading = await host.sysfs(name, part);
      return part === "info" ? { ...reading, value: { ...reading.value, ...link } } : reading;
    },
    network: {
      ...host.network,
      counters: () =>
        Promise.resolve({ ...host.now(), value: adapters.map((adapter) => ({ adapter, counters: countersNow() })) }),
    },
  };
}
