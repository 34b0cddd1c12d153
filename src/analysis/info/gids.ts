import { textOf } from "../counters/sysfs-values.ts";
import type { SysfsFiles } from "../../sources/source.ts";
import { formatGid, parseIpv6 } from "../../base/text/address.ts";

export interface Gid {
  index: number;
  gid: string;
  /** The IP address that it stands for, on RoCE. */
  address?: string;
  /** `IB`, `RoCE v1` or `RoCE v2`. */
  type?: string;
  netdev?: string;
}

/** The slots in use. An empty one is unreadable or, on older kernels, has no interface ID. */
export function gidsIn(files: SysfsFiles, port: number, linkLayer: string | undefined): Gid[] {
  const folder = `ports/${port}/gids/`;
  return Object.keys(files).filter((path) => path.startsWith(folder)).flatMap((path): Gid[] => {
    const index = Number(path.slice(folder.length)), gid = textOf(files, path) ?? "", bytes = parseIpv6(gid);
    if (!bytes || !Number.isInteger(index) || /^(0000|fe80)(:0000){7}$/.test(gid)) return [];
    const attribute = (name: string): string | undefined => textOf(files, `ports/${port}/gid_attrs/${name}/${index}`);
    // The kernel has one name for the two.
    const type = attribute("types")?.replace("IB/RoCE v1", linkLayer === "Ethernet" ? "RoCE v1" : "IB");
    const address = type?.startsWith("RoCE") ? formatGid(bytes) : undefined;
    return [{ index, gid, address, type, netdev: attribute("ndevs") }];
  }).sort((a, b) => a.index - b.index);
}

/** Whether it stands for an IP address that can be routed, which a link-local one cannot. */
export function isIpGid({ gid, address }: Gid): boolean {
  return address !== undefined && !/^(fe80:|(0000:){5}ffff:a9fe:)/i.test(gid);
}
