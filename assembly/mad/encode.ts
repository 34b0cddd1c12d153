// Builds a MAD from a list of fields. Each is a length byte and its name, then a length byte and its big-endian value.
import { EncodeFault } from "../generated/abi";
import { Layout } from "../generated/layouts";
import { MAD_SIZE } from "../generated/mad";
import { setField } from "../layout/encode";
import { fieldAt, findField, NO_FIELD } from "../layout/table";
import { outputStart } from "../memory";
import { clearOutput, out } from "../output/buffer";
import { layoutOf, routeLayoutOf } from "./layout";

let failedField: u32 = 0;

/** The place in its list of the field at which the last encoding failed. */
export function encodeFailedField(): u32 {
  return failedField;
}

/** `class` and `attribute` must come before the attribute's fields. Returns the MAD's length or an `EncodeFault`. */
export function encodeMad(at: usize, size: usize): i32 {
  const mad = outputStart();
  clearOutput();
  memory.fill(mad, 0, MAD_SIZE);
  failedField = 0;
  for (const end = at + size; at < end; failedField++) {
    const name = at + 1,
      nameLength = <usize>load<u8>(at),
      value = name + nameLength + 1;
    if (value > end) return EncodeFault.BadStep;
    at = value + load<u8>(value - 1);
    let field = findField(Layout.MadHeader, name, nameLength);
    if (field == NO_FIELD) field = findField(layoutOf(mad), name, nameLength);
    if (field == NO_FIELD) field = findField(routeLayoutOf(mad), name, nameLength);
    if (at > end || field == NO_FIELD) return EncodeFault.BadStep;
    const status = setField(mad, fieldAt(field), value, at - value);
    if (status < 0) return status;
  }
  out.cursor = mad + MAD_SIZE;
  return <i32>MAD_SIZE;
}
