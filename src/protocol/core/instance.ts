import { WASM_HEX } from "../generated/wasm.ts";

/** The core's exports; docs/abi.md describes them. */
export interface CoreExports {
  memory: WebAssembly.Memory;
  reset(format: number, flags: number): void;
  input_address(): number;
  output_address(): number;
  output_length(): number;
  feed(size: number): number;
  finish(): number;
  packets_read(): bigint;
  bytes_read(): bigint;
  filter_commands(size: number): number;
  filter_devices(size: number): number;
  filter_time(since: bigint, sinceIsOffset: boolean, until: bigint, untilIsOffset: boolean): void;
  write_totals(format: number): void;
  decode_netlink(family: number, size: number): number;
  encode_netlink(size: number, type: number, flags: number, seq: number, portId: number, bigEndian: boolean): number;
  encode_failed_step(): number;
  decode_text(size: number): void;
}

/** Node.js 20 lacks `Uint8Array.fromHex`. */
function fromHex(text: string): Uint8Array<ArrayBuffer> {
  const native = (Uint8Array as { fromHex?: (text: string) => Uint8Array<ArrayBuffer> }).fromHex;
  if (native) return native(text);
  return Uint8Array.from({ length: text.length / 2 }, (_, i) => parseInt(text.slice(2 * i, 2 * i + 2), 16));
}

let compiled: WebAssembly.Module | undefined;

/** One instance of the core, with its own memory and state. `Exports` names the functions that its user calls. */
export class Core<Exports = unknown> {
  readonly exports: CoreExports & Exports;

  constructor() {
    compiled ??= new WebAssembly.Module(fromHex(WASM_HEX));
    this.exports = new WebAssembly.Instance(compiled).exports as unknown as CoreExports & Exports;
  }

  /** Copies bytes to where the core's next call reads them, and returns their length. */
  setInput(bytes: Uint8Array): number {
    new Uint8Array(this.exports.memory.buffer).set(bytes, this.exports.input_address());
    return bytes.length;
  }

  /** What the last call wrote. The next call overwrites it. */
  output(): Uint8Array {
    return new Uint8Array(this.exports.memory.buffer, this.exports.output_address(), this.exports.output_length());
  }
}

let shared: Core | undefined;

/** The instance for calls that start and finish at once. Call `reset` before any that reads input or writes output. */
export function sharedCore<Exports = unknown>(): Core<Exports> {
  return (shared ??= new Core()) as Core<Exports>;
}
