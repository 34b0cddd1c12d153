// What hosts are compared by. To compare one thing more, add a row.
import { formatSpeed } from "../../base/units.ts";
import { MAX_MTU } from "../../protocol/schema/mtu.ts";
import type { HostInfo } from "../../sources/source.ts";
import { type Gid, isIpGid } from "../info/gids.ts";
import type { AdapterInfo } from "../info/netdev.ts";
import { formatPcieRate, isBelow } from "../info/pcie.ts";
import { type DeviceInfo, type PortInfo, rdmaMtuOf } from "../info/read.ts";

/** Text to compare. It is null where the trait does not apply, and undefined where the capture does not show it. */
export type TraitValue = string | null | undefined;

export interface Trait {
  /** The kind of its findings. */
  kind: string;
  /** Fits "It has NAME VALUE". */
  name: string;
  advice: string;
  /** The kinds of `check`'s findings that say the same of a host as a difference in this trait. */
  covers?: readonly string[];
  /** Whether hosts that have these two values work together, so that the difference is only a note. */
  isHarmless?(value: string, other: string): boolean;
}

export interface TraitOf<Subject> extends Trait {
  read(subject: Subject): TraitValue;
  /** A value is compared only among subjects that agree in this. */
  among?(subject: Subject): string | undefined;
}

function isActive({ state }: PortInfo): boolean {
  return state === "ACTIVE";
}

function describePcie({ pcie, narrowest_pcie }: DeviceInfo): TraitValue {
  if (!pcie) return undefined;
  const hasBottleneck = narrowest_pcie && isBelow(narrowest_pcie, pcie);
  return formatPcieRate(pcie) + (hasBottleneck ? ` behind ${formatPcieRate(narrowest_pcie)}` : "");
}

/** Jobs are told one index for all hosts: that of the first RoCE v2 GID with an IP address. */
function describeGidIndexes(gids: readonly Gid[]): string {
  const usable = gids.filter((gid) => gid.type === "RoCE v2" && isIpGid(gid));
  const ipv4 = usable.find(({ address }) => address!.includes("."));
  const ipv6 = usable.find(({ address }) => !address!.includes("."));
  return [ipv4 && `${ipv4.index} (IPv4)`, ipv6 && `${ipv6.index} (IPv6)`].filter(Boolean).join(" and ") || "none";
}

/** A setting of the Ethernet adapters under a port, of which a bond has several. */
function adapterSetting(describe: (adapter: AdapterInfo) => string | undefined): (port: PortInfo) => TraitValue {
  return ({ link_layer, adapters = [] }) => {
    if (link_layer !== "Ethernet") return null;
    const values = new Set(adapters.flatMap((adapter) => describe(adapter) ?? []));
    return values.size === 0 ? undefined : [...values].sort().join(" / ");
  };
}

const PFC_ADVICE = "RoCE is lossless only if every host and switch pauses the same priority, and maps the same DSCP " +
  "to it. Compare `dcb pfc show`, `dcb app show` and `ethtool -a`. These settings do not outlast a reboot.";

/** Its value is the list of a host's devices, which also decides which devices are compared with each other. */
export const DEVICES: Trait = {
  kind: "devices_differ",
  name: "the devices",
  advice: "If a card is missing, look for it in `lspci` and for its driver's errors in `dmesg`. If only the names " +
    "differ, compare the udev rules: a setting such as NCCL_IB_HCA then selects other cards on this host, or none.",
};

export const HOST_TRAITS: readonly TraitOf<HostInfo>[] = [{
  kind: "kernel_differs",
  name: "kernel",
  advice: "Another kernel brings other RDMA drivers. See whether the host missed an update, or was not rebooted.",
  read: ({ kernel }) => kernel,
}];

export const DEVICE_TRAITS: readonly TraitOf<DeviceInfo>[] = [
  {
    kind: "driver_differs",
    name: "driver",
    advice: "The same name stands for another kind of card here. Compare `rdmamon info` on the hosts.",
    read: ({ driver }) => driver,
  },
  {
    kind: "model_differs",
    name: "model",
    advice: "A card was replaced by another model, or the cards are numbered in another order. Compare `rdmamon info`.",
    read: ({ model }) => model,
    among: ({ driver }) => driver,
  },
  {
    kind: "firmware_differs",
    name: "firmware",
    advice: "Bring like cards to one firmware. A new one takes effect only after a reset of the card, or a reboot.",
    covers: ["firmware_mismatch"],
    read: ({ firmware }) => firmware,
    among: ({ driver, model }) => `${driver} ${model}`,
  },
  {
    kind: "pcie_differs",
    name: "PCIe",
    advice: "A narrower or slower link limits the card. Reseat it and its riser, and compare the BIOS settings.",
    covers: ["pcie_link", "pcie_limit"],
    read: describePcie,
  },
  {
    kind: "ports_differ",
    name: "the ports",
    advice: "The card is of another kind, or is set up otherwise. Compare `rdmamon info` on the hosts.",
    read: ({ ports }) => ports.map(({ port }) => port).join(", ") || undefined,
  },
];

export const PORT_TRAITS: readonly TraitOf<PortInfo>[] = [
  {
    kind: "state_differs",
    name: "state",
    advice: "Where the port is down, check its cable and the switch's port. Run `rdmamon check` on that host.",
    covers: ["port_down"],
    read: ({ state }) => state,
  },
  {
    kind: "link_layer_differs",
    name: "link layer",
    advice: "InfiniBand and Ethernet ports cannot talk to each other. Compare the cards' port type settings.",
    covers: ["mixed_link_layers"],
    read: ({ link_layer }) => link_layer,
  },
  {
    kind: "rate_differs",
    name: "rate",
    advice: "The slowest link sets the pace of a collective. Reseat or replace the cable of a link that trained low, " +
      "and compare the settings of the switch's port.",
    covers: ["port_slow", "rate_mismatch"],
    read(port): TraitValue {
      // A port that is down shows a default rate.
      if (!isActive(port)) return null;
      return port.rate_bytes_per_second === undefined ? undefined : formatSpeed(port.rate_bytes_per_second);
    },
  },
  {
    kind: "mtu_differs",
    name: "MTU",
    advice: "RoCE peers with unequal MTUs can fail with invalid requests. Set one MTU on every host and switch.",
    covers: ["mtu_mismatch"],
    isHarmless: (value, other) => rdmaMtuOf(Math.min(Number(value), Number(other))) === MAX_MTU,
    read: ({ mtu }) => mtu?.toString(),
    among: ({ link_layer }) => link_layer,
  },
  {
    kind: "gid_index_differs",
    name: "RoCE v2 GID index",
    advice: "One NCCL_IB_GID_INDEX cannot be right for all hosts. Leave it unset, or give the netdevs their " +
      "addresses in the same order. A port with none lacks an IP address.",
    covers: ["gid_index_mismatch", "missing_gid"],
    read: (port) =>
      port.link_layer === "Ethernet" && isActive(port) ? port.gids && describeGidIndexes(port.gids) : null,
  },
  {
    kind: "pfc_differs",
    name: "PFC",
    advice: PFC_ADVICE,
    read: adapterSetting(({ pfc_priorities: priorities }) =>
      priorities && (priorities.length > 0 ? `on priority ${priorities.join(", ")}` : "off")
    ),
  },
  {
    kind: "dscp_differs",
    name: "the DSCP table",
    advice: PFC_ADVICE,
    read: adapterSetting(({ dscp_priorities: table }) => table && describeDscpTable(table)),
  },
  {
    kind: "pause_differs",
    name: "link pause",
    advice: PFC_ADVICE,
    read: adapterSetting(({ pause }) => pause && `rx ${pause.rx ? "on" : "off"}, tx ${pause.tx ? "on" : "off"}`),
  },
];

/** Such as `0-7:0 26:3`. A table often has all 64 values. */
function describeDscpTable(table: readonly { dscp: number; priority: number }[]): string {
  const runs: { first: number; last: number; priority: number }[] = [];
  for (const { dscp, priority } of table.toSorted((a, b) => a.dscp - b.dscp || a.priority - b.priority)) {
    const run = runs.at(-1);
    if (run?.priority === priority && run.last === dscp - 1) run.last = dscp;
    else runs.push({ first: dscp, last: dscp, priority });
  }
  const texts = runs.map(({ first, last, priority }) => `${first}${last > first ? `-${last}` : ""}:${priority}`);
  return texts.join(" ") || "empty";
}
