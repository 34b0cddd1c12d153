// MADs through libibumad, which is loaded on first use. A simulated fabric is reached only through it.
import { RdmamonError } from "../../base/errors.ts";
import type { MadAddress, MadPort, PortFacts, Received } from "../mad-port.ts";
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
const NAME_SIZE = 20, ACTIVE = 4, HOP_LIMIT = 64, EIO = 5, ETIMEDOUT = 110;
/** A signal makes one wait fail; a removed device makes them all fail. */
const MOST_FAILED_WAITS = 3;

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
  const bytes = new Uint8Array(PORT.size), view = new DataView(bytes.buffer);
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

function writeAddress(bytes: Uint8Array, { lid, qp, serviceLevel, pathBits, pkeyIndex, global }: MadAddress): void {
  const view = new DataView(bytes.buffer);
  view.setUint32(UMAD.qp, qp);
  view.setUint32(UMAD.qkey, MANAGEMENT_QKEY);
  view.setUint16(UMAD.lid, lid);
  view.setUint16(UMAD.pkeyIndex, pkeyIndex ?? 0, true);
  bytes.set([serviceLevel, pathBits ?? 0], UMAD.sl);
  if (global) bytes.set([1, global.index, HOP_LIMIT, global.trafficClass ?? 0, ...global.gid], UMAD.hasGrh);
}

function readAddress(bytes: Uint8Array, headerSize: number): MadAddress {
  const view = new DataView(bytes.buffer), gid = bytes.slice(UMAD.gid, UMAD.gid + 16);
  return {
    lid: view.getUint16(UMAD.lid),
    qp: view.getUint32(UMAD.qp),
    serviceLevel: bytes[UMAD.sl],
    pathBits: bytes[UMAD.pathBits],
    pkeyIndex: headerSize > UMAD.pkeyIndex ? view.getUint16(UMAD.pkeyIndex, true) : 0,
    global: bytes[UMAD.hasGrh]
      ? { gid, index: bytes[UMAD.gidIndex], trafficClass: bytes[UMAD.trafficClass] }
      : undefined,
  };
}

class Connection {
  readonly #descriptor: number;
  readonly #name: string;
  readonly #headerSize: number;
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
    this.#headerSize = Number(library().umad_size());
  }

  #agentFor(madClass: number, version: number, methods: Uint8Array<ArrayBuffer> | null = null): number {
    const agent = this.#agents.get(madClass) ??
      library().umad_register(this.#descriptor, madClass, version, 0, methods);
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
    const bytes = new Uint8Array(this.#headerSize + MAD_SIZE);
    writeAddress(bytes, to);
    bytes.set(mad, this.#headerSize);
    if (library().umad_send(this.#descriptor, this.#agentFor(mad[1], mad[2]), bytes, MAD_SIZE, timeout, 0) >= 0) return;
    const hint = to.global ? "Check the route to that address, and that it answers a ping" : "Check the port's state";
    throw new RdmamonError("kernel", `The kernel cannot send a MAD from ${this.#name}. ${hint}.`);
  }

  async receive(timeout: number): Promise<Received | undefined> {
    const bytes = new Uint8Array(this.#headerSize + MAD_SIZE), length = Int32Array.of(MAD_SIZE);
    // A time-out of 0 would not wait but fail.
    const result = await library().umad_recv(this.#descriptor, bytes, length, Math.max(1, Math.ceil(timeout)));
    this.#failedWaits = result >= 0 || result === -ETIMEDOUT ? 0 : this.#failedWaits + 1;
    if (this.#failedWaits >= MOST_FAILED_WAITS) {
      throw new RdmamonError("not_found", `Cannot read MADs from ${this.#name} any more. Was the device removed?`);
    }
    if (result < 0) return undefined;
    return {
      mad: bytes.subarray(this.#headerSize, this.#headerSize + length[0]),
      from: readAddress(bytes, this.#headerSize),
      hasTimedOut: new DataView(bytes.buffer).getUint32(UMAD.status, true) !== 0,
    };
  }

  close(): void {
    library().umad_close_port(this.#descriptor);
  }
}

/** Opens a local port. Without a device or a number, libibumad picks the first active InfiniBand port. */
export function openMadPort(device?: string, number?: number): MadPort {
  const facts = factsOf(device, number), connection = new Connection(facts);
  return {
    ...facts,
    send: (mad, to, timeout) => connection.send(mad, to, timeout),
    receive: (timeout) => connection.receive(timeout),
    listen: () => connection.listen(),
    close: () => connection.close(),
  };
}
