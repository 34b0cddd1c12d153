import { formatCount } from "../units.ts";

/** `1 packet`, `20,010 packets`. */
export function plural(count: number | bigint, one: string, many: string = `${one}s`): string {
  return `${formatCount(count)} ${Number(count) === 1 ? one : many}`;
}
