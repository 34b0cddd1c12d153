// From the names on a command line to devices and ports.
import { hasCode, RdmamonError } from "../../base/errors.ts";
import type { Device } from "../../sources/source.ts";
import { plural } from "../../base/text/plural.ts";
import { didYouMean } from "../../base/text/suggest.ts";
import type { Session } from "./plan.ts";
import type { Words } from "./words.ts";

/** `DEV`, `DEV/PORT`, or `DEV/-` for what has no port. */
export interface LinkName {
  device: string;
  port?: number | null;
}

const MAX_LISTED_NAMES = 8;
const MAX_LISTED_FAILURES = 4;

export function readLink(words: Words): LinkName {
  const text = words.value("a link such as mlx5_0/1");
  const [, device, port] = /^([^/]+)(?:\/(\d*|-))?$/.exec(text) ?? [];
  if (device === undefined) throw words.error(`"${text}" is not a link. Write it like mlx5_0/1, mlx5_0/- or mlx5_0.`);
  return { device, port: port === "-" ? null : port ? Number(port) : undefined };
}

/** `link DEV/PORT`, for a change that is about exactly one port. */
export function readOnePort(words: Words): { device: string; port: number } {
  words.keyword("link");
  const { device, port } = readLink(words);
  if (typeof port !== "number") throw words.error(`This needs a port as well as the device, such as ${device}/1.`);
  return { device, port };
}

/** `[link [LINK]]` */
export function readOptionalLink(words: Words): LinkName | undefined {
  return words.optionalKeyword("link") && words.left ? readLink(words) : undefined;
}

/** In a capture, a renamed device is also found by its earlier and later names. */
async function findByOtherName({ source }: Session, name: string, devices: Device[]): Promise<Device | undefined> {
  const namedDevices = (await source.deviceNames?.([name]) ?? []).filter(({ names }) => names.includes(name));
  return devices.find((device) =>
    namedDevices.some(({ index, names }) => index === device.index && names.includes(device.name))
  );
}

/** `otherWords` are the keywords that are valid in the name's place. A misspelled name may be one of them. */
export async function findDevice(session: Session, name: string, otherWords: readonly string[] = []): Promise<Device> {
  const devices = await session.source.devices();
  for (const device of devices) session.namesSeen.set(device.name, device.index);
  const found = devices.find(({ index }) => index === session.namesSeen.get(name)) ??
    await findByOtherName(session, name, devices);
  if (found) return found;
  const names = devices.map((device) => device.name);
  const listed = names.slice(0, MAX_LISTED_NAMES).join(", ") + (names.length > MAX_LISTED_NAMES ? "…" : "");
  const hint = didYouMean(name, [...otherWords, ...names]) ||
    (names.length ? ` The devices are: ${listed}.` : " There are none at all.");
  throw new RdmamonError("not_found", `There is no RDMA device "${name}".${hint}`);
}

export async function findLink(session: Session, { device: name, port }: LinkName): Promise<Device> {
  const device = await findDevice(session, name);
  if (typeof port !== "number" || device.ports.includes(port)) return device;
  throw new RdmamonError("not_found", `${name} has no port ${port}. Its ports are: ${device.ports.join(", ")}.`);
}

/** Tries every item, so that one odd device never hides the others, and then throws for those that failed. */
async function tryEach<Item>(
  items: readonly Item[],
  mayVanish: boolean,
  visit: (item: Item) => Promise<unknown>,
): Promise<void> {
  const failures: RdmamonError[] = [];
  for (const item of items) {
    try {
      await visit(item);
    } catch (error) {
      if (!hasCode(error, "kernel", "timeout", "not_recorded", "not_found")) throw error;
      if (!(mayVanish && error.code === "not_found")) failures.push(error);
    }
  }
  if (failures.length === 0) return;
  const lines = [...new Set(failures.map(({ message }) => message))];
  const unlisted = lines.splice(MAX_LISTED_FAILURES).length;
  if (unlisted) lines.push(`There were ${plural(unlisted, "more failure")}.`);
  throw new RdmamonError(failures[0].code, lines.join("\n"), { errno: failures[0].errno });
}

async function devicesOf(session: Session, link: LinkName | undefined): Promise<Device[]> {
  return link ? [await findLink(session, link)] : await session.source.devices();
}

/** The device that was named, or else all of them. */
export async function eachDevice(
  session: Session,
  link: LinkName | undefined,
  visit: (device: Device) => unknown,
): Promise<void> {
  await tryEach(await devicesOf(session, link), !link, async (device) => await visit(device));
}

export async function eachPort(
  session: Session,
  link: LinkName | undefined,
  visit: (device: Device, port: number) => Promise<unknown>,
): Promise<void> {
  const ports = (await devicesOf(session, link)).flatMap((device) =>
    device.ports.filter((port) => link?.port === undefined || port === link.port).map((port) => ({ device, port }))
  );
  await tryEach(ports, !link, async ({ device, port }) => {
    try {
      await visit(device, port);
    } catch (error) {
      // `rdma` skips port 0 of a switch, so a capture of `rdma` has no reply for that port.
      if (port !== 0 || link?.port === 0 || !hasCode(error, "not_recorded")) throw error;
    }
  });
}
