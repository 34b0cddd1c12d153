// Writes the kinds of value that only subnet management packets have.
import { big16 } from "../bytes";
import { DirectedRoute } from "../generated/mad-fields";
import { Field, withoutTrailingZeros } from "../layout/field";
import { fieldName } from "../layout/table";
import { writeChar } from "../output/buffer";
import { writeDecimal } from "../output/numbers";
import { BARE, beginArray, beginText, endArray, endText, span } from "../output/structure";
import { putHex, putText } from "../output/values";

/** Text up to its first zero byte. It comes from the node, and need not be UTF-8. */
export function putTextField(mad: usize, field: Field): void {
  const start = mad + field.offset;
  const capacity = <usize>field.end - field.offset;
  let length: usize = 0;
  while (length < capacity && load<u8>(start + length) != 0) length++;
  putText(fieldName(field), start, length);
}

/** A directed route as infiniband-diags write it: `0,1,7`. Bytes past the hop count mean nothing. */
export function putPathField(mad: usize, field: Field): void {
  if (!beginText(fieldName(field))) return;
  const length = min(<usize>DirectedRoute.readHopCount(mad) + 1, <usize>field.end - field.offset);
  for (let hop: usize = 0; hop < length; hop++) {
    if (hop > 0) writeChar(",");
    writeDecimal(load<u8>(mad + field.offset + hop));
  }
  endText();
}

/** A table of 16-bit entries, without the empty ones at its end. */
export function putWordsField(mad: usize, field: Field): void {
  const start = mad + field.offset;
  const size = withoutTrailingZeros(start, <usize>field.end - field.offset);
  beginArray(fieldName(field));
  for (let offset: usize = 0; offset < size; offset += 2) {
    span(start + offset, 2);
    putHex(BARE, big16(start + offset), false);
  }
  endArray();
}
