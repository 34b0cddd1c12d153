/**
 * How a netlink family is described. As in the kernel's YNL specifications, each nest has its own set of attributes.
 * The core's tables, the encoder and the TypeScript types all come from these descriptions.
 */

/** The width of each integer type in bytes. */
export const INTEGER_SIZES = { u8: 1, u16: 2, u32: 4, u64: 8, s32: 4, s64: 8 } as const;

/** The types from `nest` on hold other attributes. */
export const ATTRIBUTE_TYPES = [
  "u8",
  "u16",
  "u32",
  "u64",
  "s32",
  "s64",
  // Four or eight bytes, as the sender chose.
  "uint",
  // True by being there.
  "flag",
  "pad",
  "string",
  "bytes",
  // An IPv4 or IPv6 address, told apart by its size.
  "ip",
  // A link-layer address of any length.
  "mac",
  "sockaddr",
  "struct",
  // A C array of `element`.
  "packed",
  "nest",
  // A nest with one attribute for each `element`, whose types only number them.
  "indexed",
  // A nest around one `element`, whose type is the value named `key`.
  "keyed",
  // A run of records. Each is its 16-bit length, the rest of `struct`, and attributes.
  "records",
  // nldev's list of rows, each wrapped in an `entry`.
  "table",
  // nldev's run of key, print type and value.
  "driver",
] as const;
export type AttributeType = (typeof ATTRIBUTE_TYPES)[number];

/** How to read an attribute's payload, a struct's member, or an array's element. */
export interface ValueSpec {
  type: AttributeType;
  /** The enum that names the value. */
  enum?: string;
  /** The enum that names each bit by its number. */
  flags?: string;
  /** Text output shows the value in hexadecimal. */
  hex?: true;
  /** In network byte order, whatever the host's. */
  bigEndian?: true;
  /** The set of the attributes inside. The default is the set that holds this one. */
  nested?: string;
  struct?: string;
  element?: ValueSpec;
  key?: string;
  /** For a table: the attribute that wraps each row. */
  entry?: string;
  /** For a table: a row with only this attribute is sent without its wrapper. */
  bare?: string;
}

export interface AttributeSpec extends ValueSpec {
  id: number;
  /** It can occur many times in one nest, and becomes an array. */
  repeated?: true;
  /**
   * Other ways to read it, by the value of the earlier attribute `by`, or without `by` by the size of its payload.
   * Whatever fits the attribute's own type must fit these too.
   */
  select?: { by?: string; cases: Readonly<Record<string, ValueSpec>> };
}

export type AttributeSet = Readonly<Record<string, AttributeSpec>>;

export interface MemberSpec extends ValueSpec {
  /** The bytes of `pad`, `bytes` and `mac`, or the elements of `packed`. An `ip` takes the rest of the struct. */
  length?: number;
}

/** Members are aligned as a C compiler for a 64-bit host does it. */
export type Struct = Readonly<Record<string, MemberSpec>>;

export type Enum = Readonly<Record<string, number>>;

/** The definitions of one family, which refer to each other by name. */
export interface Family {
  enums: Readonly<Record<string, Enum>>;
  structs: Readonly<Record<string, Struct>>;
  sets: Readonly<Record<string, AttributeSet>>;
}

/** A message of route or generic netlink. */
export interface MessageSpec {
  /** The message's type in route netlink, and its `cmd` in generic netlink. */
  number?: number;
  /** The `cmd` of what the kernel sends, in a family that numbers the two directions apart. */
  reply?: number;
  /** The struct before the attributes. */
  header: string;
  set: string;
  /** Other sets, by the address family in the header's first byte. */
  setByAddressFamily?: Readonly<Record<number, string>>;
}

export interface PlacedMember {
  name: string;
  spec: MemberSpec;
  offset: number;
  /** 0 for a member that takes the rest. */
  size: number;
}

export function integerSize(type: AttributeType): number | undefined {
  return (INTEGER_SIZES as Partial<Record<AttributeType, number>>)[type];
}

function alignUp(offset: number, alignment: number): number {
  return Math.ceil(offset / alignment) * alignment;
}

/** Where each member of a struct lies, without the padding, and the struct's size. */
export function layOut(struct: Struct): { members: PlacedMember[]; size: number } {
  const members: PlacedMember[] = [];
  let end = 0;
  let widest = 1;
  for (const [name, spec] of Object.entries(struct)) {
    const width = integerSize((spec.element ?? spec).type) ?? 1;
    const offset = alignUp(end, width);
    const size = spec.type === "ip" ? 0 : width * (spec.length ?? 1);
    if (spec.type !== "pad") members.push({ name, spec, offset, size });
    end = offset + size;
    widest = Math.max(widest, width);
  }
  return { members, size: alignUp(end, widest) };
}
