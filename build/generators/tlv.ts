// Flattens the families' descriptions into the arrays that the core reads. assembly/netlink/descriptors.ts has the
// other side.
import {
  ATTRIBUTE_TYPES,
  type AttributeSet,
  type AttributeSpec,
  type Family,
  layOut,
  type ValueSpec,
} from "../../src/protocol/schema/tlv.ts";
import { constEnum, staticArray } from "./assembly.ts";

const TRAITS = { Hex: 1, BigEndian: 2, Flags: 4, Repeated: 8, Selected: 16 } as const;
const SAME_SET = 0xffff;
const BY_SIZE = 0xff;

/** One way to read a value. Equal ones are shared among sets and families. */
export interface Descriptor {
  name: string;
  spec: ValueSpec;
  traits: number;
  /** By type: the enum, the struct, the nested set, or the element's descriptor. */
  reference: number;
  /** A table's entry, the descriptor of a record's struct, or that of a key. */
  extra: number;
}

interface SelectCase {
  descriptor: number;
  by: number;
  value: number | string;
  target: number;
}

function lookUp<Value>(table: Readonly<Record<string, Value>>, name: string | undefined, what: string): Value {
  if (name === undefined || !Object.hasOwn(table, name)) throw new Error(`The schema has no ${what} "${name}".`);
  return table[name];
}

/** Where each list starts once they are joined, and where the last ends. */
function startsOf(lists: readonly unknown[][]): number[] {
  const starts = [0];
  for (const list of lists) starts.push(starts.at(-1)! + list.length);
  return starts;
}

/** The index of a definition, which is added if it is new. */
function indexIn<Item>(list: Item[], item: Item): number {
  return list.includes(item) ? list.indexOf(item) : list.push(item) - 1;
}

export class TlvTables {
  /** Number 0 stands for any unknown attribute. */
  readonly descriptors: Descriptor[] = [{ name: "", spec: { type: "bytes" }, traits: 0, reference: 0, extra: 0 }];
  readonly #descriptorsByKey = new Map<string, number>();
  readonly #sets: AttributeSet[] = [];
  readonly #descriptorsBySet: number[][] = [];
  /** Number 0 stands for no enum. */
  readonly #enums: Readonly<Record<string, number>>[] = [{}];
  readonly #structs: object[] = [];
  readonly #members: { descriptor: number; offset: number; size: number }[][] = [];
  readonly #structSizes: number[] = [];
  readonly #cases: SelectCase[] = [];

  get setCount(): number {
    return this.#sets.length;
  }

  add(family: Family): void {
    // Sets refer to each other, so all get their numbers first.
    const sets = Object.values(family.sets);
    this.#sets.push(...sets);
    for (const set of sets) {
      const descriptors: number[] = new Array(Math.max(...Object.values(set).map(({ id }) => id)) + 1).fill(0);
      for (const [name, spec] of Object.entries(set)) descriptors[spec.id] = this.#attribute(family, set, name, spec);
      this.#descriptorsBySet.push(descriptors);
    }
  }

  setNumber(family: Family, name: string): number {
    return this.#sets.indexOf(lookUp(family.sets, name, "set"));
  }

  descriptor(family: Family, name: string, spec: ValueSpec, listTraits: number = 0): number {
    const traits = listTraits | (spec.hex ? TRAITS.Hex : 0) | (spec.bigEndian ? TRAITS.BigEndian : 0) |
      (spec.flags ? TRAITS.Flags : 0);
    const reference = this.#reference(family, name, spec);
    const extra = this.#extra(family, name, spec);
    const key = JSON.stringify([name, spec.type, traits, reference, extra, (spec as AttributeSpec).select]);
    if (!this.#descriptorsByKey.has(key)) {
      this.#descriptorsByKey.set(key, this.descriptors.push({ name, spec, traits, reference, extra }) - 1);
    }
    return this.#descriptorsByKey.get(key)!;
  }

  #attribute(family: Family, set: AttributeSet, name: string, spec: AttributeSpec): number {
    const traits = (spec.repeated ? TRAITS.Repeated : 0) | (spec.select ? TRAITS.Selected : 0);
    const descriptor = this.descriptor(family, name, spec, traits);
    const selector = spec.select?.by === undefined ? undefined : lookUp(set, spec.select.by, "attribute");
    for (const [label, other] of Object.entries(spec.select?.cases ?? {})) {
      let value: string | number = selector?.type === "string" ? label : Number(label);
      if (selector?.enum) value = lookUp(family.enums[selector.enum], label, "enum value");
      this.#cases.push({
        descriptor,
        by: selector?.id ?? BY_SIZE,
        value,
        target: this.descriptor(family, name, other),
      });
    }
    return descriptor;
  }

  #reference(family: Family, name: string, spec: ValueSpec): number {
    const enumName = spec.enum ?? spec.flags;
    if (enumName) return indexIn(this.#enums, lookUp(family.enums, enumName, "enum"));
    if (spec.element) return this.descriptor(family, spec.type === "packed" ? "" : name, spec.element);
    if (spec.type === "struct") return this.#struct(family, spec.struct);
    if (spec.nested) return this.setNumber(family, spec.nested);
    return spec.type === "nest" || spec.type === "records" ? SAME_SET : 0;
  }

  #extra(family: Family, name: string, spec: ValueSpec): number {
    if (spec.type === "table") return lookUp(family.sets[spec.nested!], spec.entry, "attribute").id;
    if (spec.type === "records") return this.descriptor(family, name, { type: "struct", struct: spec.struct });
    return spec.type === "keyed" ? this.descriptor(family, spec.key!, { type: "u16" }) : 0;
  }

  #struct(family: Family, name: string | undefined): number {
    const struct = lookUp(family.structs, name, "struct");
    const index = indexIn(this.#structs, struct);
    const { members, size } = layOut(struct);
    this.#structSizes[index] = size;
    this.#members[index] = members.map(({ name, spec, offset, size }) => {
      return { descriptor: this.descriptor(family, name, spec), offset, size };
    });
    return index;
  }

  /** The AssemblyScript tables. `moreNames` get the numbers from `FIRST_OTHER_NAME` on. */
  source(moreNames: readonly string[]): string {
    const enumValues = this.#enums.map((values) => Object.entries(values));
    const names = [...this.descriptors.map(({ name }) => name), ...enumValues.flat().map(([name]) => name)];
    const firstOtherName = names.length;
    names.push(...moreNames);
    const caseValues = this.#cases.map(({ value }) => typeof value === "string" ? names.push(value) - 1 : value);
    const members = this.#members.flat();
    const typeNames = ATTRIBUTE_TYPES.map((type, i) => [type[0].toUpperCase() + type.slice(1), i]);
    const constants = {
      ATTRIBUTE_COUNT: Math.max(...this.#descriptorsBySet.map(({ length }) => length)),
      SAME_SET,
      BY_SIZE,
      NAME_COUNT: names.length,
      NAME_LETTERS: names.join("").length,
      FIRST_ENUM_NAME: this.descriptors.length,
      FIRST_OTHER_NAME: firstOtherName,
    };
    return [
      constEnum("AttributeType", Object.fromEntries(typeNames)),
      constEnum("Trait", TRAITS),
      ...Object.entries(constants).map(([name, value]) => `export const ${name}: u32 = ${value};\n`),
      staticArray("PACKED_NAMES", "u8", [...new TextEncoder().encode(`${names.join(" ")} `)]),
      staticArray("DESCRIPTOR_TYPES", "u8", this.descriptors.map(({ spec }) => ATTRIBUTE_TYPES.indexOf(spec.type))),
      staticArray("DESCRIPTOR_TRAITS", "u8", this.descriptors.map(({ traits }) => traits)),
      staticArray("DESCRIPTOR_REFERENCES", "u16", this.descriptors.map(({ reference }) => reference)),
      staticArray("DESCRIPTOR_EXTRAS", "u16", this.descriptors.map(({ extra }) => extra)),
      staticArray("SET_STARTS", "u16", startsOf(this.#descriptorsBySet)),
      staticArray("SET_DESCRIPTORS", "u16", this.#descriptorsBySet.flat()),
      staticArray("ENUM_STARTS", "u16", startsOf(enumValues)),
      staticArray("ENUM_VALUES", "u16", enumValues.flat().map(([, value]) => value)),
      staticArray("STRUCT_STARTS", "u16", startsOf(this.#members)),
      staticArray("STRUCT_SIZES", "u16", this.#structSizes),
      staticArray("MEMBER_DESCRIPTORS", "u16", members.map(({ descriptor }) => descriptor)),
      staticArray("MEMBER_OFFSETS", "u16", members.map(({ offset }) => offset)),
      staticArray("MEMBER_SIZES", "u16", members.map(({ size }) => size)),
      staticArray("CASE_DESCRIPTORS", "u16", this.#cases.map(({ descriptor }) => descriptor)),
      staticArray("CASE_SELECTORS", "u8", this.#cases.map(({ by }) => by)),
      staticArray("CASE_VALUES", "u16", caseValues),
      staticArray("CASE_TARGETS", "u16", this.#cases.map(({ target }) => target)),
    ].join("");
  }
}
