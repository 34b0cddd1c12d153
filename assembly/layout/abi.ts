// Reads and writes layouts whose tables the host supplies with each call. src/protocol/core/bit-fields.ts is that host.
// The input starts with `count` descriptors. Fields of over 64 bits are plain bytes, which the host copies itself.
import { EncodeFault, Limit, Status } from "../generated/abi";
import { inputStart, outputStart } from "../memory";
import { clearOutput, out, reserve } from "../output/buffer";
import { DESCRIPTOR_SIZE, Field, largestValue, readField, writeField } from "./field";

const MAX_FIELDS: usize = 0x10000;


@inline function descriptor(index: usize): Field {
  return changetype<Field>(inputStart() + index * DESCRIPTOR_SIZE);
}

/** The structure's `size` bytes follow the descriptors. The output is a 64-bit value for each field. */
export function read_fields(count: usize, size: usize): i32 {
  clearOutput();
  if (count > MAX_FIELDS || size > <usize>Limit.Chunk) return Status.TooLarge;
  const structure = inputStart() + count * DESCRIPTOR_SIZE;
  reserve(count << 3);
  for (let i: usize = 0; i < count; i++) {
    const field = descriptor(i);
    if (<usize>field.end > size) return Status.Truncated;
    store<u64>(out.cursor, field.width > 64 ? 0 : readField(structure, field));
    out.cursor += 8;
  }
  return Status.Finished;
}

/** A 64-bit value for each field follows the descriptors. The output is `size` bytes. Returns 0 or an `EncodeFault`. */
export function write_fields(count: usize, size: usize): i32 {
  clearOutput();
  if (count > MAX_FIELDS || size > <usize>Limit.Chunk) return EncodeFault.TooLong;
  const values = inputStart() + count * DESCRIPTOR_SIZE;
  reserve(size);
  memory.fill(outputStart(), 0, size);
  for (let i: usize = 0; i < count; i++) {
    const field = descriptor(i);
    const value = load<u64>(values + (i << 3));
    if (<usize>field.end > size || field.offset >= field.end) return EncodeFault.TooLong;
    if (field.width > 64) continue;
    if (value > largestValue(field)) return EncodeFault.OutOfRange;
    writeField(outputStart(), field, value);
  }
  out.cursor = outputStart() + size;
  return 0;
}
