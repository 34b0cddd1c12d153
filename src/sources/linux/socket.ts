import { RdmamonError } from "../../base/errors.ts";
import { ERRNO, NETLINK_RDMA, NETLINK_ROUTE } from "../../protocol/schema/netlink.ts";
import { errnoName, HOW_TO_GET_A_DEVICE } from "../failures.ts";
import { type Libc, libc } from "./libc.ts";

const AF_NETLINK = 16;
const SOCK_RAW = 3;
const CLOEXEC = 0x80000;
/** Makes `recv` return the datagram's full size, also where the buffer is smaller. */
const MSG_TRUNC = 0x20;
const MSG_DONTWAIT = 0x40;
const POLLIN = 1;
const SOL_NETLINK = 270;
const NETLINK_ADD_MEMBERSHIP = 1;
const NETLINK_EXT_ACK = 11;
/** Makes route netlink apply the filters in a dump's request. */
const NETLINK_GET_STRICT_CHK = 12;
const SIOCETHTOOL = 0x8946n;
/** A dump walks its resources from the start for each datagram, and makes none larger than this. */
const DATAGRAM_BYTES = 32 * 1024;

export const IS_BIG_ENDIAN: boolean = new Uint8Array(Uint16Array.of(1).buffer)[0] === 0;

function failure(action: string, errno: number): RdmamonError {
  return new RdmamonError("io", `Cannot ${action} the netlink socket (${errnoName(errno)}).`, { errno });
}

function cannotOpen(family: number, errno: number): RdmamonError {
  if (errno === ERRNO.EPROTONOSUPPORT || errno === ERRNO.EAFNOSUPPORT) {
    if (family !== NETLINK_RDMA) {
      return new RdmamonError("unavailable", `There is no netlink family ${family}.`, { errno });
    }
    const message = "This kernel has no RDMA: there is no NETLINK_RDMA socket, which the ib_core module provides.";
    return new RdmamonError("unavailable", `${message} ${HOW_TO_GET_A_DEVICE}`, { errno });
  }
  if (errno !== ERRNO.EPERM && errno !== ERRNO.EACCES) return failure("open", errno);
  const message = "A security policy forbids the RDMA netlink socket. Allow AF_NETLINK for this service or container.";
  return new RdmamonError("unavailable", message, { errno });
}

/** A netlink socket. What it receives is valid until it receives again. */
export class NetlinkSocket {
  /** Whether the last datagram was larger than the buffer, and so lacks its end. */
  wasTruncated = false;
  readonly #libc: Libc = libc();
  readonly #descriptor: number;
  readonly #buffer = new Uint8Array(DATAGRAM_BYTES);
  /** The buffers that the kernel knows only by address, which must not be collected meanwhile. */
  readonly #lent = new Set<Uint8Array>();
  /** An eventfd that ends `waitForData`. */
  #waker = -1;

  constructor(family: number = NETLINK_RDMA) {
    this.#descriptor = this.#libc.socket(AF_NETLINK, SOCK_RAW | CLOEXEC, family);
    if (this.#descriptor < 0) throw cannotOpen(family, this.#libc.errno());
    this.#setOption(NETLINK_EXT_ACK, 1);
    if (family === NETLINK_ROUTE) this.#setOption(NETLINK_GET_STRICT_CHK, 1);
  }

  #setOption(option: number, value: number): number {
    return this.#libc.setsockopt(this.#descriptor, SOL_NETLINK, option, Int32Array.of(value), 4);
  }

  join(group: number): void {
    const address = Uint16Array.of(AF_NETLINK, 0, 0, 0, 0, 0);
    const hasFailed = this.#libc.bind(this.#descriptor, address, address.byteLength) < 0 ||
      this.#setOption(NETLINK_ADD_MEMBERSHIP, group) < 0 || (this.#waker = this.#libc.eventfd(0, CLOEXEC)) < 0;
    if (hasFailed) throw failure("listen to", this.#libc.errno());
  }

  async send(message: Uint8Array<ArrayBuffer>): Promise<void> {
    const size = BigInt(message.length);
    if (await this.#libc.sendOnThread(this.#descriptor, message, size, 0) >= 0) return;
    // Nothing was sent, and errno stayed on the other thread.
    if (this.#libc.send(this.#descriptor, message, size, 0) < 0) throw failure("write to", this.#libc.errno());
  }

  /** Waits for a datagram. Taking one of a dump makes the kernel build the next. */
  async receive(): Promise<Uint8Array> {
    for (;;) {
      const size = await this.#libc.recvOnThread(this.#descriptor, this.#buffer, BigInt(DATAGRAM_BYTES), MSG_TRUNC);
      const received = size >= 0 ? this.#datagram(size) : this.receiveNow();
      if (received === "overflow") throw failure("read from", ERRNO.ENOBUFS);
      if (received) return received;
    }
  }

  /** A datagram that is waiting, or `overflow` once after the kernel has dropped some. */
  receiveNow(): Uint8Array | "overflow" | undefined {
    const size = this.#libc.recv(this.#descriptor, this.#buffer, BigInt(DATAGRAM_BYTES), MSG_DONTWAIT | MSG_TRUNC);
    if (size >= 0) return this.#datagram(size);
    const errno = this.#libc.errno();
    if (errno === ERRNO.ENOBUFS) return "overflow";
    if (errno !== ERRNO.EAGAIN && errno !== ERRNO.EINTR) throw failure("read from", errno);
  }

  #datagram(size: bigint): Uint8Array {
    this.wasTruncated = size > DATAGRAM_BYTES;
    return this.#buffer.subarray(0, Number(size));
  }

  /** Runs one of ethtool's commands, which any socket takes. The kernel writes its answer over `command`. */
  async ethtool(netdev: string, command: Uint8Array<ArrayBuffer>): Promise<boolean> {
    // A struct ifreq is a name of 16 bytes, and then a union that holds the pointer.
    const request = new BigUint64Array(5);
    new TextEncoder().encodeInto(netdev, new Uint8Array(request.buffer, 0, 15));
    request[2] = Deno.UnsafePointer.value(Deno.UnsafePointer.of(command));
    this.#lent.add(command);
    const result = await this.#libc.ioctlOnThread(this.#descriptor, SIOCETHTOOL, request);
    this.#lent.delete(command);
    return result >= 0;
  }

  /** After `join`: returns when there may be something to receive, or after `wake`. */
  async waitForData(): Promise<void> {
    // Each pollfd is a descriptor and two 16-bit masks.
    const polled = Int32Array.of(this.#descriptor, 0, this.#waker, 0), masks = new Int16Array(polled.buffer);
    masks[2] = masks[6] = POLLIN;
    await this.#libc.pollOnThread(polled, 2n, -1);
  }

  wake(): void {
    this.#libc.eventfd_write(this.#waker, 1n);
  }

  /** No call may be under way, or it could meet the descriptor's next user. */
  close(): void {
    this.#libc.close(this.#descriptor);
    if (this.#waker >= 0) this.#libc.close(this.#waker);
  }
}
