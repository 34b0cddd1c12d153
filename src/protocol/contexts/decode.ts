// A context as plain data: what the library returns, and `-j` prints.
import { RdmamonError } from "../../base/errors.ts";
import { CONTEXT_KINDS, type ContextKind } from "../schema/contexts/types.ts";
import { type ContextField, type ContextValue, valueName } from "./fields.ts";
import type { ContextMeaning } from "./meaning.ts";
import { type RawContext, readContext } from "./read.ts";

export interface ContextSegment {
  /** `info`, `command`, `resource`, `terminate`, `menu` or `unknown`. */
  name: string;
  /** In bytes, within the dump. */
  offset: number;
  length: number;
  fields: Record<string, ContextValue>;
}

export interface DecodedContext extends ContextMeaning {
  driver: string;
  kind: ContextKind;
  /** The `name` of its entry in `CONTEXT_LAYOUTS`. */
  layout: string;
  /** Every field, under the driver's name for it. */
  fields: Record<string, ContextValue>;
  /** For the fields that hold a member of an enum: that member's name. */
  names: Record<string, string>;
  /** The framing of an mlx5 dump. */
  segments?: ContextSegment[];
  error?: undefined;
}

export interface UndecodedContext {
  /** Null if it is not known. */
  driver: string | null;
  kind: ContextKind;
  /** Why the bytes fit no layout. */
  error: string;
  data: Uint8Array;
  fields?: undefined;
}

function valuesByName(fields: readonly ContextField[]): Record<string, ContextValue> {
  const values: Record<string, ContextValue> = {};
  for (const { name, value } of fields) values[name] = value;
  return values;
}

function enumNames(fields: readonly ContextField[]): Record<string, string> {
  const names: Record<string, string> = {};
  for (const field of fields) {
    const name = valueName(field);
    if (name !== undefined) names[field.name] = name;
  }
  return names;
}

export function toPlainContext(context: RawContext): DecodedContext | UndecodedContext {
  const { driver, kind, bytes } = context;
  if (context.error !== undefined) return { driver: driver ?? null, kind, error: context.error, data: bytes };
  const { layout, meaning, fields, segments } = context;
  return {
    driver: layout.driver,
    kind,
    layout: layout.name,
    ...Object.fromEntries(Object.entries(meaning).filter(([, value]) => value !== undefined)),
    fields: valuesByName(fields),
    names: enumNames(fields),
    ...segments && { segments: segments.map((segment) => ({ ...segment, fields: valuesByName(segment.fields) })) },
  };
}

/**
 * Decodes the `res_raw` of a QP, CQ, MR or SRQ. An mlx5 dump tells its own driver, and hns's need `driver`. Bytes that
 * fit no layout give `error` and no `fields`; only a wrong argument throws an `RdmamonError`.
 *
 * @example
 * ```ts
 * const context = decodeContext("qp", row.res_raw, { driver: "hns" });
 * if (context.fields) console.log(context.state, context.remote_address, context.fields.sq_cur_psn);
 * ```
 */
export function decodeContext(
  kind: ContextKind,
  bytes: Uint8Array,
  options: { driver?: string } = {},
): DecodedContext | UndecodedContext {
  if (!CONTEXT_KINDS.includes(kind)) {
    throw new RdmamonError("invalid", `The kind must be one of ${CONTEXT_KINDS.join(", ")}, not "${String(kind)}".`);
  }
  if (!(bytes instanceof Uint8Array)) {
    throw new RdmamonError(
      "invalid",
      "The context must be a Uint8Array. For rdma's `data`, use Uint8Array.from(data).",
    );
  }
  const driver = options?.driver;
  if (typeof options !== "object" || (driver !== undefined && typeof driver !== "string")) {
    throw new RdmamonError("invalid", 'Give the driver by name, as in { driver: "hns" }.');
  }
  return toPlainContext(readContext(kind, new Uint8Array(bytes), driver));
}
