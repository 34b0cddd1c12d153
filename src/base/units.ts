function scaled(value: number, base: number, prefixes: readonly string[]): [digits: string, prefix: string] {
  let step = 0;
  // 999.5 would round up to four digits.
  for (; Math.abs(value) >= 999.5 && step < prefixes.length - 1; step++) value /= base;
  const size = Math.abs(value);
  if (step === 0 && Number.isInteger(value)) return [String(value), prefixes[0]];
  if (size < 0.01) return [value.toPrecision(1), prefixes[step]];
  return [value.toFixed(size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2), prefixes[step]];
}

const DECIMAL: readonly string[] = ["", "k", "M", "G", "T", "P", "E"];

/** `512 B`, `4.01 KiB`, `838 TiB`. */
export function formatBytes(bytes: number | bigint): string {
  return `${scaled(Number(bytes), 1024, ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]).join(" ")}B`;
}

/** Bytes a second in bits, as links are rated: `12.3 Gb/s`. */
export function formatBitRate(bytesPerSecond: number): string {
  return `${scaled(bytesPerSecond * 8, 1000, DECIMAL).join(" ")}b/s`;
}

/** A link's speed, without idle decimals: `2.5 Gb/s`, `400 Gb/s`. */
export function formatSpeed(bytesPerSecond: number): string {
  return `${bytesPerSecond * 8 / 1e9} Gb/s`;
}

/** Every digit: `20,010`. `Intl.NumberFormat` would add about 15 ms to the start of each command. */
export function formatCount(count: number | bigint): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** `0.50/s`, `12/s`, `1.20M/s`. */
export function formatPerSecond(rate: number): string {
  return `${scaled(rate, 1000, DECIMAL).join("")}/s`;
}

/** A fraction as `12.3%`. Something is never shown as nothing. */
export function formatPercent(fraction: number): string {
  return fraction > 0 && fraction < 0.0005 ? "<0.1%" : `${(fraction * 100).toFixed(1)}%`;
}
