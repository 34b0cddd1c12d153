import { wasmBytes } from "./wasm-bytes.ts";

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

let compiled: WebAssembly.Module | undefined;

/** One instance of the core, with its own memory and state. `Exports` names the functions that its user calls. */
export class Core<Exports = unknown> {
  readonly exports: CoreExports & Exports;

  constructor() {
    compiled ??= new WebAssembly.Module(wasmBytes());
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
