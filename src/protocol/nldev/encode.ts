import { runEncoder } from "../core/netlink.ts";
import { RdmamonError } from "../../base/errors.ts";
import type { NldevAttributes, NldevCommand } from "../generated/nldev.ts";
import { EncodeFault, Limit, Step } from "../schema/abi.ts";
import { NLDEV_CLIENT, NLM_F_REQUEST } from "../schema/netlink.ts";
import { ATTRIBUTES, type AttributeSpec, COMMAND_SCOPES, COMMANDS, ENUMS, type Scope } from "../schema/nldev.ts";
import { packSocketAddress } from "./socket-address.ts";
import type { DriverField, RawAttribute, SocketAddress } from "../schema/values.ts";

/** What `encodeNetlink` takes. A decoded nldev message has this shape. */
export interface NldevRequest {
  command: NldevCommand | number;
  attributes?: NldevAttributes;
  /** The default is `NLM_F_REQUEST`. Add 0x4 for an acknowledgement and 0x300 for a dump. */
  flags?: number;
  seq?: number;
  port_id?: number;
  big_endian?: boolean;
}

const FAULTS: Readonly<Record<number, string>> = {
  [EncodeFault.OutOfRange]: "does not fit its type",
  [EncodeFault.TooLong]: "is longer than the 65,531 bytes that an attribute holds",
  [EncodeFault.TooDeep]: `is nested more than ${Limit.Nesting} deep`,
};
const NO_BYTES = new Uint8Array(0);

function invalid(path: string, problem: string): RdmamonError {
  return new RdmamonError("invalid", `Cannot encode the message: ${path} ${problem}.`);
}

function own<Value>(table: Readonly<Record<string, Value>>, key: unknown): Value | undefined {
  return typeof key === "string" && Object.hasOwn(table, key) ? table[key] : undefined;
}

function checkedUnsigned(value: unknown, bits: number, path: string): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= 0 && value < 2 ** bits) return value;
  throw invalid(path, `must be a whole number below 2^${bits}`);
}

function checkedArray<Item>(value: unknown, path: string): Item[] {
  if (Array.isArray(value) && value.every((item) => typeof item === "object" && item !== null)) return value;
  throw invalid(path, "must be an array of objects");
}

/** Flattens attributes into the steps of the core's encoder, and remembers each one's path for errors. */
class Steps {
  readonly list: { step: number; id: number; payload: Uint8Array; path: string }[] = [];
  #depth = 0;

  #add(step: number, id: number, payload: Uint8Array, path: string): void {
    this.list.push({ step, id, payload, path });
  }

  #nest(id: number, path: string, addContents: () => void): void {
    if (++this.#depth > Limit.Nesting) throw invalid(path, FAULTS[EncodeFault.TooDeep]);
    this.#add(Step.Open, id, NO_BYTES, path);
    addContents();
    this.#add(Step.Close, id, NO_BYTES, path);
    this.#depth--;
  }

  #bytes(id: number, value: unknown, path: string): void {
    if (!(value instanceof Uint8Array)) throw invalid(path, "must be a Uint8Array");
    this.#add(Step.Bytes, checkedUnsigned(id, 14, `the type of ${path}`), value, path);
  }

  #integer(spec: AttributeSpec, value: unknown, scope: Scope, path: string): void {
    const enumName = spec.enumIn?.[scope] ?? spec.enum;
    const number = enumName && typeof value === "string" ? own<number>(ENUMS[enumName], value) : value;
    if (typeof number !== "bigint" && !Number.isSafeInteger(number)) {
      throw invalid(
        path,
        `must be a whole number${enumName ? ` or one of ${Object.keys(ENUMS[enumName]).join(", ")}` : ""}`,
      );
    }
    const exact = BigInt(number as number);
    if (exact >= 2n ** 64n || exact < -(2n ** 63n)) throw invalid(path, FAULTS[EncodeFault.OutOfRange]);
    const payload = new Uint8Array(8);
    new DataView(payload.buffer).setBigUint64(0, exact, true);
    this.#add(exact < 0 ? Step.NegativeInteger : Step.Integer, spec.id, payload, path);
  }

  #row({ entry, bare, scope = "default" }: AttributeSpec, row: object, path: string): void {
    const keys = Object.keys(row);
    if (keys.length === 1 && keys[0] === bare) this.members(row, scope, `${path}.`);
    else this.#nest(ATTRIBUTES[entry!].id, path, () => this.members(row, scope, `${path}.`));
  }

  #driverField({ key, type, print_type, value }: DriverField, path: string): void {
    this.#value(ATTRIBUTES.driver_string, key, "default", `${path}.key`);
    if (print_type !== undefined) {
      this.#value(ATTRIBUTES.driver_print_type, print_type, "default", `${path}.print_type`);
    }
    if (typeof type === "number") return this.#bytes(type, value, `${path}.value`);
    if (!/^(string|[su](32|64))$/.test(type)) throw invalid(`${path}.type`, "must be string, u32, s32, u64 or s64");
    this.#value(ATTRIBUTES[`driver_${type}`], value, "default", `${path}.value`);
  }

  #value(spec: AttributeSpec, value: unknown, scope: Scope, path: string): void {
    switch (spec.type) {
      case "string":
        if (typeof value !== "string" || value.includes("\0")) throw invalid(path, "must be a string without NUL");
        return this.#add(Step.String, spec.id, new TextEncoder().encode(value), path);
      case "bytes":
        return this.#bytes(spec.id, value, path);
      case "sockaddr": {
        const packed = packSocketAddress(value as SocketAddress);
        if (!packed) throw invalid(path, "is not a socket address");
        return this.#add(Step.SocketAddress, spec.id, packed, path);
      }
      case "object":
        return this.#nest(spec.id, path, () => this.members(value, scope, `${path}.`));
      case "table":
      case "driver":
        return this.#nest(spec.id, path, () => {
          checkedArray<DriverField>(value, path).forEach((row, i) => {
            if (spec.type === "table") this.#row(spec, row, `${path}[${i}]`);
            else this.#driverField(row, `${path}[${i}]`);
          });
        });
      default:
        return this.#integer(spec, value, scope, path);
    }
  }

  members(attributes: unknown, scope: Scope, prefix: string): void {
    if (typeof attributes !== "object" || attributes === null) throw invalid(prefix.slice(0, -1), "must be an object");
    for (const [name, value] of Object.entries(attributes)) {
      const path = prefix + name, spec = own(ATTRIBUTES, name);
      if (value === undefined) continue;
      if (spec) this.#value(spec, value, scope, path);
      else if (name !== "unknown") throw invalid(path, "is not an nldev attribute");
      else {checkedArray<RawAttribute>(value, path).forEach(({ type, data }, i) =>
          this.#bytes(type, data, `${path}[${i}]`)
        );}
    }
  }

  pack(): Uint8Array {
    const sizeOf = (payload: Uint8Array): number => 8 + Math.ceil(payload.length / 4) * 4;
    const size = this.list.reduce((sum, { payload }) => sum + sizeOf(payload), 0);
    if (size > Limit.Record) throw invalid("it", "is larger than 16 MiB");
    const bytes = new Uint8Array(size), view = new DataView(bytes.buffer);
    let at = 0;
    for (const { step, id, payload } of this.list) {
      view.setUint16(at, step, true);
      view.setUint16(at + 2, id, true);
      view.setUint32(at + 4, payload.length, true);
      bytes.set(payload, at + 8);
      at += sizeOf(payload);
    }
    return bytes;
  }
}

/** Encodes one nldev message, with its attributes in the order of their keys. Throws `invalid` for a wrong value. */
export function encodeNetlink(message: NldevRequest): Uint8Array {
  if (typeof message !== "object" || message === null) throw invalid("it", "must be an object");
  const { command, attributes = {}, flags = NLM_F_REQUEST, seq = 0, port_id = 0, big_endian = false } = message;
  const operation = typeof command === "number" ? checkedUnsigned(command, 10, "command") : own(COMMANDS, command);
  if (operation === undefined) throw invalid(`"${command}"`, "is not an nldev command");
  const name = Object.keys(COMMANDS).find((known) => COMMANDS[known] === operation);
  const steps = new Steps();
  steps.members(attributes, own(COMMAND_SCOPES, name) ?? "default", "attributes.");
  const result = runEncoder(steps.pack(), {
    type: NLDEV_CLIENT << 10 | operation,
    flags: checkedUnsigned(flags, 16, "flags"),
    seq: checkedUnsigned(seq, 32, "seq"),
    portId: checkedUnsigned(port_id, 32, "port_id"),
    bigEndian: big_endian,
  });
  if (result instanceof Uint8Array) return result;
  throw invalid(steps.list[result.step].path, FAULTS[result.fault]);
}
