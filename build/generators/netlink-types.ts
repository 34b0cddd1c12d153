// The TypeScript types of decoded attributes.
import { ATTRIBUTES, COMMANDS, NLDEV } from "../../src/protocol/schema/nldev.ts";
import { type AttributeSpec, type Family, layOut, type ValueSpec } from "../../src/protocol/schema/tlv.ts";

const LEAF_TYPES: Readonly<Partial<Record<ValueSpec["type"], string>>> = {
  u8: "number",
  u16: "number",
  u32: "number",
  s32: "number",
  u64: "bigint",
  s64: "bigint",
  uint: "bigint",
  flag: "true",
  string: "string",
  mac: "string",
  ip: "string | Uint8Array",
  bytes: "Uint8Array",
  sockaddr: "SocketAddress",
  driver: "DriverField[]",
};

function unionOfKeys(values: object): string {
  return Object.keys(values).map((name) => `"${name}"`).join(" | ");
}

function enumTypes({ enums }: Family): string {
  return Object.entries(enums).map(([name, values]) => `export type ${name} = ${unionOfKeys(values)};\n`).join("");
}

/** All of nldev's sets share one type. */
export function nldevTypes(): string {
  const members = Object.entries(ATTRIBUTES).map(([name, { type }]) => {
    const enums = new Set(Object.values(NLDEV.sets).flatMap((set) => set[name].enum ?? []));
    const value = LEAF_TYPES[type] ?? (type === "table" ? "NldevAttributes[]" : "NldevAttributes");
    return `  ${name}?: ${[...enums, value].join(" | ")};\n`;
  });
  return `import type { DriverField, RawAttribute, SocketAddress } from "../schema/values.ts";

export type NldevCommand = ${unionOfKeys(COMMANDS)};
${enumTypes(NLDEV)}
/** The attributes of a message, or of one row of a table. An enum value that has no name is a number. */
export interface NldevAttributes {
${members.join("")}  unknown?: RawAttribute[];
}
`;
}

function valueType(family: string, holder: string, spec: ValueSpec): string {
  const nest = `${family}Sets["${spec.nested ?? holder}"]`;
  const struct = `${family}Structs["${spec.struct}"]`;
  const element = (): string => valueType(family, holder, spec.element!);
  if (spec.flags) return `(${spec.flags} | number)[]`;
  if (spec.enum) return `${spec.enum} | number`;
  if (spec.type === "keyed") return `({ ${spec.key}: number } & ${element()}) | Uint8Array`;
  if (spec.element) return `(${element()})[]`;
  if (spec.type === "records") return `(${struct} & ${nest})[]`;
  return LEAF_TYPES[spec.type] ?? (spec.type === "struct" ? struct : nest);
}

function attributeType(family: string, holder: string, spec: AttributeSpec): string {
  const ways = [spec, ...Object.values(spec.select?.cases ?? {})];
  const union = [...new Set(ways.map((way) => valueType(family, holder, way)))].join(" | ");
  return spec.repeated ? `(${union})[]` : union;
}

function familyTypes(name: string, family: Family): string {
  const structs = Object.entries(family.structs).map(([structName, struct]) => {
    const members = layOut(struct).members.map((member) => `${member.name}?: ${valueType(name, "", member.spec)}; `);
    return `  ${structName}: { ${members.join("")}rest?: Uint8Array };\n`;
  });
  const sets = Object.entries(family.sets).map(([setName, set]) => {
    const members = Object.entries(set)
      .filter(([, { type }]) => type !== "pad")
      .map(([key, spec]) => `${JSON.stringify(key)}?: ${attributeType(name, setName, spec)}; `);
    return `  ${setName}: { ${members.join("")}unknown?: RawAttribute[] };\n`;
  });
  return `${enumTypes(family)}export interface ${name}Structs {\n${structs.join("")}}\n` +
    `export interface ${name}Sets {\n${sets.join("")}}\n`;
}

/** For each family, such as `route`, the types `RouteSets` and `RouteStructs` have a member for each definition. */
export function networkTypes(families: Readonly<Record<string, Family>>): string {
  const types = Object.entries(families).map(([name, family]) =>
    familyTypes(name[0].toUpperCase() + name.slice(1), family)
  );
  return `import type { RawAttribute } from "../schema/values.ts";\n\n${types.join("\n")}`;
}
