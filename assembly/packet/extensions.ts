// Finds the extension headers and the payload of a transport packet, from the table of opcodes.
import { Extension, EXTENSION_SIZES, Opcode, OPCODE_EXTENSIONS, OPCODE_EXTENSIONS_SIZE } from "../generated/packet";
import { Bth, Deth } from "../generated/wire-fields";

export const ICRC_SIZE: usize = 4;


@inline export function isCnp(opcode: u32): bool {
  return opcode == Opcode.InfiniBandCnp || opcode == Opcode.RoceCnp;
}


@inline export function hasKnownHeaders(opcode: u32): bool {
  return OPCODE_EXTENSIONS[opcode] >= 0;
}


@inline export function hasExtension(opcode: u32, extension: i32): bool {
  return hasKnownHeaders(opcode) && ((OPCODE_EXTENSIONS[opcode] >> (<i16>extension)) & 1) != 0;
}

/** The size of the base transport header and its extensions. */
@inline export function headersSize(opcode: u32): usize {
  return Bth.END + OPCODE_EXTENSIONS_SIZE[opcode];
}

/** The address of an extension header, or 0 if the opcode lacks it or the capture cut it. */
export function findExtension(bth: usize, size: usize, extension: Extension): usize {
  const opcode = Bth.readOpcode(bth);
  if (!hasExtension(opcode, extension)) return 0;
  let offset = Bth.END;
  for (let earlier = 0; earlier < extension; earlier++) {
    if (hasExtension(opcode, earlier)) offset += EXTENSION_SIZES[earlier];
  }
  return offset + EXTENSION_SIZES[extension] <= size ? bth + offset : 0;
}

/** The sender's QP, which only a datagram names, or -1. */
export function sourceQpOf(bth: usize, size: usize): i32 {
  const deth = findExtension(bth, size, Extension.deth);
  return deth ? Deth.readSourceQp(deth) : -1;
}

/** The payload's bytes on the wire, without padding. Negative if the packet is too short for its headers. */
@inline export function payloadSize(bth: usize, wireSize: usize): i32 {
  return <i32>(wireSize - headersSize(Bth.readOpcode(bth)) - Bth.readPad(bth) - ICRC_SIZE);
}
