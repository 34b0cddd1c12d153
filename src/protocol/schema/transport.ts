/** Names from InfiniBand's transport layer (volume 1, chapter 9), which RoCE shares. */

/** MADs other than subnet management's go to QP 1 with this Q_Key. */
export const MANAGEMENT_QP = 1, MANAGEMENT_QKEY = 0x80010000;

/** The opcodes that the core tells apart. */
export const Opcode = { RcAcknowledge: 0x11, UdSendOnly: 0x64, XrcAcknowledge: 0xb1 } as const;

/** Bits 6 and 5 of an acknowledgement's syndrome. */
export const SyndromeKind = { Ack: 0, NotReady: 1, Nak: 3 } as const;

/** The low five bits of a NAK's syndrome. `NotReady` is no such code: the core counts RNR NAKs under it. */
export const NakCode = {
  Sequence: 0,
  InvalidRequest: 1,
  RemoteAccess: 2,
  RemoteOperation: 3,
  InvalidRdRequest: 4,
  NotReady: 32,
} as const;

/** By an opcode's upper three bits. */
const SERVICES = ["RC", "UC", "RD", "UD", undefined, "XRC"];

/** By an opcode's lower five bits. */
const OPERATIONS: Readonly<Record<number, string>> = {
  0x00: "SEND_FIRST",
  0x01: "SEND_MIDDLE",
  0x02: "SEND_LAST",
  0x03: "SEND_LAST_WITH_IMMEDIATE",
  0x04: "SEND_ONLY",
  0x05: "SEND_ONLY_WITH_IMMEDIATE",
  0x06: "RDMA_WRITE_FIRST",
  0x07: "RDMA_WRITE_MIDDLE",
  0x08: "RDMA_WRITE_LAST",
  0x09: "RDMA_WRITE_LAST_WITH_IMMEDIATE",
  0x0a: "RDMA_WRITE_ONLY",
  0x0b: "RDMA_WRITE_ONLY_WITH_IMMEDIATE",
  0x0c: "RDMA_READ_REQUEST",
  0x0d: "RDMA_READ_RESPONSE_FIRST",
  0x0e: "RDMA_READ_RESPONSE_MIDDLE",
  0x0f: "RDMA_READ_RESPONSE_LAST",
  0x10: "RDMA_READ_RESPONSE_ONLY",
  0x11: "ACKNOWLEDGE",
  0x12: "ATOMIC_ACKNOWLEDGE",
  0x13: "COMPARE_SWAP",
  0x14: "FETCH_ADD",
  0x16: "SEND_LAST_WITH_INVALIDATE",
  0x17: "SEND_ONLY_WITH_INVALIDATE",
  0x1c: "FLUSH",
  0x1d: "ATOMIC_WRITE",
};

/** InfiniBand's congestion notification, and RoCE v2's. */
export const CNP_OPCODES: readonly number[] = [0x80, 0x81];

export function opcodeName(opcode: number): string {
  if (CNP_OPCODES.includes(opcode)) return "CNP";
  const service = SERVICES[opcode >> 5], operation = OPERATIONS[opcode & 31];
  return service && operation ? `${service}_${operation}` : `opcode 0x${opcode.toString(16).padStart(2, "0")}`;
}

const NAKS: Readonly<Record<number, string>> = {
  [NakCode.Sequence]: "PSN_SEQUENCE_ERROR",
  [NakCode.InvalidRequest]: "INVALID_REQUEST",
  [NakCode.RemoteAccess]: "REMOTE_ACCESS_ERROR",
  [NakCode.RemoteOperation]: "REMOTE_OPERATIONAL_ERROR",
  [NakCode.InvalidRdRequest]: "INVALID_RD_REQUEST",
  [NakCode.NotReady]: "RECEIVER_NOT_READY",
};

/** `code` is a NAK's own, or the 32 under which the core counts RNR NAKs. */
export function nakName(code: number): string {
  return NAKS[code] ?? `code ${code}`;
}
