// What the files of class/infiniband say.
import { groupBy } from "../../base/group-by.ts";
import { ENUMS } from "../../protocol/schema/nldev.ts";
import type { Reading, SysfsFiles } from "../../sources/source.ts";
import { counterKey, type CounterName, type RawCounter } from "./join.ts";
import { memoizeList } from "./memoize-list.ts";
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

const portsOfPaths = memoizeList((
  paths: readonly string[],
): number[] => [...new Set(paths.flatMap((path) => /^ports\/(\d{1,9})\//.exec(path)?.[1] ?? []).map(Number))]);

export function portsIn(files: SysfsFiles): readonly number[] {
  return portsOfPaths(Object.keys(files));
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

/** What most counters read. */
const ZERO: { value: bigint } = { value: 0n };

/** Undefined for a file that says that there is no such counter. */
function parseCounter(file: SysfsFiles[string]): { value?: bigint; error?: string } | undefined {
  if (file === "0") return ZERO;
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
  return parsed ? [{ key: counterKey("netdev", "carrier_down_count"), ...parsed, clock: info!.clock }] : [];
}

export interface SysfsCounters {
  /** By port; under null, the whole device's. */
  counters: Map<number | null, RawCounter[]>;
  lifespans: Map<number | null, number>;
  /** The folders that could not be listed. */
  unlisted: { port: number | null; group: Group; problem: string }[];
}

interface CounterFile {
  path: string;
  port: number | null;
  key: CounterName;
  /** `listing` stands for a folder that could not be listed. */
  role: "counter" | "lifespan" | "listing";
  /** Netlink gives the same counter. */
  isHwCounter: boolean;
}

function counterFileAt(path: string): CounterFile[] {
  const [, digits, folder, file] = /^(?:ports\/(\d{1,9})\/)?([^/]+)\/([^/]+)$/.exec(path) ?? [];
  const group = folder?.startsWith("cm_") ? "cm" : GROUPS.get(folder);
  if (!group) return [];
  const port = digits === undefined ? null : Number(digits);
  const key = counterKey(group, group === "cm" ? `${folder}/${file}` : file);
  const role = file === "lifespan" ? "lifespan" : file === "*" ? "listing" : "counter";
  return [{ path, port, key, role, isHwCounter: folder === "hw_counters" }];
}

const counterFilesByPort = memoizeList((paths: readonly string[]) =>
  groupBy(paths.toSorted().flatMap(counterFileAt), ({ port }) => port)
);

/** `fromNetlink` has the ports whose `hw_counters` are known already. Older recordings hold those twice. */
export function countersIn(
  reading: Reading<SysfsFiles> | undefined,
  fromNetlink: readonly (number | null)[] = [],
): SysfsCounters {
  const { value: files = {}, clock = 0, took: readTime } = reading ?? {};
  const found: SysfsCounters = { counters: new Map(), lifespans: new Map(), unlisted: [] };
  for (const [port, counterFiles] of counterFilesByPort(Object.keys(files))) {
    const counters: RawCounter[] = [];
    const skipsHwCounters = fromNetlink.includes(port);
    for (const { path, key, role, isHwCounter } of counterFiles) {
      if (skipsHwCounters && isHwCounter && role === "counter") continue;
      const parsed = parseCounter(files[path]);
      if (!parsed) continue;
      const { value, error } = parsed;
      if (role === "counter") counters.push({ key, value, error, clock, maxAge: undefined, readTime });
      else if (role === "listing") {
        found.unlisted.push({ port, group: key.group, problem: `Cannot list ${path.slice(0, -2)}: ${error}.` });
      } else if (value !== undefined) found.lifespans.set(port, Number(value));
    }
    if (counters.length > 0) found.counters.set(port, counters);
    const maxAge = found.lifespans.get(port);
    for (const counter of counters) if (counter.key.group === "driver") counter.maxAge = maxAge;
  }
  return found;
}
