// Holds each trait against the same one on the other hosts, and names those that differ from most.
import { groupBy } from "../../base/group-by.ts";
import { foldHostNames } from "../../base/text/host-list.ts";
import { portName } from "../../base/text/port-name.ts";
import { describeHosts } from "./hosts.ts";
import type { HostProfile, TraitReading } from "./profile.ts";
import type { HostFinding, HostGroup, SharedTrait } from "./report.ts";
import { deviceNamesOf, type Slots } from "./slots.ts";
import { DEVICES, type Trait } from "./traits.ts";

interface Place {
  /** The device's name on its own host. */
  device?: string;
  port?: number;
}

interface Cell extends Place {
  host: string;
  value: string | undefined;
}

/** One trait at one place, across the hosts. */
interface Column {
  trait: Trait;
  /** Such as `mlx5_0/1`, by the device's usual name. It is empty for the whole host. */
  place: string;
  cells: Cell[];
}

interface Side {
  value: string;
  cells: Cell[];
}

interface Difference extends Cell {
  trait: Trait;
  summary: string;
  severity: "warning" | "note";
}

export interface Differences {
  findings: HostFinding[];
  notChecked: string[];
  groups: HostGroup[];
  shared: SharedTrait[];
}

/** More sides than this are counted, not described. */
const MAX_SIDES_SHOWN = 3;

function columnsOf(slotsByHost: ReadonlyMap<HostProfile, Slots>): Column[] {
  const columns = new Map<string, Column>();
  const add = (host: string, { trait, port, value, among }: TraitReading, slot?: string, device?: string): void => {
    const place = portName({ device: slot, port });
    const key = `${trait.kind}\0${place}\0${among}`;
    if (!columns.has(key)) columns.set(key, { trait, place, cells: [] });
    columns.get(key)!.cells.push({ host, device, port, value });
  };
  for (const [profile, slots] of slotsByHost) {
    for (const reading of profile.traits) add(profile.host, reading);
    add(profile.host, { trait: DEVICES, value: deviceNamesOf(profile).join(", ") || "none" });
    for (const [slot, { name, traits }] of slots) {
      for (const reading of traits) add(profile.host, reading, slot, name);
    }
  }
  return [...columns.values()];
}

/** The largest first. */
function sidesOf({ cells }: Column): Side[] {
  const known = groupBy(cells.filter(({ value }) => value !== undefined), ({ value }) => value!);
  return [...known].map(([value, cells]) => ({ value, cells })).sort((a, b) => b.cells.length - a.cells.length);
}

function describeSide({ value, cells }: Side): string {
  return cells.length === 1 ? `${cells[0].host} has ${value}` : `${cells.length} others have ${value}`;
}

/** Two lists of devices are easier to read as what one lacks and what it has besides. */
function describeDevices(own: Side, usual: Side): string {
  const [ownNames, usualNames] = [own, usual].map(({ value }) => value === "none" ? [] : value.split(", "));
  const lacking = usualNames.filter((name) => !ownNames.includes(name)).join(", ");
  const extra = ownNames.filter((name) => !usualNames.includes(name)).join(", ");
  if (extra === "") return `It lacks ${lacking}; ${describeSide({ ...usual, value: lacking })}.`;
  return `It has ${extra}; ${describeSide({ ...usual, value: lacking || "no such device" })}.`;
}

/** The sides that are not the one largest. Where two are equally large, neither is the norm, and both are odd. */
function differencesIn({ trait }: Column, sides: readonly Side[]): Difference[] {
  const largest = sides.filter(({ cells }) => cells.length === sides[0].cells.length);
  return sides.slice(largest.length === 1 ? 1 : 0).flatMap((side) => {
    const others = largest.slice(0, MAX_SIDES_SHOWN + 1).filter((other) => other !== side).slice(0, MAX_SIDES_SHOWN);
    const summary = trait === DEVICES
      ? describeDevices(side, others[0])
      : `It has ${trait.name} ${side.value}; ${others.map(describeSide).join(", and ")}.`;
    const severity = others.every(({ value }) => trait.isHarmless?.(side.value, value)) ? "note" : "warning";
    return side.cells.map((cell) => ({ ...cell, trait, summary, severity }));
  });
}

/** A host whose cards all differ in the same way gets one finding. */
function findingsOf(differences: readonly Difference[]): HostFinding[] {
  const alike = groupBy(differences, ({ host, summary }) => `${host}\0${summary}`);
  return [...alike.values()].map((same) => {
    const [{ host, trait: { kind, advice }, summary, severity, device, port }] = same;
    const finding = { severity, kind, host };
    if (same.length === 1) return { ...finding, device, port, summary, evidence: [], advice };
    return { ...finding, summary, evidence: [`On ${same.map(portName).join(", ")}`], advice };
  });
}

function sharedTraits(unanimous: readonly { column: Column; value: string }[]): SharedTrait[] {
  const alike = groupBy(unanimous, ({ column, value }) => `${column.trait.kind}\0${value}`);
  return [...alike.values()].map((same) => ({
    trait: same[0].column.trait.name,
    value: same[0].value,
    places: same.map(({ column }) => column.place).filter(Boolean),
  }));
}

function groupsOf(hosts: readonly string[], disputed: readonly Column[]): HostGroup[] {
  const traitsByHost = new Map(hosts.map((host) => [host, new Map<string, string[]>()]));
  for (const { trait, place, cells } of disputed) {
    for (const { host, value } of cells) {
      const traits = traitsByHost.get(host)!;
      const text = `${trait.name} ${value ?? "unknown"}`;
      traits.set(text, [...traits.get(text) ?? [], place]);
    }
  }
  const described = [...traitsByHost].map(([host, traits]) => ({
    host,
    traits: [...traits].map(([text, places]) => places[0] === "" ? text : `${foldHostNames(places)}: ${text}`),
  }));
  const groups = [...groupBy(described, ({ traits }) => traits.join("\0")).values()];
  return groups.map((same) => ({ hosts: same.map(({ host }) => host), traits: same[0].traits }))
    .sort((a, b) => b.hosts.length - a.hosts.length);
}

/** A host that does not show a trait is not thereby like the others. */
function unknownTraits(columns: readonly Column[], hostCount: number): string[] {
  return [...groupBy(columns, ({ trait }) => trait)].flatMap(([{ name }, ofTrait]) => {
    const blind = new Set(
      ofTrait.flatMap(({ cells }) => cells.filter(({ value }) => value === undefined).map(({ host }) => host)),
    );
    if (blind.size === 0) return [];
    return [`${name} on ${describeHosts([...blind], hostCount)}: the driver or the capture does not show it`];
  });
}

export function findDifferences(slotsByHost: ReadonlyMap<HostProfile, Slots>): Differences {
  const hosts = [...slotsByHost.keys()].map(({ host }) => host);
  const columns = columnsOf(slotsByHost);
  const disputed: Column[] = [];
  const differences: Difference[][] = [];
  const unanimous: { column: Column; value: string }[] = [];
  for (const column of columns) {
    const sides = sidesOf(column);
    if (sides.length > 1) {
      disputed.push(column);
      differences.push(differencesIn(column, sides));
    } else if (sides[0]?.cells.length > hosts.length / 2) {
      unanimous.push({ column, value: sides[0].value });
    }
  }
  return {
    findings: findingsOf(differences.flat()),
    notChecked: unknownTraits(columns, hosts.length),
    groups: groupsOf(hosts, disputed),
    shared: sharedTraits(unanimous),
  };
}
