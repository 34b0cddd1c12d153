// Turns the MAD table into the core's tables and the type of a message's fields.
import {
  attributeNumber,
  CLASS_ATTRIBUTES,
  FIELD_CONDITIONS,
  FIELD_TYPES,
  type FieldSpec,
  MAD_ENUMS,
  MAD_HEADER,
  MAD_LAYOUTS,
  MAD_SIZE,
  type MadClassName,
  type MadEnumName,
  PERF_CAPABILITIES_2,
} from "../../src/protocol/schema/mad.ts";
import { constEnum, staticArray } from "./assembly.ts";

const ENUM_NAMES = Object.keys(MAD_ENUMS) as MadEnumName[];

/** The header is layout 0, with a key that no class and attribute make. */
const layouts = [
  { key: 0xffffffff, start: 0, fields: MAD_HEADER },
  ...Object.entries(MAD_LAYOUTS).map(([name, layout]) => ({
    key: MAD_ENUMS.Class[layout.class] << 16 | attributeNumber(layout.class, name)!,
    ...layout,
  })),
];

const fields = layouts.flatMap(({ start, fields }) =>
  Object.entries(fields).map(([name, spec]) => ({ ...spec, name, bit: start * 8 + spec.bit }))
);

/** Where each group starts in the groups' joined list, and then where the last one ends. */
function starts(groups: object[]): number[] {
  return groups.reduce<number[]>((list, group) => [...list, list.at(-1)! + Object.keys(group).length], [0]);
}

/** `ip_service` becomes the member `IpService`. */
function numbered(name: string, members: readonly string[]): string {
  const pascalCase = (word: string): string => word.replace(/(?:^|_)(.)/g, (_, letter) => letter.toUpperCase());
  return constEnum(name, Object.fromEntries(members.map((member, i) => [pascalCase(member), i])));
}

function coreTables(): string {
  const values = Object.values(MAD_ENUMS).flatMap((members) => Object.entries(members));
  const classes = Object.entries(CLASS_ATTRIBUTES) as [MadClassName, MadEnumName][];
  const column = (name: string, type: string, pick: (field: (typeof fields)[number]) => string | number): string =>
    staticArray(`FIELD_${name}`, type, fields.map(pick));
  return [
    `export const MAD_SIZE: usize = ${MAD_SIZE};\n`,
    constEnum("MadClass", MAD_ENUMS.Class),
    constEnum("Method", MAD_ENUMS.Method),
    constEnum("CommonAttribute", MAD_ENUMS.CommonAttribute),
    constEnum("Cm", MAD_ENUMS.CmAttribute),
    constEnum("PerfCapability2", PERF_CAPABILITIES_2),
    numbered("Names", ENUM_NAMES),
    numbered("FieldType", FIELD_TYPES),
    numbered("Condition", FIELD_CONDITIONS),
    staticArray("NAME_STARTS", "u8", starts(Object.values(MAD_ENUMS))),
    staticArray("NAMES", "string", values.map(([name]) => name)),
    staticArray("NAME_VALUES", "u16", values.map(([, value]) => value)),
    staticArray("NAMED_CLASSES", "u8", classes.map(([name]) => MAD_ENUMS.Class[name])),
    staticArray("CLASS_ATTRIBUTES", "u8", classes.map(([, names]) => ENUM_NAMES.indexOf(names))),
    staticArray("LAYOUT_KEYS", "u32", layouts.map(({ key }) => key)),
    staticArray("LAYOUT_STARTS", "u8", starts(layouts.map(({ fields }) => fields))),
    column("NAMES", "string", ({ name }) => name),
    column("BITS", "u16", ({ bit }) => bit),
    column("WIDTHS", "u16", ({ width }) => width),
    column("TYPES", "u8", ({ type }) => FIELD_TYPES.indexOf(type ?? "number")),
    column("CONDITIONS", "u8", ({ when }) => FIELD_CONDITIONS.indexOf(when ?? "always")),
    column("ENUMS", "i8", (field) => field.enum ? ENUM_NAMES.indexOf(field.enum) : -1),
    column("SELECTS", "u8", ({ select }) => select ?? 0),
  ].join("");
}

function valueTypes({ type, width, enum: enumName }: FieldSpec): string[] {
  if (enumName) return [...Object.keys(MAD_ENUMS[enumName]).map((name) => `"${name}"`), "number"];
  if (type === "bytes") return ["Uint8Array"];
  return [type === "id" || type === "gid" || type === "ip" ? "string" : width > 32 ? "bigint" : "number"];
}

function fieldsType(): string {
  const types = new Map<string, Set<string>>();
  for (const [name, spec] of Object.values(MAD_LAYOUTS).flatMap(({ fields }) => Object.entries(fields))) {
    types.set(name, new Set([...types.get(name) ?? [], ...valueTypes(spec)]));
  }
  const members = [...types].map(([name, union]) => `  ${name}?: ${[...union].join(" | ")};\n`);
  return `/** The fields of a MAD's attribute. A counter is a \`bigint\` where it has 64 bits. */
export interface MadFields {
${members.join("")}}
`;
}

export function generateMad(): Record<string, string> {
  if (fields.length > 255 || starts(Object.values(MAD_ENUMS)).at(-1)! > 255) {
    throw new Error("The MAD table has outgrown its 8-bit indices: widen NAME_STARTS and LAYOUT_STARTS.");
  }
  return { "assembly/generated/mad.ts": coreTables(), "src/protocol/generated/mad.ts": fieldsType() };
}
