/** Looks up a key that comes from outside, and so may be `constructor`, `__proto__` or no string at all. */
export function lookUp<Value>(table: Readonly<Record<string, Value>> | undefined, key: unknown): Value | undefined {
  return table && typeof key === "string" && Object.hasOwn(table, key) ? table[key] : undefined;
}
