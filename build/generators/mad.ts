// Turns the MAD table into the core's constants and the type of a message's fields. layouts.ts makes the rest.
import {
  attributeNumber,
  CLASS_ATTRIBUTES,
  MAD_ENUMS,
  MAD_LAYOUTS,
  MAD_SIZE,
  type MadClassName,
  type MadEnumName,
  PERF_CAPABILITIES_2,
  ROUTE_LAYOUTS,
} from "../../src/protocol/schema/mad.ts";
import { constEnum, staticArray } from "./assembly.ts";
import { madFieldsType } from "./mad-fields-type.ts";

function coreTables(): string {
  const classes = Object.entries(CLASS_ATTRIBUTES) as [MadClassName, MadEnumName][];
  const keys = Object.entries(MAD_LAYOUTS).map(([name, layout]) =>
    MAD_ENUMS.Class[layout.class] << 16 | attributeNumber(layout.class, name)!
  );
  const attributeEnums = classes.map(([, names]) => `Names.${names}`);
  return [
    `import { Names } from "./layouts";\n`,
    `export const MAD_SIZE: usize = ${MAD_SIZE};\n`,
    constEnum("MadClass", MAD_ENUMS.Class),
    constEnum("Method", MAD_ENUMS.Method),
    constEnum("CommonAttribute", MAD_ENUMS.CommonAttribute),
    constEnum("Cm", MAD_ENUMS.CmAttribute),
    constEnum("Trap", MAD_ENUMS.Trap),
    constEnum("PerfCapability2", PERF_CAPABILITIES_2),
    staticArray("NAMED_CLASSES", "u8", classes.map(([name]) => MAD_ENUMS.Class[name])),
    `export const CLASS_ATTRIBUTES: StaticArray<i32> = [${attributeEnums.join(", ")}];\n`,
    staticArray("ATTRIBUTE_KEYS", "u32", keys),
  ].join("");
}

export function generateMad(): Record<string, string> {
  return {
    "assembly/generated/mad.ts": coreTables(),
    "src/protocol/generated/mad.ts": madFieldsType({ ...MAD_LAYOUTS, ...ROUTE_LAYOUTS }),
  };
}
