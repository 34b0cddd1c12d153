/** InfiniBand's transport layer (volume 1, chapter 9), which RoCE shares: its opcodes and what each one means. */

/** MADs other than subnet management's go to QP 1 with this Q_Key. */
export const MANAGEMENT_QP = 1;
export const MANAGEMENT_QKEY = 0x80010000;

/**
 * An opcode's upper three bits. The specification gives the value 2 to Reliable Datagram, which no adapter offers;
 * mlx5 uses it for its Dynamically Connected transport.
 */
export const Service = { RC: 0, UC: 1, DC: 2, UD: 3, XRC: 5 } as const;

export type ServiceName = keyof typeof Service;

/** The headers that can follow the base transport header, in their order on the wire. */
export const EXTENSION_HEADERS = [
  "deth",
  "xrceth",
  "feth",
  "reth",
  "atomiceth",
  "aeth",
  "atomicacketh",
  "immdt",
  "ieth",
] as const;

export type ExtensionHeader = (typeof EXTENSION_HEADERS)[number];

/** What a packet does. The first five are requests. */
export type Verb = "send" | "write" | "read" | "atomic" | "flush" | "read_response" | "acknowledge";

export interface Operation {
  name: string;
  verb: Verb;
  /** Where the packet is in its message. */
  position: "first" | "middle" | "last" | "only";
  headers: readonly ExtensionHeader[];
}

function operation(
  name: string,
  verb: Verb,
  position: Operation["position"],
  ...headers: ExtensionHeader[]
): Operation {
  return { name, verb, position, headers };
}

/** By an opcode's lower five bits. */
export const OPERATIONS: Readonly<Record<number, Operation>> = {
  0x00: operation("SEND_FIRST", "send", "first"),
  0x01: operation("SEND_MIDDLE", "send", "middle"),
  0x02: operation("SEND_LAST", "send", "last"),
  0x03: operation("SEND_LAST_WITH_IMMEDIATE", "send", "last", "immdt"),
  0x04: operation("SEND_ONLY", "send", "only"),
  0x05: operation("SEND_ONLY_WITH_IMMEDIATE", "send", "only", "immdt"),
  0x06: operation("RDMA_WRITE_FIRST", "write", "first", "reth"),
  0x07: operation("RDMA_WRITE_MIDDLE", "write", "middle"),
  0x08: operation("RDMA_WRITE_LAST", "write", "last"),
  0x09: operation("RDMA_WRITE_LAST_WITH_IMMEDIATE", "write", "last", "immdt"),
  0x0a: operation("RDMA_WRITE_ONLY", "write", "only", "reth"),
  0x0b: operation("RDMA_WRITE_ONLY_WITH_IMMEDIATE", "write", "only", "reth", "immdt"),
  0x0c: operation("RDMA_READ_REQUEST", "read", "only", "reth"),
  0x0d: operation("RDMA_READ_RESPONSE_FIRST", "read_response", "first", "aeth"),
  0x0e: operation("RDMA_READ_RESPONSE_MIDDLE", "read_response", "middle"),
  0x0f: operation("RDMA_READ_RESPONSE_LAST", "read_response", "last", "aeth"),
  0x10: operation("RDMA_READ_RESPONSE_ONLY", "read_response", "only", "aeth"),
  0x11: operation("ACKNOWLEDGE", "acknowledge", "only", "aeth"),
  0x12: operation("ATOMIC_ACKNOWLEDGE", "acknowledge", "only", "aeth", "atomicacketh"),
  0x13: operation("COMPARE_SWAP", "atomic", "only", "atomiceth"),
  0x14: operation("FETCH_ADD", "atomic", "only", "atomiceth"),
  0x16: operation("SEND_LAST_WITH_INVALIDATE", "send", "last", "ieth"),
  0x17: operation("SEND_ONLY_WITH_INVALIDATE", "send", "only", "ieth"),
  0x1c: operation("FLUSH", "flush", "only", "feth", "reth"),
  0x1d: operation("ATOMIC_WRITE", "atomic", "only", "reth"),
};

/** The opcodes that the core tells apart. InfiniBand and RoCE v2 each have their own congestion notification. */
export const Opcode = {
  RcAcknowledge: 0x11,
  UdSendOnly: 0x64,
  InfiniBandCnp: 0x80,
  RoceCnp: 0x81,
  XrcAcknowledge: 0xb1,
} as const;

export const CNP_OPCODES: readonly number[] = [Opcode.InfiniBandCnp, Opcode.RoceCnp];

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

export const NAK_NAMES: Readonly<Record<number, string>> = {
  [NakCode.Sequence]: "PSN_SEQUENCE_ERROR",
  [NakCode.InvalidRequest]: "INVALID_REQUEST",
  [NakCode.RemoteAccess]: "REMOTE_ACCESS_ERROR",
  [NakCode.RemoteOperation]: "REMOTE_OPERATIONAL_ERROR",
  [NakCode.InvalidRdRequest]: "INVALID_RD_REQUEST",
  [NakCode.NotReady]: "RECEIVER_NOT_READY",
};

const SERVICE_NAMES = new Map<number, ServiceName>(
  Object.entries(Service).map(([name, bits]) => [bits, name as ServiceName]),
);

export function serviceOf(opcode: number): ServiceName | undefined {
  return SERVICE_NAMES.get(opcode >> 5);
}

export function operationOf(opcode: number): Operation | undefined {
  return serviceOf(opcode) && OPERATIONS[opcode & 31];
}

export function isResponse({ verb }: Operation): boolean {
  return verb === "read_response" || verb === "acknowledge";
}

/** The headers after the base transport header, or undefined where they are unknown. DC's are not published. */
export function extensionHeadersOf(opcode: number): ExtensionHeader[] | undefined {
  const service = serviceOf(opcode);
  const known = operationOf(opcode);
  if (!known || service === "DC") return undefined;
  if (service === "UD") return ["deth", ...known.headers];
  return service === "XRC" && !isResponse(known) ? ["xrceth", ...known.headers] : [...known.headers];
}

export function opcodeName(opcode: number): string {
  if (CNP_OPCODES.includes(opcode)) return "CNP";
  const known = operationOf(opcode);
  if (known) return `${serviceOf(opcode)}_${known.name}`;
  return `${serviceOf(opcode) === "DC" ? "DC " : ""}opcode 0x${opcode.toString(16).padStart(2, "0")}`;
}

/** `code` is a `NakCode`. */
export function nakName(code: number): string {
  return NAK_NAMES[code] ?? `code ${code}`;
}
