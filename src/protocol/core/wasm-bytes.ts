import { WASM_HEX } from "../generated/wasm.ts";

/** Node.js 20 lacks `Uint8Array.fromHex`. */
function fromHex(text: string): Uint8Array<ArrayBuffer> {
  const native = (Uint8Array as { fromHex?: (text: string) => Uint8Array<ArrayBuffer> }).fromHex;
  if (native) return native(text);
  return Uint8Array.from({ length: text.length / 2 }, (_, i) => parseInt(text.slice(2 * i, 2 * i + 2), 16));
}

/** The compiled core. A release replaces this module, and reads the bytes from its bundle. */
export function wasmBytes(): Uint8Array<ArrayBuffer> {
  return fromHex(WASM_HEX);
}
