// `perf`'s text and JSON.
import { printable } from "../../base/text/escape.ts";
import { formatTime } from "../../base/time.ts";
import { formatBitRate, formatPerSecond } from "../../base/units.ts";
import { isSaturated, type PerfReading } from "../../analysis/perf/reading.ts";
import type { PerfGrowth } from "../../analysis/perf/run.ts";
import type { Growth } from "../../analysis/sampling/growth.ts";

/** perfquery's values start here, and scripts split its lines at the dots. */
const VALUE_COLUMN = 33;
const BYTES_PER_WORD = 4;
const ORIGINS = { agent: "", sysfs: " from sysfs", capture: " from the capture" } as const;

function describeGrowth(name: string, { amount, status, rate, reason }: Growth): string {
  if (status === "reset") return "reset meanwhile";
  if (reason !== undefined) return `no rate: ${reason}`;
  if (amount === 0n) return "";
  if (rate === undefined) return status === "exact" ? `+${amount}` : `at least +${amount}`;
  return `+${amount}, ${name.endsWith("Data") ? formatBitRate(rate * BYTES_PER_WORD) : formatPerSecond(rate)}`;
}

export function formatReading(reading: PerfReading, growth?: PerfGrowth): string {
  const { origin, address, node, port, capabilities, time } = reading;
  const owner = node === undefined ? address : `${node} (${address})`;
  const hex = (value: number): string => `0x${value.toString(16).padStart(4, "0")}`;
  const title = `# Port counters${ORIGINS[origin]}: ${printable(owner)} port ${port}` +
    (capabilities ? ` (CapMask: ${hex(capabilities.mask)} CapMask2: ${hex(capabilities.mask2)})` : "") +
    (growth || origin === "capture" ? ` at ${formatTime(time)}` : "");
  const lines = [...reading.counters].map(([name, counter]) => {
    const notes = [
      isSaturated(counter) ? `saturated at ${counter.bits} bits` : "",
      growth?.has(name) ? describeGrowth(name, growth.get(name)!) : "",
    ].filter(Boolean);
    return `${name}:`.padEnd(VALUE_COLUMN, ".") + counter.value + (notes.length > 0 ? `  (${notes.join("; ")})` : "");
  });
  return `${[title, ...lines].join("\n")}\n`;
}

export function readingToJson(reading: PerfReading, growth?: PerfGrowth): object {
  const { origin, address, node, port, capabilities, time } = reading;
  const counters = [...reading.counters];
  const growthOf = ({ amount, status, seconds, rate, reason }: Growth): object => ({
    growth: amount,
    status,
    seconds,
    rate,
    reason,
  });
  return {
    time: formatTime(time),
    origin,
    address,
    node,
    port,
    capability_mask: capabilities?.mask,
    capability_mask2: capabilities?.mask2,
    fields: Object.fromEntries(counters.map(([name, { value }]) => [name, value])),
    bits: Object.fromEntries(counters.map(([name, { bits }]) => [name, bits])),
    saturated: counters.filter(([, counter]) => isSaturated(counter)).map(([name]) => name),
    changes: growth && Object.fromEntries([...growth].map(([name, change]) => [name, growthOf(change)])),
  };
}
