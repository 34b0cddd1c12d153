// Choosing devices and ports.
import { RdmamonError } from "../../base/errors.ts";
import type { DeviceNames, Source } from "../../sources/source.ts";
import { didYouMean } from "../../base/text/suggest.ts";
import { samplePorts } from "./sample.ts";

export type DeviceFilter = (name: string, index: number | undefined) => boolean;

function matcher(patterns: readonly string[]): DeviceFilter {
  const literal = (text: string): string => text.replace(/[^\w]/g, "\\$&");
  const names = new RegExp(
    `^(${patterns.map((pattern) => pattern.split(/\*+/).map(literal).join(".*")).join("|")})$`,
    "s",
  );
  return (name, index) => names.test(name) || (index !== undefined && patterns.includes(String(index)));
}

/** Each pattern is an index, or a name in which `*` stands for anything. Without `included`, all but `excluded`. */
export function deviceFilter(
  included: readonly string[],
  excluded: readonly string[] = [],
  known: readonly DeviceNames[] = [],
): DeviceFilter {
  const includes = matcher(included);
  const excludes = matcher(excluded);
  return (name, index) => {
    const entries = known.filter((entry) => entry.index === index && entry.names.includes(name));
    const names = [name, ...entries.flatMap((entry) => entry.names)];
    const isIncluded = included.length === 0 || names.some((each) => includes(each, index));
    return isIncluded && !names.some((each) => excludes(each, index));
  };
}

/** Also wants a device that it wanted before under another name. */
function followingRenames(wants: DeviceFilter): DeviceFilter {
  const wanted = new Set<number | undefined>();
  return (name, index) => {
    if (wanted.has(index)) return true;
    if (!wants(name, index)) return false;
    if (index !== undefined) wanted.add(index);
    return true;
  };
}

export interface DeviceSelection {
  wants: DeviceFilter;
  /** Those of the included patterns that no device has matched so far, in a capture at any time. */
  unmatched(): string[];
}

/** Any name that a device ever had selects its whole life. Call it before the source first advances. */
export async function selectDevices(
  source: Source,
  included: readonly string[],
  excluded: readonly string[] = [],
): Promise<DeviceSelection> {
  const patterns = [...included, ...excluded];
  if (patterns.length === 0) return { wants: () => true, unmatched: () => [] };
  const known = await source.deviceNames?.(patterns) ?? [];
  const filter = followingRenames(deviceFilter(included, excluded, known));
  const unmatched = new Map(included.map((pattern) => [pattern, matcher([pattern])]));
  const wants: DeviceFilter = (name, index) => {
    for (const [pattern, matches] of unmatched) {
      if (matches(name, index)) unmatched.delete(pattern);
    }
    return filter(name, index);
  };
  for (const { index, names } of known) {
    for (const name of names) wants(name, index);
  }
  return { wants, unmatched: () => [...unmatched.keys()] };
}

/** The same, but a plain name that matches no device is taken for a slip, and refused. */
export async function requireDevices(
  source: Source,
  included: readonly string[],
  excluded: readonly string[],
): Promise<DeviceFilter> {
  const { wants, unmatched } = await selectDevices(source, included, excluded);
  const slip = (): string | undefined => unmatched().find((pattern) => !pattern.includes("*"));
  if (slip() !== undefined) {
    for (const { name, index } of await listDeviceNames(source)) wants(name, index);
  }
  if (slip() !== undefined) throw await noSuchDevice(source, slip());
  return wants;
}

/** The devices that are there now. None of them is read. */
async function listDeviceNames(source: Source): Promise<{ name: string; index: number | undefined }[]> {
  const devices: { name: string; index: number | undefined }[] = [];
  const noteAndSkip: DeviceFilter = (name, index) => {
    devices.push({ name, index });
    return false;
  };
  await samplePorts(source, { wants: noteAndSkip });
  return devices;
}

export function parseTarget(text: string): { device: string; port?: number } {
  const [, device, port] = /^([^/]+)(?:\/(\d{1,9})?)?$/.exec(text) ?? [];
  if (device !== undefined) return { device, port: port === undefined ? undefined : Number(port) };
  throw new RdmamonError("invalid", `"${text}" is not a device or a port. Write it like mlx5_0 or mlx5_0/1.`);
}

/** The error for a choice that matched nothing. It lists what there is, without reading any device. */
export async function noSuchDevice(source: Source, asked: string | undefined): Promise<RdmamonError> {
  const names = (await listDeviceNames(source)).map(({ name }) => name);
  if (names.length === 0) {
    const where = source.ends ? " in the capture at that time. Try another --at" : "";
    return new RdmamonError("not_found", `There is no device to read${where}.`);
  }
  if (asked === undefined) return new RdmamonError("not_found", `Every device is left out: ${names.join(", ")}.`);
  const others = `There ${names.length > 1 ? "are" : "is"} ${names.join(", ")}.`;
  return new RdmamonError("not_found", `There is no device "${asked}".${didYouMean(asked, names)} ${others}`);
}
