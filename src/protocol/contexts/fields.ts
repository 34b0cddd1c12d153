// Reads a table's fields out of a dump, with the core's bit-field engine.
import { BitFieldCodec } from "../core/bit-fields.ts";
import type { ContextFieldFormat, ContextFieldTable } from "../schema/contexts/types.ts";
import type { BitOrder } from "../schema/layout.ts";

/** A `number` up to 32 bits, a `bigint` up to 64, and bytes beyond. */
export type ContextValue = number | bigint | Uint8Array;

export interface ContextField {
  name: string;
  value: ContextValue;
  format?: ContextFieldFormat;
  /** The bytes of the whole dump that the field touches. */
  offset: number;
  length: number;
}

const codecs = new WeakMap<ContextFieldTable, BitFieldCodec>();

export function codecOf(table: ContextFieldTable, order: BitOrder): BitFieldCodec {
  let codec = codecs.get(table);
  if (!codec) {
    codec = new BitFieldCodec(Object.values(table).map(([bit, width]) => ({ bit, width })), order);
    codecs.set(table, codec);
  }
  return codec;
}

/** The fewest bytes that hold every field of the table. */
export function sizeOf(table: ContextFieldTable): number {
  return Math.max(0, ...Object.values(table).map(([bit, width]) => Math.ceil((bit + width) / 8)));
}

/** `struct` must hold every field. `start` is its offset in the dump. */
export function readFields(table: ContextFieldTable, order: BitOrder, struct: Uint8Array, start = 0): ContextField[] {
  const values = codecOf(table, order).read(struct);
  return Object.entries(table).map(([name, [bit, width, format]], i) => ({
    name,
    value: width <= 32 ? Number(values[i]) : values[i],
    format,
    offset: start + (bit >> 3),
    length: Math.ceil((bit % 8 + width) / 8),
  }));
}

/** The name of the field's value, if the field has an enum and the enum has the value. */
export function valueName({ value, format }: ContextField): string | undefined {
  return typeof format === "object" ? Object.keys(format).find((name) => format[name] === value) : undefined;
}

export function isZero({ value }: ContextField): boolean {
  return value instanceof Uint8Array ? value.every((byte) => byte === 0) : Number(value) === 0;
}

/** Finds fields by name. Each method gives undefined for a field that the layout lacks. */
export class FieldLookup {
  readonly #fields: Map<string, ContextField>;

  constructor(fields: readonly ContextField[]) {
    this.#fields = new Map(fields.map((field) => [field.name, field]));
  }

  number(name: string): number | undefined {
    const value = this.#fields.get(name)?.value;
    return typeof value === "number" ? value : undefined;
  }

  bigint(name: string): bigint | undefined {
    const value = this.#fields.get(name)?.value;
    return typeof value === "bigint" || typeof value === "number" ? BigInt(value) : undefined;
  }

  /** Undefined also where they are all zero, as an address is before it is set. */
  nonzeroBytes(name: string): Uint8Array | undefined {
    const field = this.#fields.get(name);
    return field?.value instanceof Uint8Array && !isZero(field) ? field.value : undefined;
  }

  valueName(name: string): string | undefined {
    const field = this.#fields.get(name);
    return field && valueName(field);
  }
}
