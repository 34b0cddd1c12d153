// Arithmetic on packet sequence numbers, which have 24 bits and wrap.

/** How far `psn` lies beyond `other`. It is negative if `psn` comes first. */
export function psnDistance(psn: number, other: number): number {
  return (psn - other) << 8 >> 8;
}

export function psnAdd(psn: number, count: number): number {
  return (psn + count) & 0xffffff;
}

/** The packets that a message needs. An empty one needs one. */
export function packetsFor(length: number, mtu: number): number {
  return Math.max(1, Math.ceil(length / mtu));
}
