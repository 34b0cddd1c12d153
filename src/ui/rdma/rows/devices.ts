// The rows of `dev`, `link`, `system` and `monitor`.
import type { NldevAttributes } from "../../../protocol/generated/nldev.ts";
import { type Field, field, nameOf, onOffField, type Row } from "../fields.ts";
import { capabilitiesField, DEVICE_CAPABILITIES, PORT_CAPABILITIES } from "./capabilities.ts";
import { type DeviceName, numberedDevice, onLink } from "./common.ts";

/** Where `rdma`'s name is not the kernel's. */
const PHYSICAL_STATES: Readonly<Record<string | number, string>> = {
  0: "NOP",
  PORT_CONFIGURATION_TRAINING: "ARMED",
  LINK_ERROR_RECOVERY: "LINK_ERROR_RECOVER",
  9: "OPA_OFFLINE",
  11: "OPA_TEST",
};

function guidField(key: string, guid: bigint | undefined): Field {
  return field(key, guid?.toString(16).padStart(16, "0").replace(/(.{4})(?=.)/g, "$1:"));
}

export function deviceRow(device: DeviceName, attributes: NldevAttributes, details: boolean = false): Row {
  return [
    ...numberedDevice(device),
    field("node_type", nameOf(attributes.dev_node_type)?.toLowerCase()),
    field("protocol", attributes.dev_protocol),
    field("fw", attributes.fw_version),
    guidField("node_guid", attributes.node_guid),
    guidField("sys_image_guid", attributes.sys_image_guid),
    field("type", nameOf(attributes.dev_type)?.toLowerCase()),
    field("parent", attributes.parent_name),
    ...details
      ? [
        onOffField("adaptive-moderation", attributes.dev_dim),
        capabilitiesField(attributes.cap_flags, DEVICE_CAPABILITIES),
      ]
      : [],
  ];
}

export function linkRow(device: DeviceName, port: number, attributes: NldevAttributes, details: boolean = false): Row {
  return [
    ...onLink(device, port),
    guidField("subnet_prefix", attributes.subnet_prefix),
    field("lid", attributes.lid),
    field("sm_lid", attributes.sm_lid),
    field("lmc", attributes.lmc),
    field("state", nameOf(attributes.port_state)),
    field("physical_state", PHYSICAL_STATES[attributes.port_phys_state ?? ""] ?? nameOf(attributes.port_phys_state)),
    field("netdev", attributes.ndev_name),
    field("netdev_index", attributes.ndev_index, details ? undefined : ""),
    ...details ? [capabilitiesField(attributes.cap_flags, PORT_CAPABILITIES)] : [],
  ];
}

export function systemRow(attributes: NldevAttributes): Row {
  const { sys_netns_mode: mode, sys_privileged_qkey_mode, sys_monitor_mode = 0, sys_copy_on_fork = 0 } = attributes;
  return [
    field("netns", mode === undefined ? undefined : ["exclusive", "shared"][mode] ?? "unknown"),
    onOffField("privileged-qkey", sys_privileged_qkey_mode),
    onOffField("monitor", sys_monitor_mode),
    field("copy-on-fork", sys_copy_on_fork !== 0, `copy-on-fork ${sys_copy_on_fork ? "on" : "off"}`),
  ];
}

export function eventRow(attributes: NldevAttributes): Row {
  const { event_type: type = "UNKNOWN", dev_index, dev_name, port_index, ndev_index, ndev_name } = attributes;
  const label = typeof type === "number" ? `[UNKNOWN 0x${type.toString(16).padStart(2, "0")}]` : `[${type}]`;
  return [
    field("event_type", label, label),
    field("rdma_index", dev_index, `dev ${dev_index}`),
    field("rdma_dev", dev_name, ` ${dev_name}`),
    field("port", port_index, ` port ${port_index}`),
    field("netdev_idx", ndev_index, ` netdev ${ndev_index}`),
    field("netdev_name", ndev_name, ` ${ndev_name}`),
  ];
}
