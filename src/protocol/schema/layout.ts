/**
 * Fixed layouts: structures whose fields are at known bits, such as MADs, transport headers and drivers' contexts.
 * One engine in the core (assembly/layout) reads and writes them all. A table is either compiled into the core, by
 * listing it in compiled-layouts.ts, or handed to it at run time, through core/bit-fields.ts.
 */

/**
 * `big`: bit 0 is the most significant bit of byte 0, as on the wire.
 * `little`: bit 0 is the least significant bit of byte 0, as in an array of little-endian words.
 */
export type BitOrder = "big" | "little";

/** Where a field is. One of more than 64 bits is a run of whole bytes. */
export interface BitField {
  /** Bits from the start of the layout. */
  bit: number;
  width: number;
}

/**
 * `hex` is a number that text shows in hexadecimal, and `id` a string of 16 hexadecimal digits. A `counter` stops at all
 * ones. An `mtu` is given in bytes. An `ip` holds IPv4 in its last four bytes. `bytes` lose their trailing zeros.
 * Only subnet management has the last three: `text` up to a zero byte, a directed `path`, and a list of 16-bit `words`.
 */
export const FIELD_TYPES = [
  "number",
  "hex",
  "id",
  "counter",
  "mtu",
  "gid",
  "ip",
  "bytes",
  "text",
  "path",
  "words",
] as const;

/** When a field is shown. `nonzero`: unless it is zero. `detail`: not on a message's single line. */
export const COMMON_CONDITIONS = ["always", "nonzero", "detail"] as const;

/** A field of a compiled table, which the core can also name and print. */
export interface LayoutField<EnumName extends string = string, OwnCondition extends string = never> extends BitField {
  type?: (typeof FIELD_TYPES)[number];
  enum?: EnumName;
  when?: (typeof COMMON_CONDITIONS)[number] | OwnCondition;
  /** For a counter: its bit in the mask that selects counters. */
  select?: number;
}

export interface FixedLayout {
  /** The byte from which the fields' bits are counted. Default: 0. */
  start?: number;
  fields: Readonly<Record<string, LayoutField<string, string>>>;
}

export interface LayoutTable {
  order: BitOrder;
  layouts: Readonly<Record<string, FixedLayout>>;
  /** Values by name. All compiled tables share one space of enum names. */
  enums?: Readonly<Record<string, Readonly<Record<string, number>>>>;
  /** Values of `when` beyond the common ones. The protocol's own code decides them. */
  conditions?: readonly string[];
}

/** How the core finds a field: it loads eight bytes at `offset`, shifts them right, and keeps `width` bits. */
export interface FieldPlace {
  offset: number;
  /** The offset after the last byte that the field touches. */
  end: number;
  shift: number;
}

const MAX_LAYOUT_BYTES = 0xffff;

/** Throws for a field that the core cannot read. */
export function placeField({ bit, width }: BitField, order: BitOrder): FieldPlace {
  const end = Math.ceil((bit + width) / 8);
  const isWithinLimits = bit >= 0 && width > 0 && width <= 0xffff && end <= MAX_LAYOUT_BYTES;
  if (!Number.isInteger(bit) || !Number.isInteger(width) || !isWithinLimits) {
    throw new RangeError(`No layout can have a field of ${width} bits at bit ${bit}.`);
  }
  const leadingBits = bit % 8;
  if (leadingBits + width <= 64) {
    return { offset: bit >> 3, end, shift: order === "big" ? 64 - leadingBits - width : leadingBits };
  }
  if (leadingBits !== 0 || width % 8 !== 0) {
    throw new RangeError(`The field of ${width} bits at bit ${bit} touches over 8 bytes, so it must be whole bytes.`);
  }
  return { offset: bit >> 3, end, shift: 0 };
}

/** What a compiled table adds to a field's place. Each is an index into a generated list. */
export interface FieldIndices {
  name: number;
  /** -1 for none. */
  enum: number;
  type: number;
  condition: number;
  select: number;
}

const NO_INDICES: FieldIndices = { name: 0, enum: -1, type: 0, condition: 0, select: 0 };

/** A field's descriptor as eight 16-bit words, in the order of the class `Field` in assembly/layout/field.ts. */
export function describeField(field: BitField, order: BitOrder, indices: FieldIndices = NO_INDICES): number[] {
  const { offset, end, shift } = placeField(field, order);
  return [
    offset,
    end,
    field.width,
    shift | (order === "little" ? 1 : 0) << 8,
    indices.name,
    indices.enum & 0xffff,
    indices.type | indices.condition << 8,
    indices.select,
  ];
}
