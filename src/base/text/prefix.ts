import { formatGid, isIpv4Gid, parseGid } from "./address.ts";

/** A range of IP addresses. IPv4 is in the form of its GIDs, so its `bits` start at 96. */
export interface Prefix {
  start: Uint8Array;
  bits: number;
}

const IPV4_START_BIT = 96;

function firstBits(gid: Uint8Array, bits: number): Uint8Array {
  return gid.map((byte, i) => byte & 0xff00 >> Math.min(8, Math.max(0, bits - 8 * i)));
}

/** From such as `192.0.2.7/24`. An address alone is a range of one. */
export function parsePrefix(text: string): Prefix | undefined {
  const [, address = "", length] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  const gid = parseGid(address);
  if (!gid) return undefined;
  const bits = length === undefined ? 128 : Number(length) + (address.includes(":") ? 0 : IPV4_START_BIT);
  return bits <= 128 ? { start: firstBits(gid, bits), bits } : undefined;
}

export function formatPrefix({ start, bits }: Prefix): string {
  return `${formatGid(start)}/${isIpv4Gid(start) ? bits - IPV4_START_BIT : bits}`;
}

/** Whether all of `inner`, a prefix or an address, lies in `outer`. No IPv6 prefix holds an IPv4 address. */
export function covers(outer: string, inner: string): boolean {
  const wide = parsePrefix(outer), narrow = parsePrefix(inner);
  if (!wide || !narrow || wide.bits > narrow.bits || isIpv4Gid(wide.start) !== isIpv4Gid(narrow.start)) return false;
  return firstBits(narrow.start, wide.bits).every((byte, i) => byte === wide.start[i]);
}

export function isLinkLocal(prefix: string): boolean {
  return covers("fe80::/10", prefix) || covers("169.254.0.0/16", prefix);
}
