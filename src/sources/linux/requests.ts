// Sends requests to the kernel and collects the replies. A device that hangs holds up only its own requests.
import { decodeNetlink } from "../../protocol/core/netlink.ts";
import { RdmamonError } from "../../base/errors.ts";
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import { encodeNetlink } from "../../protocol/nldev/encode.ts";
import type { Packet, RecordingWriter } from "../recording/writer.ts";
import { NLM_F_ACK, NLM_F_DUMP, NLM_F_REQUEST } from "../../protocol/schema/netlink.ts";
import type { Refusal } from "../failures.ts";
import { questionOf, type Request } from "../questions.ts";
import type { Stamp } from "../source.ts";
import { type HostClock, TIMED_OUT, within } from "./clock.ts";
import { NetlinkSocket } from "./socket.ts";

export interface Response {
  replies: NldevAttributes[];
  refusal?: Refusal;
  stamp: Stamp;
}

/** For each step of a request that only reads. Deleting a link can rightly take longer. */
const PATIENCE_MILLISECONDS = 5000;
const MOST_IDLE_SOCKETS = 4;
const IS_BIG_ENDIAN = new Uint8Array(Uint16Array.of(1).buffer)[0] === 0;

function hangs(name: string | undefined): RdmamonError {
  return new RdmamonError("timeout", `${name ?? "The kernel"} does not answer. Look in dmesg for a firmware fault.`);
}

export class Requests {
  readonly #clock: HostClock;
  readonly #recorder: RecordingWriter | undefined;
  readonly #idle: NetlinkSocket[] = [];
  /** By device index: the last request in line, and whether one is stuck in the driver. */
  readonly #lines = new Map<number | undefined, Promise<unknown>>();
  readonly #hanging = new Set<number | undefined>();
  #seq = 0;
  #isClosed = false;

  constructor(clock: HostClock, recorder: RecordingWriter | undefined) {
    this.#clock = clock;
    this.#recorder = recorder;
  }

  /** A device gets one request at a time, so that one that hangs holds one thread. */
  send(request: Request, deviceName?: string): Promise<Response> {
    const index = request.attributes.dev_index, run = (): Promise<Response> => this.#run(request, deviceName);
    const response = this.#lines.get(index)?.then(run) ?? run();
    const done: Promise<unknown> = response.catch(() => {})
      .then(() => this.#lines.get(index) === done && this.#lines.delete(index));
    this.#lines.set(index, done);
    return response;
  }

  async #run(request: Request, deviceName: string | undefined): Promise<Response> {
    const index = request.attributes.dev_index, isChange = questionOf(request).topic === "change";
    if (this.#hanging.has(index)) throw hangs(deviceName);
    const seq = this.#seq = this.#seq % 0xffff_ffff + 1;
    const flags = NLM_F_REQUEST | NLM_F_ACK | (request.isDump ? NLM_F_DUMP : 0);
    const message = encodeNetlink({ ...request, flags, seq, big_endian: IS_BIG_ENDIAN }) as Uint8Array<ArrayBuffer>;
    const socket = this.#idle.pop() ?? new NetlinkSocket();
    let lastCall: Promise<unknown> = Promise.resolve();
    const inTime = async <Value>(call: Promise<Value>): Promise<Value> => {
      lastCall = call;
      const value = isChange ? await call : await within(PATIENCE_MILLISECONDS, call);
      if (value !== TIMED_OUT) return value as Value;
      this.#hanging.add(index);
      throw hangs(deviceName);
    };
    try {
      const response = await this.#exchange(socket, message, request.isDump ?? false, inTime);
      if (this.#isClosed || this.#idle.length >= MOST_IDLE_SOCKETS) socket.close();
      else this.#idle.push(socket);
      return response;
    } catch (error) {
      // The rest of the answer may still come, so this socket is of no more use.
      lastCall.catch(() => {}).then(() => {
        socket.close();
        this.#hanging.delete(index);
      });
      throw error;
    }
  }

  async #exchange(
    socket: NetlinkSocket,
    message: Uint8Array<ArrayBuffer>,
    isDump: boolean,
    inTime: <Value>(call: Promise<Value>) => Promise<Value>,
  ): Promise<Response> {
    const packets: Packet[] = [{ stamp: this.#clock.now(), bytes: message }], replies: NldevAttributes[] = [];
    await inTime(socket.send(message));
    for (let answered: Stamp | undefined;;) {
      // All of a single answer is there when `send` returns.
      const waiting = isDump ? undefined : socket.receiveNow();
      const datagram = waiting instanceof Uint8Array ? waiting : await inTime(socket.receive());
      const stamp = this.#clock.now();
      if (this.#recorder) packets.push({ stamp, bytes: datagram.slice() });
      for (const reply of decodeNetlink(datagram)) {
        if (reply.protocol !== "nldev") continue;
        if (reply.command === "DONE" || reply.command === "ERROR") {
          this.#recorder?.exchange(packets, isDump);
          const refusal = reply.errno ? { errno: reply.errno, message: reply.extended_ack?.message } : undefined;
          return { replies, refusal, stamp: answered ?? stamp };
        }
        replies.push(reply.attributes);
        if (!isDump) answered = stamp;
      }
    }
  }

  close(): void {
    this.#isClosed = true;
    for (const socket of this.#idle.splice(0)) socket.close();
  }
}
