import { linkName, namesIn, readTextNow } from "./files.ts";

/**
 * The bond that one RDMA port spans, given the port's netdev, which is the bond itself or one of its members. Where
 * several members still have RDMA devices of their own, the bond is only in software, and each port has its own link.
 */
export function findBond(root: string, netdev: string): string | undefined {
  const net = `${root}/class/net`;
  const bond = [netdev, linkName(`${net}/${netdev}/master`)]
    .find((name) => name !== undefined && namesIn(`${net}/${name}/bonding`).length > 0);
  if (bond === undefined) return undefined;
  const members = readTextNow(`${net}/${bond}/bonding/slaves`)?.match(/\S+/g) ?? [];
  const devices = new Set(members.flatMap((member) => namesIn(`${net}/${member}/device/infiniband`)));
  return devices.size > 1 ? undefined : bond;
}
