// Turns a log of strace into a pcapng of the NETLINK_RDMA datagrams in it.
import { RdmamonError } from "../base/errors.ts";
import { fileHeader, FORMAT_VERSION, netlinkPacket, notePacket } from "./write-pcapng.ts";
import { Limit } from "../protocol/schema/abi.ts";
import { NLDEV_CLIENT } from "../protocol/schema/netlink.ts";
import { type Chunks, concat } from "./chunks.ts";
import { type Call, CallReader, readLines } from "./strace-calls.ts";

export const TRACED_CALLS = "socket,sendto,sendmsg,recvfrom,recvmsg";
const HOW_TO_TRACE =
  `Run \`strace -f -ttt -T -yy -e trace=${TRACED_CALLS} -e read=all -e write=all\`, or \`rdmamon trace\`.`;

const SENDS = /^(send(to|msg)?|writev?)$/, RECEIVES = /^(recv(from|msg)?|readv?)$/;
/** A descriptor, with what -y or -yy adds: `3<NETLINK:[RDMA:182]>`, `3<NETLINK:[596]>`, `3<socket:[596]>`, a path. */
const DESCRIPTOR = /^(\d+)(?:<(?:(?:netlink|socket):\[(?:(\d+)|(\w+)[^\]]*)\]>|(.)))?/i;
const NAMES_NLDEV = /nlmsg_type=(0x1[4-7][\da-f]{2}\b|RDMA_NL)/i;
const DUMP_ROW = /^\s*\|\s+[\da-f]{5,} {1,2}((?:[\da-f]{2} {1,2}){1,16})/i;
const BUFFER_HEADING = /^\s*\* \d+ bytes in buffer/i;
const HEADER_BYTES = 16;

interface Transfer {
  call: Call;
  socket: string;
  toKernel: boolean;
  /** If this is false, only the call's bytes can show that it is NETLINK_RDMA. */
  isRdma: boolean;
  bytes: number[];
}

/** Whether the bytes start with a netlink header in either byte order, and if so of which client of NETLINK_RDMA. */
function clientOf(bytes: readonly number[], size: number): number | undefined {
  if (bytes.length < HEADER_BYTES) return undefined;
  const header = new DataView(Uint8Array.from(bytes.slice(0, HEADER_BYTES)).buffer);
  const fits = (length: number): boolean => length >= HEADER_BYTES && length <= size;
  const isLittle = [true, false].find((little) => fits(header.getUint32(0, little)));
  return isLittle === undefined ? undefined : header.getUint16(4, isLittle) >> 10;
}

class Converter {
  readonly blocks: Uint8Array[] = [fileHeader()];
  datagrams = 0;
  readonly #calls = new CallReader();
  /** The sockets known to be NETLINK_RDMA, by inode, or by thread and descriptor. */
  readonly #sockets = new Set<string>();
  #hasOpenedOne = false;
  #hasTransfers = false;
  #transfer: Transfer | undefined;
  #lineNumber = 0;

  addLine(line: string): void {
    this.#lineNumber++;
    const row = DUMP_ROW.exec(line);
    if (row) return this.#addRow(row[1]);
    if (BUFFER_HEADING.test(line) || /^\s*(#|$)/.test(line)) return;
    const call = this.#calls.read(line, this.#lineNumber);
    if (!call) return;
    this.#endTransfer(false);
    if (call.name === "socket") this.#addSocket(call);
    else if (SENDS.test(call.name) || RECEIVES.test(call.name)) this.#startTransfer(call);
  }

  finish(): void {
    this.#endTransfer(true);
    if (!this.#hasOpenedOne || this.#hasTransfers) return;
    const message = `This strace log opens an RDMA socket, but lacks the calls that use it. ${HOW_TO_TRACE}`;
    throw new RdmamonError("not_a_capture", message);
  }

  #addSocket({ pid, args, result }: Call): void {
    const [, descriptor, inode] = DESCRIPTOR.exec(result) ?? [];
    if (descriptor === undefined) return;
    const socket = inode ?? `${pid} ${descriptor}`, isRdma = /NETLINK.*, (NETLINK_RDMA|20|0x14)\b/i.test(args);
    this.#hasOpenedOne ||= isRdma;
    if (isRdma) this.#sockets.add(socket);
    else this.#sockets.delete(socket);
  }

  #startTransfer(call: Call): void {
    const [, descriptor, inode, protocol, other] = DESCRIPTOR.exec(call.args) ?? [];
    const saysRdma = protocol !== undefined && /^(RDMA|20)$/i.test(protocol);
    if (descriptor === undefined || other !== undefined || protocol !== undefined && !saysRdma) return;
    const socket = inode ?? `${call.pid} ${descriptor}`, size = parseInt(call.result);
    // A descriptor's number may since have gone to a file, and the log need not show that.
    const isSocketCall = inode !== undefined || !/^(read|write)/.test(call.name);
    const isRdma = saysRdma || isSocketCall && this.#sockets.has(socket) || NAMES_NLDEV.test(call.args);
    this.#hasTransfers ||= isRdma;
    if (isRdma && /\bENOBUFS\b/i.test(call.result) && call.time !== undefined) {
      const note = { rdmamon: FORMAT_VERSION, event: { kind: "overflow", attributes: {} } };
      this.blocks.push(notePacket(call.time, JSON.stringify(note)));
    }
    if (!(size > 0 && size < Limit.Record) || /\bMSG_PEEK\b/i.test(call.args)) return;
    this.#transfer = { call, socket, toKernel: SENDS.test(call.name), isRdma, bytes: [] };
  }

  #addRow(digits: string): void {
    const transfer = this.#transfer;
    if (!transfer) return;
    const { bytes, call } = transfer, size = parseInt(call.result), hadHeader = bytes.length >= HEADER_BYTES;
    for (const pair of digits.trim().split(/ +/)) if (bytes.length < size) bytes.push(parseInt(pair, 16));
    if (!hadHeader && bytes.length >= HEADER_BYTES && !transfer.isRdma) {
      const client = clientOf(bytes, size);
      transfer.isRdma = client === NLDEV_CLIENT || client !== undefined && this.#sockets.has(transfer.socket);
      if (!transfer.isRdma) this.#transfer = undefined;
    }
    if (bytes.length === size) this.#endTransfer(false);
  }

  #endTransfer(isLast: boolean): void {
    const transfer = this.#transfer;
    this.#transfer = undefined;
    if (!transfer?.isRdma) return;
    const { call, bytes, toKernel, socket } = transfer, size = parseInt(call.result);
    const wasTooLarge = bytes.length > 0 && /\bMSG_TRUNC\b/i.test(call.args);
    if (bytes.length < size && !wasTooLarge) throw this.#missingBytes(transfer, isLast);
    this.#sockets.add(socket);
    this.#hasTransfers = true;
    this.datagrams++;
    this.blocks.push(netlinkPacket(toKernel ? call.time : call.endTime, toKernel, Uint8Array.from(bytes)));
  }

  #missingBytes({ call, bytes, toKernel }: Transfer, isLast: boolean): RdmamonError {
    const where = `${call.name} at line ${call.line}`, frame = this.datagrams + 1;
    if (bytes.length === 0 && !(isLast && this.datagrams > 1)) {
      const option = `-e ${toKernel ? "write" : "read"}=all`;
      return new RdmamonError(
        "not_a_capture",
        `This strace log lacks the bytes of ${where}: it was made without \`${option}\`. ${HOW_TO_TRACE}`,
      );
    }
    return new RdmamonError(
      isLast ? "truncated" : "damaged",
      `The strace log is ${isLast ? "cut short" : "damaged"} at frame ${frame}: ${where} has ${bytes.length} of its ` +
        `${parseInt(call.result)} bytes. Have strace write to a file of its own with -o FILE.`,
      { frame },
    );
  }
}

/** Whatever goes wrong is thrown after the packets before it. `counted` is told how many there have been. */
export async function* straceToPcapng(
  log: Chunks,
  { decoder = new TextDecoder(), counted }: { decoder?: TextDecoder; counted?: (datagrams: number) => void } = {},
): AsyncGenerator<Uint8Array> {
  const converter = new Converter();
  try {
    for await (const lines of readLines(log, decoder)) {
      for (const line of lines) converter.addLine(line);
      counted?.(converter.datagrams);
      if (converter.blocks.length > 0) yield concat(converter.blocks.splice(0));
    }
    converter.finish();
  } catch (error) {
    yield concat(converter.blocks);
    throw error;
  }
  yield concat(converter.blocks);
}
