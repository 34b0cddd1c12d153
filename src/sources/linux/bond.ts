import { linkName, namesIn, readTextNow } from "./files.ts";

function membersOf(root: string, bond: string): string[] {
  return readTextNow(`${root}/class/net/${bond}/bonding/slaves`)?.match(/\S+/g) ?? [];
}

/**
 * The bond that one RDMA port spans, given the port's netdev, which is the bond itself or one of its members. Where
 * several members still have RDMA devices of their own, the bond is only in software, and each port has its own link.
 */
export function findBond(root: string, netdev: string): string | undefined {
  const net = `${root}/class/net`;
  const bond = [netdev, linkName(`${net}/${netdev}/master`)]
    .find((name) => name !== undefined && namesIn(`${net}/${name}/bonding`).length > 0);
  if (bond === undefined) return undefined;
  const devices = new Set(membersOf(root, bond).flatMap((member) => namesIn(`${net}/${member}/device/infiniband`)));
  return devices.size > 1 ? undefined : bond;
}

/** The sum of its members' `carrier_down_count`. A bond keeps its own carrier for as long as one member has one. */
export function readBondFlaps(root: string, bond: string): string | undefined {
  const counts = membersOf(root, bond).map((member) => readTextNow(`${root}/class/net/${member}/carrier_down_count`));
  if (counts.length === 0 || !counts.every((text) => /^\d+$/.test(text ?? ""))) return undefined;
  return `${counts.reduce((sum, text) => sum + Number(text), 0)}`;
}
