// Sends one request at a time, and waits for its reply.
import { decodeMad } from "../../protocol/core/mad.ts";
import { RdmamonError } from "../../base/errors.ts";
import { encodeMad, type MadInit } from "../../protocol/mad/encode.ts";
import type { MadMessage } from "../../protocol/messages.ts";
import { plural } from "../../base/text/plural.ts";
import { LONGEST_RECEIVE, type MadAddress, type MadPort } from "../../sources/mad-port.ts";

export interface Patience {
  /** Milliseconds for each try. */
  timeout: number;
  retries: number;
}

export interface Peer {
  /** As `decode` names it: an IP address, a GID or `lid:3`. */
  name: string;
  address: MadAddress;
  /** What to try if it stays silent, as a sentence. */
  advice: string;
}

/** The kernel refuses a request while it still holds the last try, so its own time-out is awaited this much longer. */
const GRACE_MILLISECONDS = 1000;

/** The kernel puts its own number in the upper half. */
const lowerHalf = (tid: string): number => parseInt(tid.slice(-8), 16);

export class MadClient {
  readonly #port: MadPort;
  readonly #patience: Patience;
  readonly #signal: AbortSignal | undefined;
  #tid = Math.floor(Math.random() * 2 ** 32);

  constructor(port: MadPort, patience: Patience, signal?: AbortSignal) {
    this.#port = port;
    this.#patience = patience;
    this.#signal = signal;
  }

  /** The reply, whatever its status. Throws `timeout` if none came. */
  async ask(peer: Peer, request: MadInit): Promise<MadMessage> {
    const { timeout, retries } = this.#patience, tid = this.#tid = (this.#tid + 1) >>> 0;
    const mad = encodeMad({ ...request, tid });
    for (let tries = 0; tries <= retries && !this.#signal?.aborted; tries++) {
      this.#port.send(mad, peer.address, timeout);
      const reply = await this.#replyTo(tid, performance.now() + timeout + GRACE_MILLISECONDS);
      if (reply && (reply.status_name !== "BUSY" || tries === retries)) return reply;
    }
    const tries = `${plural(retries + 1, "try", "tries")} of ${timeout} ms`;
    throw new RdmamonError("timeout", `${peer.name} did not answer ${request.attribute} in ${tries}. ${peer.advice}`);
  }

  /** Late replies to earlier requests are dropped. */
  async #replyTo(tid: number, deadline: number): Promise<MadMessage | undefined> {
    while (performance.now() < deadline && !this.#signal?.aborted) {
      const received = await this.#port.receive(Math.min(LONGEST_RECEIVE, deadline - performance.now()));
      const message = received && decodeMad(received.mad);
      if (!message || lowerHalf(message.tid) !== tid) continue;
      if (received.hasTimedOut) return undefined;
      // A short reply counts too: a subnet manager ends its own after the last record.
      if (message.direction === "reply") return message;
    }
  }
}
