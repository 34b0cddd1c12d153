// A raw context, as the Resources view shows it.
import { ContextLister } from "../../../analysis/contexts/list.ts";
import { RdmamonError } from "../../../base/errors.ts";
import { printable } from "../../../base/text/escape.ts";
import { type ContextField, isZero } from "../../../protocol/contexts/fields.ts";
import type { ContextMeaning } from "../../../protocol/contexts/meaning.ts";
import { apparentDriver, type RawContext, readContext } from "../../../protocol/contexts/read.ts";
import type { Field } from "../../../protocol/core/layout.ts";
import { CONTEXT_KINDS, type ContextKind } from "../../../protocol/schema/contexts/types.ts";
import type { Source } from "../../../sources/source.ts";
import { formatField, meaningLines, MLX5_CAVEAT } from "../../contexts/phrases.ts";
import { inPageTerms } from "../page-terms.ts";
import { RESOURCE_TABLES } from "./kinds.ts";
import type { Resource } from "./reader.ts";

export interface ContextDetail {
  bytes: Uint8Array;
  /** Empty if the bytes fit no layout. */
  tree: Field[];
  /** Why they fit none, or how far their layout can be trusted. */
  note?: string;
}

/** For a row of one of the raw tables. */
function decodeRow({ kind, attributes: { res_raw = new Uint8Array(0) }, driver }: Resource): RawContext {
  return readContext(RESOURCE_TABLES[kind].source as ContextKind, res_raw, apparentDriver(res_raw) ?? driver);
}

/** A table asks for a row's cells each time it filters or sorts. */
const meanings = new WeakMap<Resource, ContextMeaning>();

export function meaningOfRow(resource: Resource): ContextMeaning {
  if (!meanings.has(resource)) meanings.set(resource, decodeRow(resource).meaning ?? {});
  return meanings.get(resource)!;
}

async function contextOf(source: Source, resource: Resource): Promise<RawContext | undefined> {
  const { device, attributes } = resource;
  const spec = RESOURCE_TABLES[resource.kind];
  if (spec.raw) return decodeRow(resource);
  const kind = CONTEXT_KINDS.find((kind) => kind === spec.source);
  const id = spec.id && attributes[spec.id] as number | undefined;
  if (!kind || id === undefined) return undefined;
  try {
    const { contexts } = await new ContextLister(source, device, { kind, query: { id, port: attributes.port_index } })
      .list();
    return contexts[0]?.context;
  } catch (error) {
    // Most captures hold no raw contexts, and the raw tables report the kernel's refusals.
    if (!(error instanceof RdmamonError)) throw error;
  }
}

function branch(label: string, fields: readonly ContextField[], offset: number, length: number): Field {
  const children = fields.map((field) => ({
    label: `${field.name}: ${formatField(field)}`,
    offset: field.offset,
    length: field.length,
    children: [],
  }));
  return { label, offset, length, children };
}

export async function contextDetail(source: Source, resource: Resource): Promise<ContextDetail | undefined> {
  const context = await contextOf(source, resource);
  if (!context) return undefined;
  const { bytes } = context;
  if (context.error !== undefined) {
    return { bytes, tree: [], note: printable(inPageTerms(`Not decoded. ${context.error}`)) };
  }
  const { meaning, fields, layout, segments = [] } = context;
  // The meaning comes from several fields, so it marks no bytes.
  const unmarked = (label: string, children: Field[] = []): Field => ({ label, offset: 0, length: 0, children });
  const tree = [
    unmarked(
      `${layout.driver} ${layout.name}`,
      meaningLines(meaning).map(([label, text]) => unmarked(`${label}: ${text}`)),
    ),
    branch("fields that are not zero", fields.filter((field) => !isZero(field)), 0, 0),
    branch("fields that are zero", fields.filter(isZero), 0, 0),
    ...segments.map(({ name, fields, offset, length }) => branch(`${name} segment`, fields, offset, length)),
  ];
  return { bytes, tree, note: layout.driver === "mlx5" ? MLX5_CAVEAT : undefined };
}
