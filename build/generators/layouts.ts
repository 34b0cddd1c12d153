// Turns the tables of fixed layouts into the core's field descriptors, enum names and constant-offset readers.
import {
  type BitField,
  type BitOrder,
  COMMON_CONDITIONS,
  describeField,
  FIELD_TYPES,
  type FixedLayout,
  type LayoutField,
  type LayoutTable,
  placeField,
} from "../../src/protocol/schema/layout.ts";
import { constEnum, staticArray } from "./assembly.ts";

type Tables = Readonly<Record<string, LayoutTable>>;
type NamedField = LayoutField<string, string> & { name: string };

/** A layout's fields, with their bits counted from byte 0. */
function fieldsOf({ start = 0, fields }: FixedLayout): NamedField[] {
  return Object.entries(fields).map(([name, field]) => ({ ...field, name, bit: start * 8 + field.bit }));
}

/** `ip_service` becomes `IpService`. */
function pascalCase(word: string): string {
  return word.replace(/(?:^|_)(.)/g, (_, letter) => letter.toUpperCase());
}

function numberedEnum(name: string, members: readonly string[]): string {
  const repeated = members.find((member, i) => members.indexOf(member) !== i);
  if (repeated) throw new Error(`Two tables of layouts both define ${name}.${repeated}. Rename one.`);
  return constEnum(name, Object.fromEntries(members.map((member, i) => [pascalCase(member), i])));
}

/** Where each group starts in the groups' joined list, and then where the last one ends. */
function startsOf(groups: readonly unknown[][]): number[] {
  const starts = [0];
  for (const group of groups) starts.push(starts.at(-1)! + group.length);
  return starts;
}

function indexIn(list: readonly string[], member: string, field: NamedField): number {
  if (!list.includes(member)) throw new Error(`The field ${field.name} uses "${member}", which no table defines.`);
  return list.indexOf(member);
}

function descriptors(tables: Tables): string {
  const enums = Object.values(tables).flatMap((table) => Object.entries(table.enums ?? {}));
  const enumNames = enums.map(([name]) => name);
  const enumMembers = enums.map(([, members]) => Object.entries(members));
  const conditions = [...COMMON_CONDITIONS, ...Object.values(tables).flatMap((table) => table.conditions ?? [])];
  const layouts = Object.entries(tables).flatMap(([tableName, { order, layouts }]) =>
    Object.entries(layouts).map(([name, layout]) => ({
      name: tableName + pascalCase(name),
      order,
      fields: fieldsOf(layout),
    }))
  );
  const fieldNames = [...new Set(layouts.flatMap(({ fields }) => fields.map(({ name }) => name)))];
  const words = layouts.flatMap(({ order, fields }) =>
    fields.flatMap((field) =>
      describeField(field, order, {
        name: fieldNames.indexOf(field.name),
        enum: field.enum ? indexIn(enumNames, field.enum, field) : -1,
        type: indexIn(FIELD_TYPES, field.type ?? "number", field),
        condition: indexIn(conditions, field.when ?? "always", field),
        select: field.select ?? 0,
      })
    )
  );
  return [
    numberedEnum("Layout", layouts.map(({ name }) => name)),
    numberedEnum("Names", enumNames),
    numberedEnum("FieldType", FIELD_TYPES),
    numberedEnum("Condition", conditions),
    staticArray("LAYOUT_STARTS", "i32", startsOf(layouts.map(({ fields }) => fields))),
    `export const FIELDS = memory.data<u16>(${JSON.stringify(words)}, 16);\n`,
    staticArray("FIELD_NAMES", "string", fieldNames),
    staticArray("NAME_STARTS", "i32", startsOf(enumMembers)),
    staticArray("NAMES", "string", enumMembers.flat().map(([name]) => name)),
    staticArray("NAME_VALUES", "u32", enumMembers.flat().map(([, value]) => value)),
  ].join("");
}

/** The expression that reads a field of up to 64 bits at `at`, with the narrowest load that covers it. */
export function readExpression(field: BitField, order: BitOrder): string {
  const { offset, end } = placeField(field, order);
  const loadBits = [8, 16, 32, 64].find((bits) => bits >= (end - offset) * 8)!;
  const shift = order === "big" ? loadBits - field.bit % 8 - field.width : field.bit % 8;
  let expression = `load<u${loadBits}>(at, ${offset}, 1)`;
  if (order === "big" && loadBits > 8) expression = `bswap<u${loadBits}>(${expression})`;
  if (loadBits < 32) expression = `(<u32>${expression})`;
  if (shift > 0) expression = `(${expression} >> ${shift})`;
  if (shift + field.width < loadBits) {
    expression = `(${expression} & 0x${(2n ** BigInt(field.width) - 1n).toString(16)})`;
  }
  return loadBits === 64 && field.width <= 32 ? `<u32>${expression}` : expression;
}

/** A namespace for each layout. Readers that nothing calls add nothing to the core. */
function readers({ order, layouts }: LayoutTable): string {
  return Object.entries(layouts).map(([name, layout]) => {
    const fields = fieldsOf(layout);
    const size = Math.max(0, ...fields.map((field) => placeField(field, order).end));
    const functions = fields.map((field) => {
      const type = field.width > 64 ? "usize" : field.width > 32 ? "u64" : "u32";
      const result = field.width > 64 ? `at + ${field.bit / 8}` : readExpression(field, order);
      return `  @inline export function read${pascalCase(field.name)}(at: usize): ${type} { return ${result}; }\n`;
    });
    return `export namespace ${pascalCase(name)} {\n  export const END: usize = ${size};\n${functions.join("")}}\n`;
  }).join("");
}

export function generateLayouts(tables: Tables): Record<string, string> {
  const files: Record<string, string> = { "assembly/generated/layouts.ts": descriptors(tables) };
  for (const [name, table] of Object.entries(tables)) {
    files[`assembly/generated/${name.toLowerCase()}-fields.ts`] = readers(table);
  }
  return files;
}
