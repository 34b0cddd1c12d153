// The input of the core's encoder: a list of steps, each with the path of its value for errors.
import { RdmamonError } from "../../base/errors.ts";
import { runEncoder } from "../core/netlink.ts";
import { EncodeFault, IntegerFlag, Limit, Step } from "../schema/abi.ts";
import { NLM_F_REQUEST } from "../schema/netlink.ts";

/** The fields of netlink's own header that a caller can set. */
export interface HeaderFields {
  flags?: number;
  seq?: number;
  port_id?: number;
  big_endian?: boolean;
}

const STEP_HEADER_SIZE = 8;
const NO_BYTES = new Uint8Array(0);

const FAULTS: Readonly<Record<number, string>> = {
  [EncodeFault.OutOfRange]: "does not fit its type",
  [EncodeFault.TooLong]: "is longer than the 65,531 bytes that an attribute holds",
  [EncodeFault.TooDeep]: `is nested more than ${Limit.Nesting} deep`,
};

export function invalid(path: string, problem: string): RdmamonError {
  return new RdmamonError("invalid", `Cannot encode the message: ${path} ${problem}.`);
}

export function checkedUnsigned(value: unknown, bits: number, path: string): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= 0 && value < 2 ** bits) return value;
  throw invalid(path, `must be a whole number below 2^${bits}`);
}

export class Steps {
  readonly #list: { step: number; argument: number; payload: Uint8Array; path: string }[] = [];
  #depth = 0;

  add(step: number, argument: number, payload: Uint8Array, path: string): void {
    this.#list.push({ step, argument, payload, path });
  }

  bytes(bytes: Uint8Array, path: string): void {
    this.add(Step.Bytes, 0, bytes, path);
  }

  /** `flags` is a sum of `IntegerFlag`s. */
  integer(value: bigint, size: number, flags: number, path: string): void {
    if (value >= 2n ** 64n || value < -(2n ** 63n)) throw invalid(path, FAULTS[EncodeFault.OutOfRange]);
    const payload = new Uint8Array(8);
    new DataView(payload.buffer).setBigUint64(0, value, true);
    this.add(Step.Integer, size | flags | (value < 0 ? IntegerFlag.Negative : 0), payload, path);
  }

  /** Wraps what `addPayload` adds in an attribute, or without a type in a record. */
  wrap(type: number | undefined, path: string, addPayload: () => void): void {
    this.add(type === undefined ? Step.OpenRecord : Step.Open, type ?? 0, NO_BYTES, path);
    addPayload();
    this.add(Step.Close, 0, NO_BYTES, path);
  }

  /** Like `wrap`, for a payload that holds attributes. The limit also ends an object that holds itself. */
  nest(type: number | undefined, path: string, addContents: () => void): void {
    if (++this.#depth > Limit.Nesting) throw invalid(path, FAULTS[EncodeFault.TooDeep]);
    this.wrap(type, path, addContents);
    this.#depth--;
  }

  /** Runs the steps, and returns the message. */
  encode(type: number, { flags = NLM_F_REQUEST, seq = 0, port_id = 0, big_endian = false }: HeaderFields): Uint8Array {
    const result = runEncoder(this.#pack(), {
      type,
      flags: checkedUnsigned(flags, 16, "flags"),
      seq: checkedUnsigned(seq, 32, "seq"),
      portId: checkedUnsigned(port_id, 32, "port_id"),
      bigEndian: big_endian,
    });
    if (result instanceof Uint8Array) return result;
    throw invalid(this.#list[result.step].path, FAULTS[result.fault]);
  }

  #pack(): Uint8Array {
    const sizeOf = (payload: Uint8Array): number => STEP_HEADER_SIZE + Math.ceil(payload.length / 4) * 4;
    const size = this.#list.reduce((sum, { payload }) => sum + sizeOf(payload), 0);
    if (size > Limit.Record) throw invalid("it", "is larger than 16 MiB");
    const bytes = new Uint8Array(size);
    const view = new DataView(bytes.buffer);
    let at = 0;
    for (const { step, argument, payload } of this.#list) {
      view.setUint16(at, step, true);
      view.setUint16(at + 2, argument, true);
      view.setUint32(at + 4, payload.length, true);
      bytes.set(payload, at + STEP_HEADER_SIZE);
      at += sizeOf(payload);
    }
    return bytes;
  }
}
