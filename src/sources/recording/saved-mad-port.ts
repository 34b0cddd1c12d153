// umad shows no packets, so for a capture each MAD is put into the InfiniBand headers that would carry it.
import { PERMISSIVE_LID } from "../../protocol/schema/subnet.ts";
import { MANAGEMENT_QKEY, MANAGEMENT_QP } from "../../protocol/schema/transport.ts";
import type { MadAddress, MadPort, ReceivedMad } from "../mad-port.ts";
import type { Stamp } from "../source.ts";

interface End {
  lid: number;
  gid?: Uint8Array;
}

/** Where saved packets go, and the clock that dates them. */
export interface PacketSink {
  now(): Stamp;
  /** `bytes` start at the Local Routing Header. */
  save(packet: { stamp: Stamp; bytes: Uint8Array }): void;
}

const LOCAL_HEADER_SIZE = 8;
const GLOBAL_HEADER_SIZE = 40;
const TRANSPORT_HEADERS_SIZE = 20;
const INVARIANT_CRC_SIZE = 4;
const VARIANT_CRC_SIZE = 2;
const NEXT_IS_TRANSPORT = 2;
const NEXT_IS_GLOBAL = 3;
const GLOBAL_NEXT_IS_TRANSPORT = 0x1b;
const UD_SEND = 0x64;
const DEFAULT_PKEY = 0xffff;
const SUBNET_MANAGEMENT_QP = 0;
const SUBNET_MANAGEMENT_LANE = 15;

/** A packet from its Local Routing Header on, with zeros for its CRCs. */
function packetOf(mad: Uint8Array, from: End, to: End, qp: number, sequence: number): Uint8Array {
  const isSubnetManagement = qp === SUBNET_MANAGEMENT_QP;
  const transport = LOCAL_HEADER_SIZE + (from.gid && to.gid ? GLOBAL_HEADER_SIZE : 0);
  const end = transport + TRANSPORT_HEADERS_SIZE + Math.ceil(mad.length / 4) * 4 + INVARIANT_CRC_SIZE;
  const bytes = new Uint8Array(end + VARIANT_CRC_SIZE);
  const view = new DataView(bytes.buffer);
  bytes[0] = isSubnetManagement ? SUBNET_MANAGEMENT_LANE << 4 : 0;
  bytes[1] = transport > LOCAL_HEADER_SIZE ? NEXT_IS_GLOBAL : NEXT_IS_TRANSPORT;
  view.setUint16(2, to.lid);
  view.setUint16(4, end / 4);
  view.setUint16(6, from.lid);
  if (from.gid && to.gid) {
    bytes.set([0x60, 0, 0, 0, 0, 0, GLOBAL_NEXT_IS_TRANSPORT, 1, ...from.gid, ...to.gid], LOCAL_HEADER_SIZE);
    view.setUint16(LOCAL_HEADER_SIZE + 4, end - transport);
  }
  view.setUint32(transport, UD_SEND << 24 | DEFAULT_PKEY);
  view.setUint32(transport + 4, qp);
  view.setUint32(transport + 8, sequence & 0xffffff);
  view.setUint32(transport + 12, isSubnetManagement ? 0 : MANAGEMENT_QKEY);
  view.setUint32(transport + 16, qp);
  bytes.set(mad, transport + TRANSPORT_HEADERS_SIZE);
  return bytes;
}

/** A port that also hands `sink` what a client sends and receives. */
export function savedPort(port: MadPort, sink: PacketSink): MadPort {
  let localGid: Uint8Array | undefined;
  let sequence = 0;

  function save(mad: Uint8Array, address: MadAddress, direction: "out" | "in"): Stamp {
    const remote = { lid: port.isEthernet ? 0 : address.lid, gid: address.global?.gid };
    // A directed route has the permissive LID at both ends.
    const local = {
      lid: address.lid === PERMISSIVE_LID && !port.isEthernet ? PERMISSIVE_LID : port.lid,
      gid: localGid,
    };
    const qp = address.qp === SUBNET_MANAGEMENT_QP ? SUBNET_MANAGEMENT_QP : MANAGEMENT_QP;
    const [from, to] = direction === "out" ? [local, remote] : [remote, local];
    const stamp = sink.now();
    sink.save({ stamp, bytes: packetOf(mad, from, to, qp, sequence++) });
    return stamp;
  }

  function saved(received: ReceivedMad | undefined): ReceivedMad | undefined {
    if (!received || received.hasTimedOut) return received;
    return { ...received, stamp: save(received.mad, received.from, "in") };
  }

  return {
    ...port,
    send(mad, to, timeout): void {
      port.send(mad, to, timeout);
      localGid = to.global?.localGid;
      save(mad, to, "out");
    },
    receive: async (timeout) => saved(await port.receive(timeout)),
    receiveSoon: () => saved(port.receiveSoon?.()),
  };
}
