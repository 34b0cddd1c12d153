// Choosing devices and ports.
import { RdmamonError } from "../../base/errors.ts";
import type { Source } from "../../sources/source.ts";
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
export function deviceFilter(included: readonly string[], excluded: readonly string[] = []): DeviceFilter {
  const includes = matcher(included), excludes = matcher(excluded);
  return (name, index) => (included.length === 0 || includes(name, index)) && !excludes(name, index);
}

/** Also wants a device that it wanted before under another name. */
export function followingRenames(wants: DeviceFilter): DeviceFilter {
  const wanted = new Set<number | undefined>();
  return (name, index) => {
    if (wants(name, index) && index !== undefined) wanted.add(index);
    return wanted.has(index) || wants(name, index);
  };
}

export function parseTarget(text: string): { device: string; port?: number } {
  const [, device, port] = /^([^/]+)(?:\/(\d{1,9})?)?$/.exec(text) ?? [];
  if (device !== undefined) return { device, port: port === undefined ? undefined : Number(port) };
  throw new RdmamonError("invalid", `"${text}" is not a device or a port. Write it like mlx5_0 or mlx5_0/1.`);
}

/** The error for a choice that matched nothing. It lists what there is, without reading any device. */
export async function noSuchDevice(source: Source, asked: string | undefined): Promise<RdmamonError> {
  const names: string[] = [];
  await samplePorts(source, { wants: (name) => names.push(name) < 0 });
  const message = names.length === 0
    ? `There is no device to read${source.ends ? " in the capture at that time. Try another --at" : ""}.`
    : asked === undefined
    ? `Every device is left out: ${names.join(", ")}.`
    : `There is no device "${asked}".${didYouMean(asked, names)} There ${names.length > 1 ? "are" : "is"} ${
      names.join(", ")
    }.`;
  return new RdmamonError("not_found", message);
}
