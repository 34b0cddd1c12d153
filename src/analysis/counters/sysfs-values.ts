// What the files of class/infiniband say.
import { toBigint } from "../../base/bigint.ts";
import { groupBy } from "../../base/group-by.ts";
import { ENUMS } from "../../protocol/schema/nldev.ts";
import type { Reading, SysfsFiles } from "../../sources/source.ts";
import { type Batch, batchOf, counterKey, type CounterName, sharedKeys } from "./batch.ts";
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

export type Link = Pick<PortSample, "state" | "physicalState" | "linkLayer" | "speed" | "netdev">;

export function linkIn(files: SysfsFiles, port: number): Link {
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

/** It fits a double, through which it is converted in half the time. */
const SHORT_NUMBER: RegExp = /^\d{1,15}$/;

/** The value, or why there is none. Undefined for a file that says that there is no such counter. */
function parseCounter(file: SysfsFiles[string]): bigint | string | undefined {
  if (file === "0") return 0n;
  if (typeof file !== "string") return file.error;
  if (SHORT_NUMBER.test(file)) return toBigint(Number(file));
  const text = file.trim();
  if (text.startsWith("N/A")) return undefined;
  const value = /^\d{1,20}$/.test(text) ? BigInt(text) : undefined;
  if (value !== undefined && BigInt.asUintN(64, value) === value) return value;
  return text === "" ? "the file is empty" : `"${text.slice(0, 40)}" is not a counter's value`;
}

/** The netdev's count of flaps, from the `info` part. */
export function carrierCounterIn(info: Reading<SysfsFiles> | undefined, port: number): Batch[] {
  const file = info?.value[`ports/${port}/netdev_carrier_down_count`];
  const parsed = file === undefined ? undefined : parseCounter(file);
  if (parsed === undefined) return [];
  const batch = batchOf([counterKey("netdev", "carrier_down_count")], [undefined], info!.clock);
  if (typeof parsed === "bigint") batch.values = [parsed];
  else batch.errors = new Map([[0, parsed]]);
  return [batch];
}

export interface SysfsCounters {
  /** By port; under null, the whole device's. */
  counters: Map<number | null, Batch>;
  lifespans: Map<number | null, number>;
  /** The folders that could not be listed. */
  unlisted: { port: number | null; group: Group; problem: string }[];
}

interface CounterFile {
  path: string;
  /** Its place among all the files of the reading. */
  index: number;
  port: number | null;
  key: CounterName;
  /** `listing` stands for a folder that could not be listed. */
  role: "counter" | "lifespan" | "listing";
  /** Netlink gives the same counter. */
  isHwCounter: boolean;
}

function counterFileAt(path: string, index: number): CounterFile[] {
  const [, digits, folder, file] = /^(?:ports\/(\d{1,9})\/)?([^/]+)\/([^/]+)$/.exec(path) ?? [];
  const group = folder?.startsWith("cm_") ? "cm" : GROUPS.get(folder);
  if (!group) return [];
  const port = digits === undefined ? null : Number(digits);
  const key = counterKey(group, group === "cm" ? `${folder}/${file}` : file);
  const role = file === "lifespan" ? "lifespan" : file === "*" ? "listing" : "counter";
  return [{ path, index, port, key, role, isHwCounter: folder === "hw_counters" }];
}

/** The counters among a port's files, with the index of each. */
interface Selection {
  keys: readonly CounterName[];
  indexes: number[];
}

function select(files: readonly CounterFile[]): Selection {
  const counters = files.filter(({ role }) => role === "counter");
  return { keys: sharedKeys(counters.map(({ key }) => key)), indexes: counters.map(({ index }) => index) };
}

const filesByPort = memoizeList((paths: readonly string[]) => {
  const sorted = paths.flatMap(counterFileAt).sort((a, b) => a.path < b.path ? -1 : 1);
  return Array.from(groupBy(sorted, ({ port }) => port), ([port, files]) => ({
    port,
    all: select(files),
    withoutHwCounters: select(files.filter(({ isHwCounter }) => !isHwCounter)),
    others: files.filter(({ role }) => role !== "counter"),
  }));
});

function parseBatch(selection: Selection, contents: readonly SysfsFiles[string][], clock: number): Batch {
  const { keys, indexes } = selection;
  const values: (bigint | undefined)[] = new Array(indexes.length);
  let errors: Map<number, string> | undefined;
  for (let i = 0; i < indexes.length; i++) {
    const parsed = parseCounter(contents[indexes[i]]);
    if (typeof parsed === "bigint") values[i] = parsed;
    else if (parsed !== undefined) (errors ??= new Map()).set(i, parsed);
    else return parseBatch(withoutAbsent(selection, contents), contents, clock);
  }
  return { keys, values, errors, clock, maxAge: undefined, readTime: undefined };
}

function withoutAbsent({ keys, indexes }: Selection, contents: readonly SysfsFiles[string][]): Selection {
  const exists = (_: unknown, i: number): boolean => parseCounter(contents[indexes[i]]) !== undefined;
  return { keys: sharedKeys(keys.filter(exists)), indexes: indexes.filter(exists) };
}

/** `fromNetlink` has the ports whose `hw_counters` are known already. Older recordings hold those twice. */
export function countersIn(
  reading: Reading<SysfsFiles> | undefined,
  fromNetlink: readonly (number | null)[] = [],
): SysfsCounters {
  const { value: files = {}, clock = 0, took } = reading ?? {};
  const found: SysfsCounters = { counters: new Map(), lifespans: new Map(), unlisted: [] };
  const contents = Object.values(files);
  for (const { port, all, withoutHwCounters, others } of filesByPort(Object.keys(files))) {
    for (const { path, index, key, role } of others) {
      const parsed = parseCounter(contents[index]);
      if (role === "listing" && parsed !== undefined) {
        found.unlisted.push({ port, group: key.group, problem: `Cannot list ${path.slice(0, -2)}: ${parsed}.` });
      } else if (typeof parsed === "bigint") found.lifespans.set(port, Number(parsed));
    }
    const batch = parseBatch(fromNetlink.includes(port) ? withoutHwCounters : all, contents, clock);
    batch.maxAge = found.lifespans.get(port);
    batch.readTime = took;
    if (batch.keys.length > 0) found.counters.set(port, batch);
  }
  return found;
}
