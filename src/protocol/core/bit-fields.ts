import { EncodeFault, Format } from "../schema/abi.ts";
import { type BitField, type BitOrder, describeField } from "../schema/layout.ts";
import { type Core, sharedCore } from "./instance.ts";

interface BitFieldExports {
  read_fields(count: number, size: number): number;
  write_fields(count: number, size: number): number;
}

/** A number for a field of up to 64 bits, and the bytes of a wider one. */
export type BitFieldValue = bigint | Uint8Array;

/** Reads and writes a layout that is not compiled into the core, with one call into it for all the fields. */
export class BitFieldCodec {
  readonly #fields: readonly BitField[];
  readonly #descriptors: Uint8Array;

  constructor(fields: readonly BitField[], order: BitOrder) {
    this.#fields = fields;
    this.#descriptors = new Uint8Array(Uint16Array.from(fields.flatMap((field) => describeField(field, order))).buffer);
  }

  /** The fields' values, in their order. Throws if `bytes` end before a field does. */
  read(bytes: Uint8Array): BitFieldValue[] {
    const core = this.#coreWith(bytes);
    if (core.exports.read_fields(this.#fields.length, bytes.length) < 0) {
      throw new RangeError(`${bytes.length} bytes do not fit this layout.`);
    }
    const output = core.output();
    const numbers = new BigUint64Array(output.buffer, output.byteOffset, this.#fields.length);
    return this.#fields.map(({ bit, width }, i) =>
      width > 64 ? new Uint8Array(bytes.subarray(bit / 8, (bit + width) / 8)) : numbers[i]
    );
  }

  /** A structure of `size` bytes with these values, one for each field, and zeros elsewhere. */
  write(values: readonly BitFieldValue[], size: number): Uint8Array {
    const numbers = new BigUint64Array(this.#fields.length);
    for (const [i, { bit, width }] of this.#fields.entries()) {
      const value = values[i];
      const fits = typeof value === "bigint"
        ? width <= 64 && BigInt.asUintN(width, value) === value
        : width > 64 && value.length <= width / 8;
      if (!fits) throw new RangeError(`The value for the field at bit ${bit} does not fit its ${width} bits.`);
      if (typeof value === "bigint") numbers[i] = value;
    }
    const core = this.#coreWith(new Uint8Array(numbers.buffer));
    if (core.exports.write_fields(this.#fields.length, size) === EncodeFault.TooLong) {
      throw new RangeError(`${size} bytes do not fit this layout.`);
    }
    const bytes = core.output().slice();
    for (const [i, { bit }] of this.#fields.entries()) {
      const value = values[i];
      if (typeof value !== "bigint") bytes.set(value, bit / 8);
    }
    return bytes;
  }

  #coreWith(payload: Uint8Array): Core<BitFieldExports> {
    const core = sharedCore<BitFieldExports>();
    core.exports.reset(Format.Index, 0);
    const input = new Uint8Array(this.#descriptors.length + payload.length);
    input.set(this.#descriptors);
    input.set(payload, this.#descriptors.length);
    core.setInput(input);
    return core;
  }
}
