// Every stand-in is remembered to the end, so their number is what bounds the memory of a redaction.
import { RdmamonError } from "../../base/errors.ts";

/** Of each kind of name, of GUIDs and of addresses. */
export const MAX_STAND_INS: number = 200_000;
/** Each address adds a prefix for every bit that it does not share: up to 24 for IPv4, and 128 for IPv6. */
export const MAX_PREFIXES: number = 2_000_000;

/** Throws unless `known` has room for one more. `what` is in the plural. */
export function requireRoom(known: { size: number }, what: string, limit: number = MAX_STAND_INS): void {
  if (known.size < limit) return;
  throw new RdmamonError(
    "too_large",
    `The recording has too many different ${what} to redact. Choose a part with --since, --at or --device.`,
  );
}
