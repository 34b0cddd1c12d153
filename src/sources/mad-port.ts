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

export interface Received {
  mad: Uint8Array;
  from: MadAddress;
  /** This is no reply, but the request itself, which the kernel hands back when its time is up. */
  hasTimedOut: boolean;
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
  receive(timeout: number): Promise<Received | undefined>;
  /** Makes `receive` deliver other ports' PerfMgt requests. */
  listen(): void;
  close(): void;
}

/** A `receive` cannot be cancelled, so waits are cut into slices of this many milliseconds. */
export const LONGEST_RECEIVE = 200;
