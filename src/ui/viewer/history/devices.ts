import type { DeviceSample } from "../../../analysis/counters/types.ts";
import type { NldevAttributes } from "../../../protocol/generated/nldev.ts";
import { identityOf } from "../../../analysis/info/read.ts";
import { systemRow } from "../../rdma/rows/devices.ts";
import { printable } from "../../../base/text/escape.ts";
import { formatBytes, formatSpeed } from "../../../base/units.ts";
import { isLowerBound } from "../../../analysis/sampling/growth.ts";
import type { Change } from "../../../analysis/counters/tracker.ts";
import type { PortLog } from "../counters/port-log.ts";
import type { DeviceHistory, Facts, PortHistory } from "../model/history.ts";

export function describeSystem(attributes: NldevAttributes | undefined): Facts {
  if (!attributes) return [];
  return systemRow(attributes).map((
    { key, value },
  ) => [key, typeof value === "boolean" ? value ? "on" : "off" : value?.toString()]);
}

function moved({ total }: Change): string | undefined {
  return total.status === "unknown" ? undefined : `${isLowerBound(total) ? "≥ " : ""}${formatBytes(total.amount)}`;
}

function namesOf({ namings }: PortLog): string[] {
  return namings.map(({ name }) => name);
}

function describePort(log: PortLog): PortHistory {
  const { id, port, present, state, physicalState, linkLayer, speed, netdev, traffic } = log.port;
  return {
    id,
    label: printable(log.label),
    device: log.port.device,
    namings: log.namings,
    port,
    state: present ? state : "REMOVED",
    facts: [
      ["Physical", physicalState],
      ["Link", linkLayer],
      ["Speed", speed === undefined ? undefined : formatSpeed(speed)],
      ["Netdev", netdev && printable(netdev)],
      ["Sent", moved(traffic.transmit_bytes)],
      ["Received", moved(traffic.receive_bytes)],
    ],
    states: log.states,
    troubles: log.troubles(),
  };
}

/** `samples` has each name that was ever seen; a device is listed under its last. */
export function describeDevices(samples: ReadonlyMap<string, DeviceSample>, ports: PortLog[]): DeviceHistory[] {
  const portsByDevice = Map.groupBy(ports, ({ port }) => port.device);
  const formerNames = new Set(ports.flatMap(namesOf));
  return [...samples.values()].filter(({ name }) => portsByDevice.has(name) || !formerNames.has(name)).map((device) => {
    const logs = portsByDevice.get(device.name) ?? [], identity = identityOf(device);
    const facts: Facts = [
      ["also named", [...new Set(logs.flatMap(namesOf))].filter((name) => name !== device.name).join(", ")],
      ["driver", identity.driver],
      ["model", identity.model],
      ["protocol", device.netlink?.attributes.dev_protocol],
      ["firmware", identity.firmware],
      ["PCI", identity.pci_address],
      ["NUMA node", identity.numa_node?.toString()],
      ["GUID", identity.node_guid],
    ];
    return {
      name: printable(device.name),
      facts: facts.map(([name, value]) => [name, value && printable(value)]),
      errors: device.errors,
      ports: logs.map(describePort),
    };
  });
}
