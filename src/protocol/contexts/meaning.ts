// What a context says, in terms that are the same for every driver.
import { formatGid } from "../../base/text/address.ts";

export interface ContextQueue {
  /** `send`, `receive` or `completion`. */
  queue: string;
  /** How many entries it holds. Those of an mlx5 send queue are 64-byte blocks, of which a request can take several. */
  depth: number;
  /** The indices as the adapter last saw them. They wrap. */
  producer: number;
  consumer: number;
  /** Produced and not yet consumed. Absent where the indices are further apart than the queue is deep. */
  outstanding?: number;
}

export interface RetryCount {
  /** What the program set. For receiver-not-ready retries, 7 means no limit. */
  limit: number;
  /** The adapter's running count. */
  current: number;
}

/** A member is absent where the context does not have it, or does not have it yet. */
export interface ContextMeaning {
  /** The adapter's number for the resource. Only a QP's is the number that netlink gives too. */
  number?: number;
  /** A QP's state is named as `rdma` names it, and any other as the driver does. */
  state?: string;
  /** A QP's transport service, such as `RC`. */
  type?: string;
  remote_qpn?: number;
  /** An IP address on RoCE, and a GID on InfiniBand. */
  remote_address?: string;
  remote_lid?: number;
  /** In bytes. */
  mtu?: number;
  gid_index?: number;
  retries?: RetryCount;
  rnr_retries?: RetryCount;
  /** Why the adapter moved a QP to the error state. */
  syndrome?: string;
  queues?: ContextQueue[];
  /** A memory region's start, length in bytes and permissions, such as `remote_write`. */
  address?: bigint;
  length?: bigint;
  access?: string[];
  /** How a memory key translates addresses, such as `MTT`. */
  access_mode?: string;
  firmware?: string;
}

/** The drivers' names for the QP states that `rdma` names otherwise. */
const RDMA_STATE_NAMES: Readonly<Record<string, string>> = {
  RST: "RESET",
  SQER: "SQE",
  SQ_DRAINING: "SQD",
  SUSPENDED: "UNKNOWN",
};

export function qpState(driverName: string | undefined): string {
  return driverName === undefined ? "UNKNOWN" : RDMA_STATE_NAMES[driverName] ?? driverName;
}

/** Retry counts are set on the way to RTS, and only a reliable QP has them. An unknown type may be reliable. */
export function hasRetries(state: string, type: string | undefined): boolean {
  return !["RESET", "INIT", "RTR"].includes(state) && (type === undefined || ["RC", "XRC", "DCI"].includes(type));
}

export function retryCount(limit: number | undefined, current: number | undefined): RetryCount | undefined {
  return limit === undefined || current === undefined ? undefined : { limit, current };
}

interface PathFields {
  qpn?: number;
  gid?: Uint8Array;
  lid?: number;
  mtuCode?: number;
  gidIndex?: number;
}

/** The fields of a path stay zero until the QP is connected, and those zeros say nothing. */
export function pathMeaning({ qpn, gid, lid, mtuCode = 0, gidIndex }: PathFields): ContextMeaning {
  return {
    remote_qpn: qpn || undefined,
    remote_address: gid && formatGid(gid),
    remote_lid: lid || undefined,
    mtu: mtuCode >= 1 && mtuCode <= 5 ? 128 << mtuCode : undefined,
    gid_index: gid || gidIndex ? gidIndex : undefined,
  };
}

/** The bits at which both drivers' indices wrap. */
function indexBits(queue: string): number {
  return queue === "completion" ? 24 : 16;
}

/** How far an index that wraps has gone from `from` to `to`. */
export function indexDistance(queue: string, from: number, to: number): number {
  return (to - from) & (2 ** indexBits(queue) - 1);
}

export function queueOf(queue: string, log2Depth: number, producer: number, consumer: number): ContextQueue {
  const depth = 2 ** log2Depth;
  const distance = indexDistance(queue, consumer, producer);
  return distance <= depth
    ? { queue, depth, producer, consumer, outstanding: distance }
    : { queue, depth, producer, consumer };
}
