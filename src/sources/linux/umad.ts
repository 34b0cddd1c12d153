// MADs through libibumad, which is loaded on first use. A simulated fabric is reached only through it.
import { hasCode, RdmamonError } from "../../base/errors.ts";
import type { MadAddress, MadPort, PortFacts, ReceivedMad } from "../mad-port.ts";
import { MAD_ENUMS, MAD_SIZE } from "../../protocol/schema/mad.ts";
import { MANAGEMENT_QKEY } from "../../protocol/schema/transport.ts";
import { loadLibrary, unavailable } from "./native.ts";

const SYMBOLS = {
  umad_init: { parameters: [], result: "i32" },
  umad_get_port: { parameters: ["buffer", "i32", "buffer"], result: "i32" },
  umad_release_port: { parameters: ["buffer"], result: "i32" },
  umad_open_port: { parameters: ["buffer", "i32"], result: "i32" },
  umad_close_port: { parameters: ["i32"], result: "i32" },
  umad_register: { parameters: ["i32", "i32", "i32", "u8", "buffer"], result: "i32" },
  umad_size: { parameters: [], result: "usize" },
  umad_send: { parameters: ["i32", "i32", "buffer", "i32", "i32", "i32"], result: "i32" },
  umad_recv: { parameters: ["i32", "buffer", "buffer", "i32"], result: "i32", nonblocking: true },
  umad_recv_blocking: { name: "umad_recv", parameters: ["i32", "buffer", "buffer", "i32"], result: "i32" },
} as const;

type Library = Deno.DynamicLibrary<typeof SYMBOLS>["symbols"];

/** Offsets in `umad_port_t`, and in `ib_user_mad`, whose address fields are big-endian. */
const PORT = { number: 20, lid: 24, smLid: 32, smSl: 36, state: 40, gid: 56, linkLayer: 88, size: 112 } as const;
const UMAD = {
  status: 4,
  qp: 20,
  qkey: 24,
  lid: 28,
  sl: 30,
  pathBits: 31,
  hasGrh: 32,
  gidIndex: 33,
  trafficClass: 35,
  gid: 36,
  pkeyIndex: 56,
} as const;
const NAME_SIZE = 20;
const ACTIVE = 4;
const HOP_LIMIT = 64;
const EIO = 5;
const ETIMEDOUT = 110;
/** How long `receiveSoon` may block. */
const SHORT_WAIT_MS = 2;
/** A signal makes one wait fail; a removed device makes them all fail. */
const MAX_FAILED_WAITS = 3;

let loaded: Library | undefined;

function library(): Library {
  if (loaded) return loaded;
  loaded = loadLibrary("libibumad.so.3", SYMBOLS, {
    purpose: "send MADs",
    ifMissing: "Install it: the package is libibumad3 or libibumad.",
  });
  loaded.umad_init();
  return loaded;
}

const cString = (text: string): Uint8Array<ArrayBuffer> => new TextEncoder().encode(`${text}\0`);

function factsOf(device: string | undefined, number: number | undefined): PortFacts {
  const bytes = new Uint8Array(PORT.size);
  const view = new DataView(bytes.buffer);
  const name = device === undefined ? null : cString(device);
  if (name && name.length > NAME_SIZE) {
    throw unavailable(`libibumad takes device names of at most ${NAME_SIZE - 1} bytes. Rename ${device}.`);
  }
  if (library().umad_get_port(name, number ?? 0, bytes) < 0) {
    const what = device === undefined ? "RDMA port" : `port ${device}${number === undefined ? "" : `/${number}`}`;
    throw new RdmamonError("not_found", `libibumad finds no ${what}. \`rdmamon info\` lists the ports.`);
  }
  library().umad_release_port(bytes);
  const text = (at: number): string => new TextDecoder().decode(bytes.subarray(at, at + NAME_SIZE)).split("\0")[0];
  const word = (at: number): number => view.getUint32(at, true);
  return {
    device: text(0),
    number: word(PORT.number),
    isEthernet: text(PORT.linkLayer) === "Ethernet",
    isActive: word(PORT.state) === ACTIVE,
    lid: word(PORT.lid),
    gid: bytes.slice(PORT.gid, PORT.gid + 16),
    manager: { lid: word(PORT.smLid), serviceLevel: word(PORT.smSl) },
  };
}

/** An `ib_user_mad` and the MAD after it. A connection reuses one for sending and one for receiving. */
class UmadBuffer {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly mad: Uint8Array;
  readonly #view: DataView;
  readonly #headerSize: number;

  constructor(headerSize: number) {
    this.bytes = new Uint8Array(headerSize + MAD_SIZE);
    this.mad = this.bytes.subarray(headerSize);
    this.#view = new DataView(this.bytes.buffer);
    this.#headerSize = headerSize;
  }

  fill(mad: Uint8Array, { lid, qp, serviceLevel, pathBits, pkeyIndex, global }: MadAddress): void {
    const { bytes } = this;
    bytes.fill(0);
    this.#view.setUint32(UMAD.qp, qp);
    this.#view.setUint32(UMAD.qkey, qp === 0 ? 0 : MANAGEMENT_QKEY);
    this.#view.setUint16(UMAD.lid, lid);
    this.#view.setUint16(UMAD.pkeyIndex, pkeyIndex ?? 0, true);
    bytes[UMAD.sl] = serviceLevel;
    bytes[UMAD.pathBits] = pathBits ?? 0;
    if (global) bytes.set([1, global.index, HOP_LIMIT, global.trafficClass ?? 0, ...global.gid], UMAD.hasGrh);
    this.mad.set(mad);
  }

  received(length: number): ReceivedMad {
    return {
      mad: length === MAD_SIZE ? this.mad : this.mad.subarray(0, length),
      from: this.#address(),
      hasTimedOut: this.#view.getUint32(UMAD.status, true) !== 0,
    };
  }

  #address(): MadAddress {
    const { bytes } = this;
    const global = bytes[UMAD.hasGrh] === 0 ? undefined : {
      gid: bytes.slice(UMAD.gid, UMAD.gid + 16),
      index: bytes[UMAD.gidIndex],
      trafficClass: bytes[UMAD.trafficClass],
    };
    return {
      lid: this.#view.getUint16(UMAD.lid),
      qp: this.#view.getUint32(UMAD.qp),
      serviceLevel: bytes[UMAD.sl],
      pathBits: bytes[UMAD.pathBits],
      pkeyIndex: this.#headerSize > UMAD.pkeyIndex ? this.#view.getUint16(UMAD.pkeyIndex, true) : 0,
      global,
    };
  }
}

class Connection {
  readonly #descriptor: number;
  readonly #name: string;
  readonly #outgoing: UmadBuffer;
  readonly #incoming: UmadBuffer;
  /** The room for a MAD before a receive, and its length afterwards. */
  readonly #length = new Int32Array(new ArrayBuffer(4));
  /** By management class. Only the classes in use are registered: a RoCE port refuses subnet management. */
  readonly #agents = new Map<number, number>();
  #failedWaits = 0;

  constructor({ device, number }: PortFacts) {
    this.#name = `${device}/${number}`;
    this.#descriptor = library().umad_open_port(cString(device), number);
    if (this.#descriptor < 0) {
      throw unavailable(
        this.#descriptor === -EIO
          ? `Cannot open ${this.#name}'s file /dev/infiniband/umad*. It usually needs root.`
          : `${this.#name} has no umad device. Load the ib_umad module; iWARP and EFA ports have no MADs at all.`,
      );
    }
    const headerSize = Number(library().umad_size());
    this.#outgoing = new UmadBuffer(headerSize);
    this.#incoming = new UmadBuffer(headerSize);
  }

  #agentFor(madClass: number, version: number, methods: Uint8Array<ArrayBuffer> | null = null): number {
    const known = this.#agents.get(madClass);
    if (known !== undefined) return known;
    const agent = library().umad_register(this.#descriptor, madClass, version, 0, methods);
    if (agent < 0) {
      const hint = methods ? "Another program already answers there: stop it first" : "See the kernel's log";
      throw unavailable(`The kernel refuses a MAD agent on ${this.#name}. ${hint}.`);
    }
    this.#agents.set(madClass, agent);
    return agent;
  }

  listen(): void {
    // Every method that is a request, so that each gets an answer.
    this.#agentFor(MAD_ENUMS.Class.PerfMgt, 1, new Uint8Array(16).fill(0xff));
  }

  send(mad: Uint8Array, to: MadAddress, timeout: number): void {
    this.#outgoing.fill(mad, to);
    const agent = this.#agentFor(mad[1], mad[2]);
    if (library().umad_send(this.#descriptor, agent, this.#outgoing.bytes, MAD_SIZE, timeout, 0) >= 0) return;
    const hint = to.global ? "Check the route to that address, and that it answers a ping" : "Check the port's state";
    throw new RdmamonError("kernel", `The kernel cannot send a MAD from ${this.#name}. ${hint}.`);
  }

  async receive(timeout: number): Promise<ReceivedMad | undefined> {
    this.#length[0] = MAD_SIZE;
    // A timeout of 0 would not wait but fail.
    const milliseconds = Math.max(1, Math.ceil(timeout));
    return this.#outcome(await library().umad_recv(this.#descriptor, this.#incoming.bytes, this.#length, milliseconds));
  }

  receiveSoon(): ReceivedMad | undefined {
    this.#length[0] = MAD_SIZE;
    const { bytes } = this.#incoming;
    return this.#outcome(library().umad_recv_blocking(this.#descriptor, bytes, this.#length, SHORT_WAIT_MS));
  }

  #outcome(result: number): ReceivedMad | undefined {
    this.#failedWaits = result >= 0 || result === -ETIMEDOUT ? 0 : this.#failedWaits + 1;
    if (this.#failedWaits >= MAX_FAILED_WAITS) {
      throw new RdmamonError("not_found", `Cannot read MADs from ${this.#name} any more. Was the device removed?`);
    }
    return result < 0 ? undefined : this.#incoming.received(this.#length[0]);
  }

  close(): void {
    library().umad_close_port(this.#descriptor);
  }
}

/** Opens a local port. Without a device or a number, libibumad picks the first active InfiniBand port. */
export function openMadPort(device?: string, number?: number): MadPort {
  const facts = factsOf(device, number);
  const connection = new Connection(facts);
  return {
    ...facts,
    send: (mad, to, timeout) => connection.send(mad, to, timeout),
    receive: (timeout) => connection.receive(timeout),
    receiveSoon: () => connection.receiveSoon(),
    listen: () => connection.listen(),
    close: () => connection.close(),
  };
}

/** Whether libibumad knows a device of this name, or any InfiniBand port. A simulated one is in no other list. */
export function hasMadDevice(device?: string): boolean {
  try {
    const { isEthernet } = factsOf(device, undefined);
    return device !== undefined || !isEthernet;
  } catch (error) {
    if (hasCode(error, "not_found", "unavailable")) return false;
    throw error;
  }
}
