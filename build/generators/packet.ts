// Writes the core's copy of the numbers of capture files and packet headers, and each opcode's extension headers.
import * as packet from "../../src/protocol/schema/packet.ts";
import * as record from "../../src/protocol/schema/packet-record.ts";
import {
  EXTENSION_HEADERS,
  type ExtensionHeader,
  extensionHeadersOf,
  MANAGEMENT_QKEY,
  MANAGEMENT_QP,
  NakCode,
  Opcode,
  Service,
  SyndromeKind,
} from "../../src/protocol/schema/transport.ts";
import { EXTENSION_LAYOUTS } from "../../src/protocol/schema/wire.ts";
import { constEnum, staticArray } from "./assembly.ts";

const OPCODES = Array.from({ length: 256 }, (_, opcode) => opcode);

function sizeOf(header: ExtensionHeader): number {
  return Math.max(...Object.values(EXTENSION_LAYOUTS[header].fields).map(({ bit, width }) => (bit + width) / 8));
}

/** A bit for each header, in the order of `EXTENSION_HEADERS`, or -1 where they are unknown. */
function headerMask(opcode: number): number {
  return extensionHeadersOf(opcode)?.reduce((mask, header) => mask | 1 << EXTENSION_HEADERS.indexOf(header), 0) ?? -1;
}

function headersSize(opcode: number): number {
  return extensionHeadersOf(opcode)?.reduce((size, header) => size + sizeOf(header), 0) ?? 0;
}

export function generatePacket(): Record<string, string> {
  const enums = {
    ...packet,
    ...record,
    Opcode,
    Service,
    SyndromeKind,
    NakCode,
    Management: { Qp: MANAGEMENT_QP, QKey: MANAGEMENT_QKEY },
    Extension: Object.fromEntries(EXTENSION_HEADERS.map((header, i) => [header, i])),
  };
  const source = [
    ...Object.entries(enums).map(([name, members]) => constEnum(name, members)),
    staticArray("EXTENSION_NAMES", "string", EXTENSION_HEADERS),
    staticArray("EXTENSION_SIZES", "u8", EXTENSION_HEADERS.map(sizeOf)),
    staticArray("OPCODE_EXTENSIONS", "i16", OPCODES.map(headerMask)),
    staticArray("OPCODE_EXTENSIONS_SIZE", "u8", OPCODES.map(headersSize)),
  ];
  return { "assembly/generated/packet.ts": source.join("") };
}
