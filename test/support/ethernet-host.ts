import { nameWithPriority } from "../../src/analysis/counters/netdev.ts";
import { RdmamonError } from "../../src/base/errors.ts";
import { NETDEV_COUNTERS } from "../../src/protocol/schema/netdev-counters.ts";
import { networkSourceOf } from "../../src/sources/network-questions.ts";
import { scriptedHost } from "./scripted-host.ts";

const ADAPTER_COUNTERS = Object.entries(NETDEV_COUNTERS).flatMap(([name, { byPriority }]) =>
  byPriority ? [0, 1, 2, 3, 4, 5, 6, 7].map((priority) => ({ name, priority })) : [{ name }]
);

/** A number is a growth a second, and a function gives the value at so many seconds. */
function valueAt(seconds, rate = 0) {
  return BigInt(Math.round(typeof rate === "function" ? rate(seconds) : rate * seconds));
}

function rdmaCounters({ rates = {} }, seconds) {
  return {
    "counters/port_xmit_data": valueAt(seconds, rates.roce_sent) / 4n,
    "counters/port_rcv_data": valueAt(seconds, rates.roce_received) / 4n,
    "counters/unicast_rcv_packets": 0,
    "hw_counters/packet_seq_err": valueAt(seconds, rates.packet_seq_err),
  };
}

/**
 * A made-up host whose devices mlx5_0, mlx5_1… each have one RoCE port, on eth0, eth1… A port is
 * `{ rates, adapters, pfc, only, state, model, isSoftware, isHidden }`. `rates` moves `roce_sent`, `roce_received`,
 * `packet_seq_err` and each adapter's counters, by name. `only` lists the counters that its adapters have.
 */
export function roceHost(samples, ports, { step = 1 } = {}) {
  const host = scriptedHost(
    samples,
    (n) => ports.map((port) => ({ state: port.state, counters: rdmaCounters(port, n * step) })),
    { step },
  );
  const numberIn = (name) => Number(name.match(/\d+$/)[0]);

  function answer(netdev, describe) {
    const port = ports[numberIn(netdev)];
    if (port.isHidden) return Promise.reject(new RdmamonError("not_found", `There is no ${netdev}.`));
    return Promise.resolve({ ...host.now(), value: describe(port, port.adapters ?? [netdev]) });
  }

  function countersOf({ rates = {}, only }) {
    return ADAPTER_COUNTERS.filter((counter) => only?.includes(nameWithPriority(counter)) ?? true)
      .map((counter) => ({ ...counter, value: valueAt(host.now().clock / 1000, rates[nameWithPriority(counter)]) }));
  }

  const link = (name) => ({ name, isUp: true, hasCarrier: true, state: "UP" });
  const dscpPriorities = [{ dscp: 26, priority: 3 }];
  return {
    ...host,
    async sysfs(name, part) {
      const reading = await host.sysfs(name, part);
      const { model = "MT4129", isSoftware } = ports[numberIn(name)];
      const identity = isSoftware ? { node_desc: "rxe" } : { hca_type: model };
      const port = { "ports/1/link_layer": "Ethernet", "ports/1/netdev": `eth${numberIn(name)}` };
      return part === "info" ? { ...reading, value: { ...reading.value, ...identity, ...port } } : reading;
    },
    network: {
      ...networkSourceOf(() => Promise.reject(new RdmamonError("not_recorded", "No network."))),
      counters: (netdev) =>
        answer(netdev, (port, adapters) => adapters.map((adapter) => ({ adapter, counters: countersOf(port) }))),
      netdev: (netdev) =>
        answer(netdev, ({ pfc = [3] }, adapters) => ({
          ...link(netdev),
          addresses: [],
          through: [],
          adapters: adapters.map((name) => ({ ...link(name), pfcPriorities: pfc, dscpPriorities })),
        })),
    },
  };
}

/** One such port, whose `adapters` have only the counters in `rates`, or all. Those by priority are in priority 3. */
export function ethernetHost(samples, { adapters, rates, step } = {}) {
  const given = rates ?? Object.fromEntries(Object.keys(NETDEV_COUNTERS).map((name) => [name, 25_000]));
  const named = Object.entries(given).map((
    [name, rate],
  ) => [NETDEV_COUNTERS[name].byPriority ? `${name}_prio3` : name, rate]);
  return roceHost(samples, [{ adapters, rates: Object.fromEntries(named), only: named.map(([name]) => name) }], {
    step,
  });
}
