// Turns the nldev table into the core's tables, the message types, and the reader that builds objects.
import { Member } from "../../src/protocol/schema/abi.ts";
import * as netlink from "../../src/protocol/schema/netlink.ts";
import {
  ATTRIBUTE_TYPES,
  ATTRIBUTES,
  type AttributeSpec,
  COMMAND_SCOPES,
  COMMANDS,
  type EnumName,
  ENUMS,
  SCOPES,
} from "../../src/protocol/schema/nldev.ts";
import { constEnum, namesByValue, staticArray } from "./assembly.ts";

type Descriptor = AttributeSpec & { name: string };

const ATTRIBUTE_COUNT = Math.max(...Object.values(ATTRIBUTES).map(({ id }) => id)) + 1;

/** An attribute as it is read in one scope. Number 0 stands for any unknown attribute. */
const descriptors: Descriptor[] = [{ name: "", id: 0, type: "bytes" }];
const descriptorByScopeAndId: number[] = new Array(SCOPES.length * ATTRIBUTE_COUNT).fill(0);
for (const [name, spec] of Object.entries(ATTRIBUTES)) {
  const usual = descriptors.push({ name, ...spec }) - 1;
  SCOPES.forEach((scope, i) => {
    const special = spec.enumIn?.[scope];
    descriptorByScopeAndId[i * ATTRIBUTE_COUNT + spec.id] = special
      ? descriptors.push({ name, ...spec, enum: special }) - 1
      : usual;
  });
}

function coreTables(): string {
  const enumValues = Object.entries(ENUMS).flatMap(([owner, values]) =>
    Object.entries(values).map(([name, value]) => ({ owner, name, value }))
  );
  const column = (name: string, type: string, pick: (descriptor: Descriptor) => string | number): string =>
    staticArray(`DESCRIPTOR_${name}`, type, descriptors.map(pick));
  const commandNames = namesByValue(COMMANDS);
  return [
    constEnum("Netlink", {
      Rdma: netlink.NETLINK_RDMA,
      NldevClient: netlink.NLDEV_CLIENT,
      Request: netlink.NLM_F_REQUEST,
    }),
    constEnum("Attribute", Object.fromEntries(Object.entries(ATTRIBUTES).map(([name, { id }]) => [name, id]))),
    constEnum(
      "AttributeType",
      Object.fromEntries(ATTRIBUTE_TYPES.map((type, i) => [type[0].toUpperCase() + type.slice(1), i])),
    ),
    `export const ATTRIBUTE_COUNT: u32 = ${ATTRIBUTE_COUNT};\n`,
    `export const SCOPE_COUNT: u32 = ${SCOPES.length};\n`,
    `export const DESCRIPTOR_COUNT: u32 = ${descriptors.length};\n`,
    staticArray("DESCRIPTORS", "u16", descriptorByScopeAndId),
    column("NAMES", "string", ({ name }) => name),
    column("TYPES", "u8", ({ type }) => ATTRIBUTE_TYPES.indexOf(type)),
    column("IS_HEX", "u8", ({ hex }) => hex ? 1 : 0),
    column("ENTRIES", "u16", ({ entry }) => entry ? ATTRIBUTES[entry].id : 0),
    column("SCOPES", "u8", ({ scope }) => SCOPES.indexOf(scope ?? "default")),
    column("ENUM_STARTS", "u16", (spec) => Math.max(0, enumValues.findIndex(({ owner }) => owner === spec.enum))),
    column("ENUM_COUNTS", "u8", (spec) => spec.enum ? Object.keys(ENUMS[spec.enum]).length : 0),
    staticArray("ENUM_NAMES", "string", enumValues.map(({ name }) => name)),
    staticArray("ENUM_VALUES", "u16", enumValues.map(({ value }) => value)),
    staticArray("COMMAND_NAMES", "string", commandNames),
    staticArray("COMMAND_SCOPES", "u8", commandNames.map((name) => SCOPES.indexOf(COMMAND_SCOPES[name] ?? "default"))),
    staticArray("CONTROL_NAMES", "string", namesByValue(netlink.CONTROL_MESSAGES)),
    staticArray("LOCAL_SERVICE_NAMES", "string", netlink.LOCAL_SERVICE_OPERATIONS),
    staticArray("PORT_MAPPER_NAMES", "string", netlink.PORT_MAPPER_OPERATIONS),
    staticArray("ERRNO_NAMES", "string", Object.keys(netlink.ERRNO)),
    staticArray("ERRNO_NUMBERS", "u16", Object.values(netlink.ERRNO)),
  ].join("");
}

const VALUE_TYPES: Readonly<Record<AttributeSpec["type"], string>> = {
  u8: "number",
  u32: "number",
  s32: "number",
  u64: "bigint",
  s64: "bigint",
  string: "string",
  bytes: "Uint8Array",
  sockaddr: "SocketAddress",
  object: "NldevAttributes",
  table: "NldevAttributes[]",
  driver: "DriverField[]",
};

function messageTypes(): string {
  const union = (values: object): string => Object.keys(values).map((name) => `"${name}"`).join(" | ");
  const members = Object.entries(ATTRIBUTES).map(([name, spec]) => {
    const enums = spec.enum ? [spec.enum, ...Object.values(spec.enumIn ?? {})] : [];
    return `  ${name}?: ${[...enums, VALUE_TYPES[spec.type]].join(" | ")};\n`;
  });
  return `import type { DriverField, RawAttribute, SocketAddress } from "../schema/values.ts";

export type NldevCommand = ${union(COMMANDS)};
${Object.entries(ENUMS).map(([name, values]) => `export type ${name} = ${union(values)};\n`).join("")}
/** The attributes of a message, or of one row of a table. An enum value that has no name is a number. */
export interface NldevAttributes {
${members.join("")}  unknown?: RawAttribute[];
}
`;
}

function readerCase({ name, type, enum: enumName }: Descriptor, descriptor: number): string {
  const start = `      case ${Member.Attribute + descriptor}: row.${name} =`;
  if (type === "u64") return `${start} cursor.view.getBigUint64(at * 4 + 4, true); at += 3; break;\n`;
  if (type !== "u8" && type !== "u32") return "";
  return `${start} ${enumName ? `${enumName}[words[at + 1]] ?? ` : ""}words[at + 1]; at += 2; break;\n`;
}

function objectReader(): string {
  const enumTable = (name: EnumName): string => {
    const names = namesByValue(ENUMS[name]).map((value) => value ? `"${value}"` : "");
    return `const ${name}: (string | undefined)[] = [${names.join(",")}];\n`;
  };
  return `export interface Cursor {
  readonly words: Uint32Array;
  readonly view: DataView;
  at: number;
  constant(address: number): string;
  value(): unknown;
}

${(Object.keys(ENUMS) as EnumName[]).map(enumTable).join("")}
// Makes plain objects, but unlike a literal it leaves room inside them for the members that follow.
const Row = function () {} as unknown as { new (): Record<string, unknown>; prototype: object };
Row.prototype = Object.prototype;

/** Each attribute has its own store, so that the engine sees few shapes at each. */
export function readMembers(cursor: Cursor): Record<string, unknown> {
  const row = new Row();
  const words = cursor.words;
  for (let at = cursor.at;;) {
    switch (words[at]) {
      case ${Member.End}: cursor.at = at + 1; return row;
      case ${Member.Named}: cursor.at = at + 2; row[cursor.constant(words[at + 1])] = cursor.value(); at = cursor.at; break;
${descriptors.map(readerCase).join("")}      default: throw new Error("The core's index does not match this reader.");
    }
  }
}
`;
}

export function generateNldev(): Record<string, string> {
  return {
    "assembly/generated/netlink.ts": coreTables(),
    "src/protocol/generated/nldev.ts": messageTypes(),
    "src/protocol/generated/read-members.ts": objectReader(),
  };
}
