// Sets a field to a value that comes from the host.
import { EncodeFault } from "../generated/abi";
import { Field, largestValue, writeField } from "./field";

/** The value is a big-endian number, or the first bytes of a field of over 64 bits. Returns 0 or an `EncodeFault`. */
export function setField(at: usize, field: Field, value: usize, size: usize): i32 {
  const width = <usize>field.width;
  if (size > max<usize>(8, width >> 3)) return EncodeFault.TooLong;
  if (width > 64) {
    memory.copy(at + field.offset, value, size);
    return 0;
  }
  let number: u64 = 0;
  for (let i: usize = 0; i < size; i++) number = (number << 8) | load<u8>(value + i);
  if (number > largestValue(field)) return EncodeFault.OutOfRange;
  writeField(at, field, number);
  return 0;
}
