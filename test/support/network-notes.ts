// The notes of a made-up recording of RoCE ports: mlx5_N on ethN, at 10.N.0.1/24 unless a port says otherwise.
import { parseGid } from "../../src/base/text/address.ts";
import { toHex } from "../../src/base/text/escape.ts";
import { ACTIVE_PORT } from "./sysfs-tree.ts";

export function link(name, more = {}) {
  return { name, isUp: true, hasCarrier: true, state: "UP", mtu: 9000, mac: "02:00:00:00:00:01", ...more };
}

export function answer(topic, netdev, value) {
  return { network: { topic, netdev, value } };
}

/** A port can have `address`, `routes`, `neighbours`, `arp`, `counters`, and in `netdev` any other member of that. */
export function portNotes(port, index) {
  const { address: withLength = `10.${index}.0.1/24`, neighbours = [], counters = {} } = port;
  const { routes = [{ destination: withLength, table: 254 }] } = port;
  const [address, length] = withLength.split("/");
  const device = `mlx5_${index}`, adapter = `eth${index}`, name = port.netdev?.name ?? adapter;
  const info = { ...ACTIVE_PORT, hca_type: "MT4129", "ports/1/link_layer": "Ethernet", "ports/1/netdev": adapter };
  const gids = {
    "ports/1/gids/0": toHex(parseGid(address)).match(/..../g).join(":"),
    "ports/1/gid_attrs/types/0": "RoCE v2",
    "ports/1/gid_attrs/ndevs/0": name,
  };
  const netdev = link(name, {
    addresses: [{ address, prefixLength: Number(length) }],
    arp: { arpIgnore: 0, arpAnnounce: 0, arpFilter: 0, rpFilter: 0, ...port.arp },
    through: [],
    adapters: [
      link(adapter, {
        pause: { rx: true, tx: false },
        pfcPriorities: [3],
        dscpPriorities: [{ dscp: 26, priority: 3 }],
      }),
    ],
    ...port.netdev,
  });
  return [
    { sysfs: { device, part: "info", files: info } },
    { sysfs: { device, part: "counters", files: { "ports/1/counters/link_downed": "0" } } },
    { sysfs: { device, part: "gids", files: gids } },
    answer("counters", adapter, counters),
    answer("netdev", name, netdev),
    answer("routes", name, routes),
    answer("neighbours", name, neighbours),
  ];
}

/** One sample. */
export function networkSample(ports, rules = []) {
  return [
    { sysfs_devices: ports.map((_, index) => `mlx5_${index}`) },
    ...ports.flatMap(portNotes),
    answer("rules", undefined, rules),
    { sample: 0 },
  ];
}

/** A sample in which every rule of the network finds something. */
export function troubledSample() {
  const failed = (address) => ({ address, state: "FAILED", ageSeconds: 3 });
  return networkSample([
    {
      address: "10.0.0.1/24",
      neighbours: [failed("10.0.0.77"), failed("10.9.0.2")],
      counters: { "eth0/rx_pfc_frames/3": "7" },
    },
    { address: "10.0.0.2/24" },
    { address: "2001:db8::7/64", routes: [] },
  ], [{ family: "INET", priority: 9, source: "10.5.0.0/16", table: 101 }]);
}
