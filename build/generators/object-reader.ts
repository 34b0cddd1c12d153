// The reader that builds objects from the core's index. It has a case for each integer of the tuned path.
import { Member } from "../../src/protocol/schema/abi.ts";
import type { Enum, Family } from "../../src/protocol/schema/tlv.ts";
import { namesByValue } from "./assembly.ts";
import type { Descriptor } from "./tlv.ts";

/** The members that fill a recording, the commonest first. A store under a computed name takes several times as long. */
const COMMON_NAMES = ["stat_hwcounter_entry_name", "frame", "time", "protocol", "json"];

function readerCase({ name, spec: { type, enum: enumName } }: Descriptor, descriptor: number): string {
  const start = `      case ${Member.Attribute + descriptor}: row.${name} =`;
  // Most counters are zero, for which no bigint need be made.
  if (type === "u64") {
    return `${start} words[at + 1] | words[at + 2] ? cursor.view.getBigUint64(at * 4 + 4, true) : 0n; at += 3; break;\n`;
  }
  if (type !== "u8" && type !== "u16" && type !== "u32") return "";
  return `${start} ${enumName ? `${enumName}[words[at + 1]] ?? ` : ""}words[at + 1]; at += 2; break;\n`;
}

export function objectReader(descriptors: readonly Descriptor[], { enums }: Family): string {
  const enumTable = ([name, values]: [string, Enum]): string => {
    const names = namesByValue(values).map((value) => value ? `"${value}"` : "");
    return `const ${name}: (string | undefined)[] = [${names.join(",")}];\n`;
  };
  return `export interface Cursor {
  readonly words: Uint32Array;
  readonly view: DataView;
  at: number;
  constant(address: number): string;
  value(): unknown;
}

${Object.entries(enums).map(enumTable).join("")}
// Makes plain objects, but unlike a literal it leaves room inside them for the members that follow.
const PlainObject = function () {} as unknown as { new (): Record<string, unknown>; prototype: object };
PlainObject.prototype = Object.prototype;

function setNamed(row: Record<string, unknown>, name: string, value: unknown): void {
  switch (name) {
${
    COMMON_NAMES.map((name) => `    case "${name}": row.${name} = value; break;\n`).join("")
  }    default: row[name] = value;
  }
}

/** Each attribute has its own store, so that the engine sees few shapes at each. */
export function readMembers(cursor: Cursor): Record<string, unknown> {
  const row = new PlainObject();
  const words = cursor.words;
  for (let at = cursor.at;;) {
    switch (words[at]) {
      case ${Member.End}: cursor.at = at + 1; return row;
      case ${Member.Named}: cursor.at = at + 2; setNamed(row, cursor.constant(words[at + 1]), cursor.value()); at = cursor.at; break;
${descriptors.map(readerCase).join("")}      default: throw new Error("The core's index does not match this reader.");
    }
  }
}
`;
}
