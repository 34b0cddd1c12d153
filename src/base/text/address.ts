/** The four bytes of a dotted IPv4 address, or undefined. */
export function parseIpv4(text: string): Uint8Array | undefined {
  const parts = /^(\d{1,3})\.(\d{1,3})\.(\d{1,3})\.(\d{1,3})$/.exec(text)?.slice(1).map(Number);
  return parts?.every((part) => part < 256) ? Uint8Array.from(parts) : undefined;
}

/** The sixteen bytes of an IPv6 address or a GID, or undefined. */
export function parseIpv6(text: string): Uint8Array | undefined {
  if (!/^[\da-f:.]+$/i.test(text) || !URL.canParse(`http://[${text}]`)) return undefined;
  // The URL parser leaves plain hexadecimal groups, with at most one gap.
  const [before, after] = new URL(`http://[${text}]`).hostname.slice(1, -1).split("::");
  const groups = (part = ""): number[] => part.split(":").filter(Boolean).map((group) => parseInt(group, 16));
  const view = new DataView(new ArrayBuffer(16));
  groups(before).forEach((group, i) => view.setUint16(2 * i, group));
  groups(after).reverse().forEach((group, i) => view.setUint16(14 - 2 * i, group));
  return new Uint8Array(view.buffer);
}

const IPV4_PREFIX: readonly number[] = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff];

export function isIpv4Gid(gid: Uint8Array): boolean {
  return IPV4_PREFIX.every((byte, i) => gid[i] === byte);
}

/** The sixteen bytes of a GID, or of the IP address that stands for one on RoCE. */
export function parseGid(text: string): Uint8Array | undefined {
  const ipv4 = parseIpv4(text);
  return ipv4 ? Uint8Array.of(...IPV4_PREFIX, ...ipv4) : parseIpv6(text);
}

/** As an IP address, in its shortest form. */
export function formatGid(gid: Uint8Array): string {
  if (isIpv4Gid(gid)) return gid.subarray(12).join(".");
  const groups = Array.from({ length: 8 }, (_, i) => (gid[2 * i] << 8 | gid[2 * i + 1]).toString(16));
  return new URL(`http://[${groups.join(":")}]`).hostname.slice(1, -1);
}
