import type { LayoutTable } from "./layout.ts";
import { MAD_TABLE } from "./mad.ts";
import { WIRE_TABLE } from "./wire.ts";

/**
 * The tables of fixed layouts that are compiled into the core. For a table `Wire` with a layout `Bth`, the build makes
 * `Layout.WireBth` in assembly/generated/layouts.ts, and a reader of each field, such as `Bth.readPsn(at)`, in
 * assembly/generated/wire-fields.ts.
 */
export const COMPILED_LAYOUTS: Readonly<Record<string, LayoutTable>> = {
  Mad: MAD_TABLE,
  Wire: WIRE_TABLE,
};
