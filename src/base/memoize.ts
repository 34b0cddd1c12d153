/** Keys come from outside, so there must be a limit. This many holds every counter's name and path on 128 ports. */
const MAX_KEYS: number = 16_384;

/** For work that every sample repeats on the same keys. */
export function memoize<Key extends string | number, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    let value = known.get(key);
    if (value !== undefined) return value;
    if (known.size >= MAX_KEYS) known.clear();
    value = compute(key);
    known.set(key, value);
    return value;
  };
}
