/** A seeded generator (mulberry32), so that a failing property test fails again. */
export function seeded(seed) {
  let state = seed >>> 0;
  const u32 = () => {
    state = (state + 0x6d2b79f5) >>> 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return (mixed ^ (mixed >>> 14)) >>> 0;
  };
  const below = (limit) => u32() % limit;
  return {
    u32,
    below,
    chance: (probability) => u32() < probability * 2 ** 32,
    pick: (items) => items[below(items.length)],
    bytes: (length) => Uint8Array.from({ length }, () => below(256)),
    /** Up to `bits` wide, with every magnitude about as likely. */
    bigint: (bits) => BigInt.asUintN(bits, BigInt(u32()) << 32n | BigInt(u32())) >> BigInt(below(bits)),
  };
}
