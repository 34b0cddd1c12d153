// V8 converts between bigints and numbers in its runtime, which takes several times as long as a typed array does.
const scratch = new DataView(new ArrayBuffer(8));

/** The same as `Number(value)`. */
export function toNumber(value: bigint): number {
  if (BigInt.asUintN(64, value) !== value) return Number(value);
  scratch.setBigUint64(0, value, true);
  return scratch.getUint32(4, true) * 2 ** 32 + scratch.getUint32(0, true);
}

/** The same as `BigInt(value)`, for a whole number from 0 to 2^53. */
export function toBigint(value: number): bigint {
  scratch.setUint32(0, value >>> 0, true);
  scratch.setUint32(4, Math.floor(value / 2 ** 32), true);
  return scratch.getBigUint64(0, true);
}
