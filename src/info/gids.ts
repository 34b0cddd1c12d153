import { textOf } from "../counters/sysfs-values.ts";
import type { SysfsFiles } from "../source/source.ts";
import { parseIpv6 } from "../text/address.ts";

export interface Gid {
  index: number;
  gid: string;
  /** The IP address that it stands for, on RoCE. */
  address?: string;
  /** `IB`, `RoCE v1` or `RoCE v2`. */
  type?: string;
  netdev?: string;
}

function addressOf(gid: string, bytes: Uint8Array): string {
  const isIpv4 = bytes.subarray(0, 12).every((byte, i) => byte === (i < 10 ? 0 : 0xff));
  return isIpv4 ? bytes.subarray(12).join(".") : new URL(`http://[${gid}]`).hostname.slice(1, -1);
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
    const address = type?.startsWith("RoCE") ? addressOf(gid, bytes) : undefined;
    return [{ index, gid, address, type, netdev: attribute("ndevs") }];
  }).sort((a, b) => a.index - b.index);
}
