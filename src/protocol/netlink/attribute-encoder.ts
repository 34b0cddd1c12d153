// Turns attributes, as the decoder gives them, into the steps of the core's encoder.
import { lookUp } from "../../base/look-up.ts";
import { NLA_F_NESTED } from "../schema/netlink.ts";
import { ATTRIBUTE_TYPES, type AttributeSet, type AttributeSpec, type Family, type ValueSpec } from "../schema/tlv.ts";
import type { DriverField, RawAttribute } from "../schema/values.ts";
import { checkedArray, checkedObject, LeafEncoder } from "./leaf-encoder.ts";
import { checkedUnsigned, invalid, type Steps } from "./steps.ts";

const ATTRIBUTE_TYPE_BITS = 14;
const RECORD_LENGTH_SIZE = 2;

function checkedRows<Row>(value: unknown, path: string): Row[] {
  if (Array.isArray(value) && value.every((item) => typeof item === "object" && item !== null)) return value;
  throw invalid(path, "must be an array of objects");
}

function holdsAttributes({ type }: ValueSpec): boolean {
  return ATTRIBUTE_TYPES.indexOf(type) >= ATTRIBUTE_TYPES.indexOf("nest");
}

/** The way to write an attribute that has several. The cases that go by size are all integers. */
function selected(spec: AttributeSpec, value: unknown, siblings: Record<string, unknown>): ValueSpec {
  if (!spec.select || value instanceof Uint8Array) return spec;
  const { by, cases } = spec.select;
  if (by !== undefined) return lookUp(cases, siblings[by]) ?? spec;
  return typeof value === "number" ? Object.values(cases)[0] : spec;
}

export class AttributeEncoder {
  readonly #steps: Steps;
  readonly #family: Family;
  readonly #leaves: LeafEncoder;
  readonly #protocol: string;

  /** `protocol` names the family in errors, with its article: "an nldev". */
  constructor(steps: Steps, family: Family, protocol: string) {
    this.#steps = steps;
    this.#family = family;
    this.#leaves = new LeafEncoder(steps, family);
    this.#protocol = protocol;
  }

  /** Adds attributes in the order of their keys. */
  addAll(set: AttributeSet, attributes: unknown, path: string): void {
    const values = checkedObject(attributes, path);
    for (const [name, value] of Object.entries(values)) {
      if (value === undefined) continue;
      const spec = lookUp(set, name);
      const here = `${path}.${name}`;
      if (name === "unknown") {
        checkedRows<RawAttribute>(value, here).forEach(({ type, data }, i) => this.#raw(type, data, `${here}[${i}]`));
      } else if (!spec || spec.type === "pad") {
        throw invalid(here, `is not ${this.#protocol} attribute`);
      } else if (spec.repeated) {
        checkedArray(value, here).forEach((item, i) => this.#add(set, spec.id, spec, item, `${here}[${i}]`));
      } else {
        this.#add(set, spec.id, selected(spec, value, values), value, here);
      }
    }
  }

  #raw(type: number, data: unknown, path: string): void {
    const id = checkedUnsigned(type, ATTRIBUTE_TYPE_BITS, `the type of ${path}`);
    this.#steps.wrap(id, path, () => this.#leaves.add({ type: "bytes" }, data, path));
  }

  #add(set: AttributeSet, id: number, spec: ValueSpec, value: unknown, path: string): void {
    if (!holdsAttributes(spec)) return this.#steps.wrap(id, path, () => this.#leaves.add(spec, value, path));
    if (spec.type === "keyed" && value instanceof Uint8Array) return this.#raw(id, value, path);
    const inner = spec.nested ? this.#family.sets[spec.nested] : set;
    const type = spec.type === "records" ? id : id | NLA_F_NESTED;
    this.#steps.nest(type, path, () => this.#contents(inner, spec, value, path));
  }

  #contents(set: AttributeSet, spec: ValueSpec, value: unknown, path: string): void {
    if (spec.type === "nest") return this.addAll(set, value, path);
    if (spec.type === "keyed") {
      const { [spec.key!]: key, ...others } = checkedObject(value, path);
      const id = checkedUnsigned(key, ATTRIBUTE_TYPE_BITS, `${path}.${spec.key}`);
      return this.#add(set, id, spec.element!, others, path);
    }
    if (spec.type === "indexed") {
      return checkedArray(value, path).forEach((item, i) =>
        this.#add(set, i + 1, spec.element!, item, `${path}[${i}]`)
      );
    }
    for (const [i, row] of checkedRows<object>(value, path).entries()) {
      if (spec.type === "table") this.#row(set, spec, row, `${path}[${i}]`);
      else if (spec.type === "records") this.#record(set, spec.struct!, row, `${path}[${i}]`);
      else this.#driverField(set, row as DriverField, `${path}[${i}]`);
    }
  }

  #row(set: AttributeSet, { entry, bare }: ValueSpec, row: object, path: string): void {
    const keys = Object.keys(row);
    if (keys.length === 1 && keys[0] === bare) this.addAll(set, row, path);
    else this.#add(set, set[entry!].id, { type: "nest" }, row, path);
  }

  #record(set: AttributeSet, struct: string, record: object, path: string): void {
    const isMember = (key: string): boolean => Object.hasOwn(this.#family.structs[struct], key);
    const members = Object.fromEntries(Object.entries(record).filter(([key]) => isMember(key)));
    const attributes = Object.fromEntries(Object.entries(record).filter(([key]) => !isMember(key)));
    this.#steps.nest(undefined, path, () => {
      this.#leaves.struct(struct, members, path, RECORD_LENGTH_SIZE);
      this.addAll(set, attributes, path);
    });
  }

  #driverField(set: AttributeSet, { key, type, print_type, value }: DriverField, path: string): void {
    const add = (name: string, item: unknown, member: string): void =>
      this.#add(set, set[name].id, set[name], item, `${path}.${member}`);
    add("driver_string", key, "key");
    if (print_type !== undefined) add("driver_print_type", print_type, "print_type");
    if (typeof type === "number") return this.#raw(type, value, `${path}.value`);
    if (!/^(string|[su](32|64))$/.test(type)) throw invalid(`${path}.type`, "must be string, u32, s32, u64 or s64");
    add(`driver_${type}`, value, "value");
  }
}
