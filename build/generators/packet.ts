// Writes the core's copy of the numbers of capture files, packet headers and the transport.
import * as packet from "../../src/protocol/schema/packet.ts";
import { MANAGEMENT_QKEY, MANAGEMENT_QP, NakCode, Opcode, SyndromeKind } from "../../src/protocol/schema/transport.ts";
import { constEnum } from "./assembly.ts";

export function generatePacket(): Record<string, string> {
  const enums = { ...packet, Opcode, SyndromeKind, NakCode, Management: { Qp: MANAGEMENT_QP, QKey: MANAGEMENT_QKEY } };
  return {
    "assembly/generated/packet.ts": Object.entries(enums).map(([name, members]) => constEnum(name, members)).join(""),
  };
}
