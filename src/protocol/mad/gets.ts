// The Get requests of a sweep, and the means to read their replies. Every position comes from the MAD table.
import { MadReader, MadWriter } from "../core/mad-fields.ts";
import type { BitField } from "../schema/layout.ts";
import { MAD_ENUMS, MAD_HEADER, MAD_LAYOUTS } from "../schema/mad.ts";
import { PERMISSIVE_LID, SMP_ROUTES } from "../schema/subnet.ts";

const { Class, Method } = MAD_ENUMS;
const ROUTE = SMP_ROUTES.SubnDirected;
const VERSION = 1;

/** The kernel puts its own number in the upper half of a transaction ID. */
const LOWER_TID: BitField = { bit: MAD_HEADER.tid.bit + 32, width: 32 };
/** In a directed-route MAD the status's first bit is the direction. */
const STATUS: BitField = { bit: MAD_HEADER.status.bit + 1, width: 15 };

/** The byte at which a directed route's first hop stands. */
export const FIRST_HOP: number = ROUTE.InitialPath.bit / 8 + 1;

/** Where an attribute's field is in the MAD. */
export function attributeField(attribute: string, name: string): BitField {
  const { start, fields } = MAD_LAYOUTS[attribute];
  return { bit: start * 8 + fields[name].bit, width: fields[name].width };
}

export function attributeReader<Name extends string>(attribute: string, names: readonly Name[]): MadReader<Name> {
  const fields = Object.fromEntries(names.map((name) => [name, attributeField(attribute, name)]));
  return new MadReader(fields as Record<Name, BitField>);
}

export type MadHeader = Record<
  "class" | "method" | "status" | "tid" | "attribute" | "modifier" | "hopCount",
  number
>;

const HEADER = new MadReader({
  class: MAD_HEADER.class,
  method: MAD_HEADER.method,
  status: STATUS,
  tid: LOWER_TID,
  attribute: MAD_HEADER.attribute,
  modifier: MAD_HEADER.modifier,
  hopCount: ROUTE.HopCount,
});

export const MAD_HEADER_SIZE = 24;

/** `tid` is the lower half. `hopCount` means something on a directed route only. */
export function readHeader(mad: Uint8Array): MadHeader {
  return HEADER.numbers(mad);
}

const GET_FIELDS: readonly BitField[] = [
  MAD_HEADER.base_version,
  MAD_HEADER.class_version,
  MAD_HEADER.method,
  MAD_HEADER.class,
  MAD_HEADER.attribute,
  LOWER_TID,
];
const DIRECTED_GET = new MadWriter([...GET_FIELDS, MAD_HEADER.modifier, ROUTE.HopCount, ROUTE.DrSLID, ROUTE.DrDLID]);
const PERF_GET = new MadWriter([...GET_FIELDS, attributeField("PortCounters", "PortSelect")]);

/** `route` is the port by which to leave each node. The result is valid until the next MAD is read or written. */
export function directedGet(attribute: number, modifier: number, route: readonly number[], tid: number): Uint8Array {
  const mad = DIRECTED_GET.write([
    VERSION,
    VERSION,
    Method.Get,
    Class.SubnDirected,
    attribute,
    tid,
    modifier,
    route.length,
    PERMISSIVE_LID,
    PERMISSIVE_LID,
  ]);
  for (let hop = 0; hop < route.length; hop++) mad[FIRST_HOP + hop] = route[hop];
  return mad;
}

/** The result is valid until the next MAD is read or written. */
export function perfGet(attribute: number, port: number, tid: number): Uint8Array {
  return PERF_GET.write([VERSION, VERSION, Method.Get, Class.PerfMgt, attribute, tid, port]);
}
