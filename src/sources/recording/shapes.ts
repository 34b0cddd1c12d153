// Checks that the JSON of a note has the types that its reader counts on.
export type Check = (value: unknown) => boolean;

export const isText: Check = (value) => typeof value === "string";
export const isNumber: Check = (value) => typeof value === "number" && Math.abs(value) < 1e15;
export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);
export const optional = (check: Check): Check => (value) => value === undefined || check(value);
export const listOf = (check: Check): Check => (value) => Array.isArray(value) && value.every(check);
export const mapOf = (check: Check): Check => (value) => isObject(value) && Object.values(value).every(check);

/** Members that it does not name may be anything. */
export function shape(checks: Record<string, Check>): Check {
  const members = Object.entries(checks);
  return (value) => isObject(value) && members.every(([key, check]) => check(value[key]));
}
