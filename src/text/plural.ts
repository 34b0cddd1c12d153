/** `1 packet`, `20,010 packets`. */
export function plural(count: number | bigint, one: string, many: string = `${one}s`): string {
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ",")} ${Number(count) === 1 ? one : many}`;
}
