// The MAD codec's side of the ABI, which docs/abi.md describes.
import { packet } from "../capture/packet";
import { Limit, Status } from "../generated/abi";
import { MAD_SIZE } from "../generated/mad";
import { inputStart } from "../memory";
import { clearOutput } from "../output/buffer";
import { clearRoute, keepAddresses } from "../packet/route";
import { encodeFailedField, encodeMad } from "./encode";
import { dissectMad } from "./message";

/** Decodes one MAD, without a packet around it, as the next frame. */
export function decode_mad(size: usize): i32 {
  clearOutput();
  if (size > MAD_SIZE) return Status.TooLarge;
  packet.frame++;
  clearRoute();
  keepAddresses();
  dissectMad(inputStart(), size);
  return Status.Finished;
}

export function encode_mad(size: usize): i32 {
  return encodeMad(inputStart(), min<usize>(size, Limit.Record));
}

export function encode_failed_field(): u32 {
  return encodeFailedField();
}
