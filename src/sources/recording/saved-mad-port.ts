// umad shows no packets, so for a capture each MAD is put into the InfiniBand headers that would carry it.
import { MANAGEMENT_QKEY, MANAGEMENT_QP } from "../../protocol/schema/transport.ts";
import type { MadAddress, MadPort } from "../mad-port.ts";

interface End {
  lid: number;
  gid?: Uint8Array;
}

const LOCAL_HEADER_SIZE = 8, GLOBAL_HEADER_SIZE = 40, TRANSPORT_HEADERS_SIZE = 20, INVARIANT_CRC = 4, VARIANT_CRC = 2;
const NEXT_IS_TRANSPORT = 2, NEXT_IS_GLOBAL = 3, GLOBAL_NEXT_IS_TRANSPORT = 0x1b, UD_SEND = 0x64, DEFAULT_PKEY = 0xffff;

/** A packet from its Local Routing Header on, with zeros for its CRCs. */
function packetOf(mad: Uint8Array, from: End, to: End, sequence: number): Uint8Array {
  const transport = LOCAL_HEADER_SIZE + (from.gid && to.gid ? GLOBAL_HEADER_SIZE : 0);
  const end = transport + TRANSPORT_HEADERS_SIZE + Math.ceil(mad.length / 4) * 4 + INVARIANT_CRC;
  const bytes = new Uint8Array(end + VARIANT_CRC), view = new DataView(bytes.buffer);
  bytes[1] = transport > LOCAL_HEADER_SIZE ? NEXT_IS_GLOBAL : NEXT_IS_TRANSPORT;
  [to.lid, end / 4, from.lid].forEach((value, i) => view.setUint16(2 + 2 * i, value));
  if (from.gid && to.gid) {
    bytes.set([0x60, 0, 0, 0, 0, 0, GLOBAL_NEXT_IS_TRANSPORT, 1, ...from.gid, ...to.gid], LOCAL_HEADER_SIZE);
    view.setUint16(LOCAL_HEADER_SIZE + 4, end - transport);
  }
  [UD_SEND << 24 | DEFAULT_PKEY, MANAGEMENT_QP, sequence & 0xffffff, MANAGEMENT_QKEY, MANAGEMENT_QP]
    .forEach((word, i) => view.setUint32(transport + 4 * i, word));
  bytes.set(mad, transport + TRANSPORT_HEADERS_SIZE);
  return bytes;
}

/** A port that also hands `save` what a client sends and receives. */
export function savedPort(port: MadPort, save: (packet: Uint8Array) => void): MadPort {
  const endOf = ({ lid, global }: MadAddress): End => ({ lid: port.isEthernet ? 0 : lid, gid: global?.gid });
  let local: End = { lid: port.lid }, sequence = 0;
  return {
    ...port,
    send(mad, to, timeout): void {
      port.send(mad, to, timeout);
      local = { lid: port.lid, gid: to.global?.localGid };
      save(packetOf(mad, local, endOf(to), sequence++));
    },
    async receive(timeout): ReturnType<MadPort["receive"]> {
      const received = await port.receive(timeout);
      if (received && !received.hasTimedOut) save(packetOf(received.mad, endOf(received.from), local, sequence++));
      return received;
    },
  };
}
