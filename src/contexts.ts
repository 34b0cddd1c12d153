/**
 * Decodes the raw hardware contexts of hns and mlx5 adapters. The layouts are in this entry point alone, so that
 * programs that do not need them do not load them. mlx5's have met no dump from a real adapter.
 *
 * @module
 */
export { decodeContext } from "./protocol/contexts/decode.ts";
export type { ContextSegment, DecodedContext, UndecodedContext } from "./protocol/contexts/decode.ts";
export type { ContextValue } from "./protocol/contexts/fields.ts";
export type { ContextMeaning, ContextQueue, RetryCount } from "./protocol/contexts/meaning.ts";
export { CONTEXT_LAYOUTS } from "./protocol/schema/contexts/layouts.ts";
export type {
  ContextFieldFormat,
  ContextFieldTable,
  ContextKind,
  ContextLayout,
} from "./protocol/schema/contexts/types.ts";
