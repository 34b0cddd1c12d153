import type { Stamp } from "./source.ts";

/** Where a MAD goes to or came from. */
export interface MadAddress {
  lid: number;
  qp: number;
  serviceLevel: number;
  /** Which of the local port's LIDs is meant. */
  pathBits?: number;
  pkeyIndex?: number;
  /** On RoCE: the peer's GID, and the index of the local GID that talks to it. */
  global?: { gid: Uint8Array; index: number; localGid?: Uint8Array; trafficClass?: number };
}

export interface ReceivedMad {
  /** Valid until the port receives again. */
  mad: Uint8Array;
  from: MadAddress;
  /** This is no reply, but the request itself, which the kernel hands back when its time is up. */
  hasTimedOut: boolean;
  /** The time that a capture gives it, if it was saved. */
  stamp?: Stamp;
}

export interface PortFacts {
  device: string;
  number: number;
  isEthernet: boolean;
  isActive: boolean;
  lid: number;
  gid: Uint8Array;
  /** The subnet manager. */
  manager: { lid: number; serviceLevel: number };
}

/** A local port that sends and receives MADs. */
export interface MadPort extends PortFacts {
  /** `timeout` is the milliseconds for which a reply is let in, and 0 for a MAD that expects none. */
  send(mad: Uint8Array, to: MadAddress, timeout: number): void;
  /** Undefined if nothing came within `timeout` milliseconds. */
  receive(timeout: number): Promise<ReceivedMad | undefined>;
  /** Like `receive`, but it blocks the thread for a millisecond or two. That is far cheaper while replies stream in. */
  receiveSoon?(): ReceivedMad | undefined;
  /** Makes `receive` deliver other ports' PerfMgt requests. */
  listen(): void;
  close(): void;
}

/** Opens a local port. Without a device or a number, it is the first active InfiniBand port. */
export type MadPortOpener = (device?: string, number?: number) => MadPort;

/** A `receive` cannot be cancelled, so waits are cut into slices this long. */
export const MAX_RECEIVE_MS = 200;
