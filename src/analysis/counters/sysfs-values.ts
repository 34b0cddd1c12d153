// What the files of class/infiniband say.
import { memoize } from "../../base/memoize.ts";
import { ENUMS } from "../../protocol/schema/nldev.ts";
import type { Reading, SysfsFiles } from "../../sources/source.ts";
import type { RawCounter } from "./join.ts";
import type { Group, PortSample } from "./types.ts";

const GROUPS: ReadonlyMap<string, Group> = new Map([
  ["counters", "pma"],
  ["counters_ext", "pma_ext"],
  ["hw_counters", "driver"],
  ["diag_counters", "driver"],
]);

/** A file's text, or undefined if it is absent, empty or unreadable. */
export function textOf(files: SysfsFiles, path: string): string | undefined {
  const file = files[path];
  return typeof file === "string" && file.trim() || undefined;
}

export function portsIn(files: SysfsFiles): number[] {
  return Object.keys(files).flatMap((path) => /^ports\/(\d{1,9})\//.exec(path)?.[1] ?? []).map(Number);
}

/** The number in `4: ACTIVE`. */
function stateNumber(text: string | undefined): number | undefined {
  const digits = /^(\d+):/.exec(text ?? "")?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** Bytes a second, from `2.5 Gb/sec (1X SDR)`. A rate of zero is unknown. */
function parseRate(text: string | undefined): number | undefined {
  return Number(/^(\d{1,9}(?:\.\d+)?) Gb\/sec/i.exec(text ?? "")?.[1]) * 125e6 || undefined;
}

/** Bytes a second, from a netdev's megabits. One that does not know says -1, or all ones on old kernels. */
function parseBondSpeed(text: string | undefined): number | undefined {
  return /^[1-9]\d{0,7}$/.test(text ?? "") ? Number(text) * 125e3 : undefined;
}

export function linkIn(files: SysfsFiles, port: number): Partial<PortSample> {
  const text = (name: string): string | undefined => textOf(files, `ports/${port}/${name}`);
  const named = (names: Readonly<Record<string, number>>, file: string): string | undefined => {
    const number = stateNumber(text(file));
    return number === undefined
      ? undefined
      : Object.keys(names).find((name) => names[name] === number) ?? String(number);
  };
  return {
    state: named(ENUMS.PortState, "state"),
    physicalState: named(ENUMS.PhysicalState, "phys_state"),
    linkLayer: text("link_layer"),
    speed: (text("link_layer") === "Ethernet" ? parseBondSpeed(text("bond_speed")) : undefined) ??
      parseRate(text("rate")),
    netdev: text("netdev"),
  };
}

/** Undefined for a file that says that there is no such counter. */
function parseCounter(file: SysfsFiles[string]): { value?: bigint; error?: string } | undefined {
  if (typeof file !== "string") return { error: file.error };
  const text = file.trim();
  if (text.startsWith("N/A")) return undefined;
  const value = /^\d{1,20}$/.test(text) ? BigInt(text) : undefined;
  if (value !== undefined && BigInt.asUintN(64, value) === value) return { value };
  return { error: text === "" ? "the file is empty" : `"${text.slice(0, 40)}" is not a counter's value` };
}

/** The netdev's count of flaps, from the `info` part. */
export function carrierCounterIn(info: Reading<SysfsFiles> | undefined, port: number): RawCounter[] {
  const file = info?.value[`ports/${port}/netdev_carrier_down_count`];
  const parsed = file === undefined ? undefined : parseCounter(file);
  return parsed ? [{ group: "netdev", name: "carrier_down_count", ...parsed, clock: info!.clock }] : [];
}

export interface SysfsCounters {
  /** By port; under null, the whole device's. */
  counters: Map<number | null, RawCounter[]>;
  lifespans: Map<number | null, number>;
  /** The folders that could not be listed. */
  unlisted: { port: number | null; group: Group; problem: string }[];
}

const counterAt = memoize(
  (path: string): { port: number | null; group: Group; name: string; isLifespan: boolean } | null => {
    const [, digits, folder, file] = /^(?:ports\/(\d{1,9})\/)?([^/]+)\/([^/]+)$/.exec(path) ?? [];
    const group = folder?.startsWith("cm_") ? "cm" : GROUPS.get(folder);
    if (!group) return null;
    const port = digits === undefined ? null : Number(digits);
    return { port, group, name: group === "cm" ? `${folder}/${file}` : file, isLifespan: file === "lifespan" };
  },
);

export function countersIn(reading: Reading<SysfsFiles> | undefined): SysfsCounters {
  const { value: files = {}, clock = 0, took: readTime } = reading ?? {};
  const found: SysfsCounters = { counters: new Map(), lifespans: new Map(), unlisted: [] };
  for (const path of Object.keys(files).sort()) {
    const counter = counterAt(path);
    const parsed = counter && parseCounter(files[path]);
    if (!counter || !parsed) continue;
    const { port, group, name } = counter;
    if (path.endsWith("/*")) {
      found.unlisted.push({ port, group, problem: `Cannot list ${path.slice(0, -2)}: ${parsed.error}.` });
      continue;
    }
    if (counter.isLifespan) {
      if (parsed.value !== undefined) found.lifespans.set(port, Number(parsed.value));
      continue;
    }
    if (!found.counters.has(port)) found.counters.set(port, []);
    found.counters.get(port)!.push({ group, name, value: parsed.value, error: parsed.error, clock, readTime });
  }
  for (const [port, counters] of found.counters) {
    for (const counter of counters) if (counter.group === "driver") counter.maxAge = found.lifespans.get(port);
  }
  return found;
}
