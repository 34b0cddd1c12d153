import { RdmamonError } from "./errors.ts";

/** Unlike `instanceof`, this also knows a buffer from another realm, such as a frame or Node.js's `vm`. */
export function isBuffer(value: unknown): value is ArrayBuffer {
  return /^\[object (Shared)?ArrayBuffer\]$/.test(Object.prototype.toString.call(value));
}

/** A view of a caller's bytes, without a copy. Anything else is refused as `invalid`, and `what` names it there. */
export function asBytes(value: unknown, what: string): Uint8Array {
  if (value instanceof Uint8Array) return value;
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  if (isBuffer(value)) return new Uint8Array(value);
  const given = value === null ? "null" : Array.isArray(value) ? "an array" : `of type ${typeof value}`;
  throw new RdmamonError("invalid", `${what} must be a Uint8Array or an ArrayBuffer, but this is ${given}.`);
}
