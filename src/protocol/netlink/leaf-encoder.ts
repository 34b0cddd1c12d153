// Encodes the values that hold no attributes: numbers, text, addresses, structs and C arrays.
import { lookUp } from "../../base/look-up.ts";
import { parseIpv4, parseIpv6 } from "../../base/text/address.ts";
import { IntegerFlag, Step } from "../schema/abi.ts";
import { type Family, integerSize, layOut, type MemberSpec, type ValueSpec } from "../schema/tlv.ts";
import type { SocketAddress } from "../schema/values.ts";
import { packSocketAddress } from "./socket-address.ts";
import { checkedUnsigned, invalid, type Steps } from "./steps.ts";

const utf8 = new TextEncoder();

export function checkedObject(value: unknown, path: string): Record<string, unknown> {
  if (typeof value === "object" && value !== null) return value as Record<string, unknown>;
  throw invalid(path, "must be an object");
}

export function checkedArray(value: unknown, path: string): unknown[] {
  if (Array.isArray(value)) return value;
  throw invalid(path, "must be an array");
}

function parseLinkAddress(text: unknown): Uint8Array | undefined {
  if (typeof text !== "string" || !/^([\da-f]{2}(:[\da-f]{2})*)?$/i.test(text)) return undefined;
  return Uint8Array.from(text.match(/\w\w/g) ?? [], (pair) => parseInt(pair, 16));
}

/** The payload of the types whose bytes do not depend on the host. */
function bytesOf({ type }: ValueSpec, value: unknown, path: string): Uint8Array {
  if (type === "string") {
    if (typeof value !== "string" || value.includes("\0")) throw invalid(path, "must be a string without NUL");
    return utf8.encode(`${value}\0`);
  }
  if (type === "flag") {
    if (value !== true) throw invalid(path, "must be true, or be left out");
    return new Uint8Array(0);
  }
  if (value instanceof Uint8Array) return value;
  if (type === "mac") {
    const address = parseLinkAddress(value);
    if (!address) throw invalid(path, "must be a link-layer address such as 02:00:00:00:00:01");
    return address;
  }
  if (type !== "ip") throw invalid(path, "must be a Uint8Array");
  const address = typeof value === "string" ? parseIpv4(value) ?? parseIpv6(value) : undefined;
  if (!address) throw invalid(path, "must be an IPv4 or IPv6 address");
  return address;
}

export class LeafEncoder {
  readonly #steps: Steps;
  readonly #family: Family;

  constructor(steps: Steps, family: Family) {
    this.#steps = steps;
    this.#family = family;
  }

  add(spec: ValueSpec, value: unknown, path: string): void {
    if (spec.type === "uint" || integerSize(spec.type)) return this.#integer(spec, value, path);
    if (spec.type === "struct") return this.struct(spec.struct!, value, path);
    if (spec.type === "packed") {
      return checkedArray(value, path).forEach((element, i) => this.add(spec.element!, element, `${path}[${i}]`));
    }
    if (spec.type !== "sockaddr") return this.#steps.bytes(bytesOf(spec, value, path), path);
    const packed = packSocketAddress(value as SocketAddress);
    if (!packed) throw invalid(path, "is not a socket address");
    this.#steps.add(Step.SocketAddress, 0, packed, path);
  }

  /** A member that is left out is zero. The first `written` bytes are there already. */
  struct(name: string, value: unknown, path: string, written: number = 0): void {
    const { members, size } = layOut(this.#family.structs[name]);
    const { rest, ...values } = checkedObject(value, path);
    for (const key of Object.keys(values)) {
      if (!members.some((member) => member.name === key)) throw invalid(`${path}.${key}`, `is not in ${name}`);
    }
    for (const member of members) {
      if (values[member.name] === undefined) continue;
      this.#steps.bytes(new Uint8Array(member.offset - written), path);
      this.#checkLength(member.spec, values[member.name], `${path}.${member.name}`);
      this.add(member.spec, values[member.name], `${path}.${member.name}`);
      written = member.offset + member.size;
    }
    this.#steps.bytes(new Uint8Array(size - written), path);
    if (rest !== undefined) this.add({ type: "bytes" }, rest, `${path}.rest`);
  }

  #checkLength(spec: MemberSpec, value: unknown, path: string): void {
    if (spec.length === undefined) return;
    const isPacked = spec.type === "packed";
    const { length } = isPacked ? checkedArray(value, path) : bytesOf(spec, value, path);
    if (length !== spec.length) throw invalid(path, `must have ${spec.length} ${isPacked ? "elements" : "bytes"}`);
  }

  #integer(spec: ValueSpec, value: unknown, path: string): void {
    const number = spec.flags ? this.#mask(spec.flags, value, path) : this.#number(spec.enum, value, path);
    const size = integerSize(spec.type) ?? (number < 2n ** 32n ? 4 : 8);
    const isSigned = spec.type === "s32" || spec.type === "s64";
    const flags = (isSigned ? IntegerFlag.Signed : 0) | (spec.bigEndian ? IntegerFlag.BigEndian : 0);
    this.#steps.integer(number, size, flags, path);
  }

  #number(enumName: string | undefined, value: unknown, path: string): bigint {
    const values = enumName && this.#family.enums[enumName];
    const number = values && typeof value === "string" ? lookUp(values, value) : value;
    if (typeof number === "bigint" || Number.isSafeInteger(number)) return BigInt(number as number);
    throw invalid(path, `must be a whole number${values ? ` or one of ${Object.keys(values).join(", ")}` : ""}`);
  }

  /** Flags are a list of names, in which a number stands for any other bits. */
  #mask(enumName: string, value: unknown, path: string): bigint {
    let mask = 0n;
    for (const [i, flag] of checkedArray(value, path).entries()) {
      if (typeof flag === "string") mask |= 1n << this.#number(enumName, flag, `${path}[${i}]`);
      else mask |= BigInt(checkedUnsigned(flag, 32, `${path}[${i}]`));
    }
    return mask;
  }
}
