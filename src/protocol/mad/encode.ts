import { packMad } from "../core/mad.ts";
import { RdmamonError } from "../../base/errors.ts";
import { lookUp } from "../../base/look-up.ts";
import type { MadFields } from "../generated/mad.ts";
import { EncodeFault } from "../schema/abi.ts";
import {
  attributeNumber,
  type Fields,
  type FieldSpec,
  MAD_ENUMS,
  MAD_HEADER,
  MAD_LAYOUTS,
  MAD_SIZE,
  ROUTE_LAYOUTS,
} from "../schema/mad.ts";
import type { MadClassName } from "../schema/mad.ts";
import { PERMISSIVE_LID } from "../schema/subnet.ts";
import { parseIpv4, parseIpv6 } from "../../base/text/address.ts";
import { didYouMean } from "../../base/text/suggest.ts";

/** What `encodeMad` takes. A decoded `MadMessage` is one. What is left out is zero, but for the versions. */
export interface MadInit {
  class: MadClassName | number;
  method: keyof typeof MAD_ENUMS.Method | number;
  /** A name, such as `PortCounters` or `REQ`, or a number. */
  attribute: string | number;
  status?: keyof typeof MAD_ENUMS.Status | number;
  tid?: bigint | number | string;
  modifier?: number;
  class_specific?: number;
  /** Default: 1. */
  base_version?: number;
  /** Default: 2 for `CM` and `SubnAdm`, else 1. */
  class_version?: number;
  fields?: MadFields;
  /** For a `Set` of counters: those to clear, in place of `CounterSelect` and `CounterSelect2`. */
  resets?: readonly (keyof MadFields)[];
  /** The bytes after the header, in place of `fields`. */
  payload?: Uint8Array;
}

const HEADER_SIZE = 24;
const MTU_CODES: Readonly<Record<number, number>> = { 256: 1, 512: 2, 1024: 3, 2048: 4, 4096: 5 };

function invalid(message: string): RdmamonError {
  return new RdmamonError("invalid", message);
}

function numberIn(names: Readonly<Record<string, number>>, what: string, value: unknown): unknown {
  if (typeof value !== "string") return value;
  const number = lookUp(names, value);
  if (number !== undefined) return number;
  throw invalid(`There is no ${what} "${value}".${didYouMean(value, Object.keys(names))}`);
}

function integerBytes(name: string, value: unknown): Uint8Array {
  const isWhole = typeof value === "bigint" || Number.isSafeInteger(value) ||
    (typeof value === "string" && /^0x[\da-f]+$/i.test(value));
  const integer = isWhole ? BigInt(value as bigint) : -1n;
  if (BigInt.asUintN(64, integer) !== integer) {
    throw invalid(`${name} must be a whole number from 0 to 2^64 - 1, as a bigint past 2^53, not ${String(value)}.`);
  }
  const view = new DataView(new ArrayBuffer(8));
  view.setBigUint64(0, integer);
  return new Uint8Array(view.buffer);
}

function addressBytes(name: string, { type }: FieldSpec, value: unknown): Uint8Array {
  const ipv4 = type === "ip" ? parseIpv4(String(value)) : undefined;
  const bytes = ipv4 ? Uint8Array.of(...new Uint8Array(12), ...ipv4) : parseIpv6(String(value));
  if (!bytes) throw invalid(`${name} must be ${type === "ip" ? "an IP address" : "a GID"}, not "${String(value)}".`);
  return bytes;
}

function textBytes(name: string, value: unknown): Uint8Array {
  if (typeof value === "string") return new TextEncoder().encode(value);
  throw invalid(`${name} must be a string.`);
}

function pathBytes(name: string, value: unknown): Uint8Array {
  const ports = typeof value === "string" && /^\d+(,\d+)*$/.test(value) ? value.split(",").map(Number) : [];
  if (ports.length > 0 && ports.every((port) => port <= 0xff)) return Uint8Array.from(ports);
  throw invalid(`${name} must be port numbers after a 0, such as "0,1,7", not "${String(value)}".`);
}

function wordBytes(name: string, value: unknown): Uint8Array {
  const isWord = (word: number): boolean => Number.isInteger(word) && word >= 0 && word <= 0xffff;
  if (!Array.isArray(value) || !value.every(isWord)) throw invalid(`${name} must be an array of 16-bit numbers.`);
  return Uint8Array.from(value.flatMap((word) => [word >> 8, word & 0xff]));
}

function valueBytes(name: string, spec: FieldSpec, value: unknown): Uint8Array {
  if (spec.type === "text") return textBytes(name, value);
  if (spec.type === "path") return pathBytes(name, value);
  if (spec.type === "words") return wordBytes(name, value);
  if (spec.type === "gid" || spec.type === "ip") return addressBytes(name, spec, value);
  if (spec.type === "mtu") return integerBytes(name, MTU_CODES[value as number] ?? value);
  if (spec.type !== "bytes") return integerBytes(name, spec.enum ? numberIn(MAD_ENUMS[spec.enum], name, value) : value);
  if (value instanceof Uint8Array) return value;
  throw invalid(`${name} must be a Uint8Array.`);
}

function specOf(specs: Fields, name: string): FieldSpec {
  const spec = lookUp(specs, name);
  if (spec) return spec;
  const hint = didYouMean(name, Object.keys(specs)) || " For an attribute without known fields, give `payload`.";
  throw invalid(`This attribute has no field "${name}".${hint}`);
}

function selectMasks(specs: Fields, resets: readonly string[]): MadFields {
  let mask = 0;
  for (const name of resets) {
    const { select } = specOf(specs, name);
    if (select === undefined) throw invalid(`${name} is not a counter, so it cannot be reset.`);
    mask |= 1 << select;
  }
  return mask === 0 ? {} : { CounterSelect: mask & 0xffff, CounterSelect2: mask >>> 16 || undefined };
}

function headerOf(mad: MadInit): Record<string, unknown> {
  const madClass = numberIn(MAD_ENUMS.Class, "class", mad.class);
  const className = (Object.keys(MAD_ENUMS.Class) as MadClassName[]).find((name) => MAD_ENUMS.Class[name] === madClass);
  const attribute = typeof mad.attribute === "string" ? attributeNumber(className, mad.attribute) : mad.attribute;
  if (attribute === undefined) throw invalid(`Class ${mad.class} has no attribute "${mad.attribute}".`);
  return {
    base_version: mad.base_version ?? 1,
    class: madClass,
    class_version: mad.class_version ?? (className === "CM" || className === "SubnAdm" ? 2 : 1),
    method: numberIn(MAD_ENUMS.Method, "method", mad.method),
    status: numberIn(MAD_ENUMS.Status, "status", mad.status ?? 0),
    class_specific: mad.class_specific ?? 0,
    tid: mad.tid ?? 0,
    attribute,
    modifier: mad.modifier ?? 0,
  };
}

function fieldsOf(header: Record<string, unknown>): Fields {
  const madClass = header.class === MAD_ENUMS.Class.SubnDirected ? MAD_ENUMS.Class.Subn : header.class;
  const found = Object.entries(MAD_LAYOUTS).find(([name, layout]) =>
    MAD_ENUMS.Class[layout.class] === madClass && attributeNumber(layout.class, name) === header.attribute
  );
  return found?.[1].fields ?? {};
}

function routeFieldsOf(header: Record<string, unknown>): Fields {
  return Object.values(ROUTE_LAYOUTS).find((layout) => MAD_ENUMS.Class[layout.class] === header.class)?.fields ?? {};
}

/** What a directed route needs beside its path. */
function routeDefaults({ InitialPath }: MadFields = {}): MadFields {
  if (typeof InitialPath !== "string") return {};
  return { HopCount: InitialPath.split(",").length - 1, DrSLID: PERMISSIVE_LID, DrDLID: PERMISSIVE_LID };
}

/**
 * Encodes one MAD of 256 bytes. A value that does not fit its field throws an `RdmamonError`; nothing is clamped.
 *
 * @example
 * ```ts
 * const request = encodeMad({ class: "PerfMgt", method: "Get", attribute: "PortCounters", fields: { PortSelect: 1 } });
 * ```
 */
export function encodeMad(mad: MadInit): Uint8Array {
  if (typeof mad !== "object" || mad === null) throw new RdmamonError("invalid", "A MAD to encode must be an object.");
  const header = headerOf(mad);
  const route = routeFieldsOf(header);
  const specs = { ...route, ...fieldsOf(header) };
  const body = Object.entries({ ...selectMasks(specs, mad.resets ?? []), ...routeDefaults(mad.fields), ...mad.fields });
  const fields = [
    ...Object.entries(header).map(([name, value]) => ({ name, value, spec: MAD_HEADER[name] })),
    ...body.filter(([, value]) => value !== undefined).map(([name, value]) => ({
      name,
      value,
      spec: specOf(specs, name),
    })),
  ];
  const packed = packMad(fields.map(({ name, spec, value }) => [name, valueBytes(name, spec, value)]));
  if (!(packed instanceof Uint8Array)) {
    const { name, spec, value } = fields[packed.field];
    throw invalid(
      packed.fault === EncodeFault.TooLong
        ? `${name} holds at most ${spec.width / 8} bytes.`
        : `${name} has ${spec.width} bits, too few for ${value}.`,
    );
  }
  if (!mad.payload) return packed;
  if (mad.payload.length > MAD_SIZE - HEADER_SIZE) throw invalid("A MAD's payload holds at most 232 bytes.");
  // A decoded subnet management packet has its route's fields even where its attribute has only a payload.
  if (body.some(([name]) => !Object.hasOwn(route, name))) {
    throw invalid("Give a MAD either `fields` or `payload`, not both.");
  }
  packed.set(mad.payload, HEADER_SIZE);
  return packed;
}
