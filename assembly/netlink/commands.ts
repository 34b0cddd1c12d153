// A NETLINK_RDMA message's type is its client in the top 6 bits and its operation in the low 10.
import { Client, COMMAND_NAMES, COMMAND_SETS, CONTROL_NAMES, NLDEV_SET } from "../generated/netlink";


@inline export function clientOf(type: u32): u32 {
  return type >> 10;
}


@inline export function operationOf(type: u32): u32 {
  return type & 0x3ff;
}

export function nameAt(names: StaticArray<string>, index: u32): string {
  return index < <u32>names.length ? unchecked(names[index]) : "";
}

/** The name of an nldev command or of one of netlink's own messages, or "". */
export function commandName(type: u32): string {
  if (clientOf(type) == <u32>Client.Nldev) return nameAt(COMMAND_NAMES, operationOf(type));
  return nameAt(CONTROL_NAMES, type);
}

export function setOfCommand(type: u32): u32 {
  return operationOf(type) < <u32>COMMAND_SETS.length ? unchecked(COMMAND_SETS[operationOf(type)]) : NLDEV_SET;
}
