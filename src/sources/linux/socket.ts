import { RdmamonError } from "../../base/errors.ts";
import { ERRNO, NETLINK_RDMA } from "../../protocol/schema/netlink.ts";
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
/** A dump walks its resources from the start for each datagram, and makes none larger than this. */
const DATAGRAM_BYTES = 32 * 1024;

function failure(action: string, errno: number): RdmamonError {
  return new RdmamonError("io", `Cannot ${action} the RDMA netlink socket (${errnoName(errno)}).`, { errno });
}

function cannotOpen(errno: number): RdmamonError {
  if (errno === ERRNO.EPROTONOSUPPORT || errno === ERRNO.EAFNOSUPPORT) {
    const message = "This kernel has no RDMA: there is no NETLINK_RDMA socket, which the ib_core module provides.";
    return new RdmamonError("unavailable", `${message} ${HOW_TO_GET_A_DEVICE}`, { errno });
  }
  if (errno !== ERRNO.EPERM && errno !== ERRNO.EACCES) return failure("open", errno);
  const message = "A security policy forbids the RDMA netlink socket. Allow AF_NETLINK for this service or container.";
  return new RdmamonError("unavailable", message, { errno });
}

/** A NETLINK_RDMA socket. What it receives is valid until it receives again. */
export class NetlinkSocket {
  /** Whether the last datagram was larger than the buffer, and so lacks its end. */
  wasTruncated = false;
  readonly #libc: Libc = libc();
  readonly #descriptor: number;
  readonly #buffer = new Uint8Array(DATAGRAM_BYTES);
  /** An eventfd that ends `waitForData`. */
  #waker = -1;

  constructor() {
    this.#descriptor = this.#libc.socket(AF_NETLINK, SOCK_RAW | CLOEXEC, NETLINK_RDMA);
    if (this.#descriptor < 0) throw cannotOpen(this.#libc.errno());
    this.#setOption(NETLINK_EXT_ACK, 1);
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
