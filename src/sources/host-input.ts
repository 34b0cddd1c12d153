// Lets the portable entry points take this host as an input, without importing the code that reads it.
import type { Source } from "./source.ts";

/** Stands for this host where a function otherwise takes a capture. `thisHost` in `rdmamon/live` returns one. */
export interface HostInput {
  readonly kind: "live host";
}

export type SourceWithRemarks = Source & { remarks(): string[] };

const OPENERS: WeakMap<object, () => SourceWithRemarks> = new WeakMap();

export function createHostInput(open: () => SourceWithRemarks): HostInput {
  const input: HostInput = Object.freeze({ kind: "live host" });
  OPENERS.set(input, open);
  return input;
}

export function isHostInput(input: unknown): input is HostInput {
  return OPENERS.has(input as object);
}

/** Each use gets a source of its own, since a source has one clock and two calls may run at once. */
export function openHostInput(input: HostInput): SourceWithRemarks {
  return OPENERS.get(input)!();
}
