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
