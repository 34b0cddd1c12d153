import { type ErrorCode, RdmamonError } from "../../base/errors.ts";
import { Format, Limit, Status } from "../schema/abi.ts";
import { readRecords } from "./index-reader.ts";
import type { CaptureTime } from "../../base/time.ts";
import { Core } from "./instance.ts";

export interface PacketSelection {
  /** A `PacketMode`. */
  mode: number;
  /** Only packets that go to this QP, or as datagrams come from it. */
  qp?: number;
  frame?: number;
}

export interface PacketExports {
  select_packets(mode: number, qp: number, frame: number): void;
}

export interface MessageFilter {
  /** Command, operation, attribute or protocol names in either case, or nldev command numbers. */
  commands?: readonly string[];
  /** Device names or indices. */
  devices?: readonly string[];
  /** What becomes of the packets that hold no MAD. By default they are only counted. */
  packets?: PacketSelection;
  since?: CaptureTime;
  until?: CaptureTime;
}

export interface Tally {
  id: number;
  packets: number;
}

/** What the core counted in a capture. */
export interface Totals {
  packets: number;
  messages: number;
  /** The messages that passed the filter. */
  shown: number;
  malformed: number;
  notes: number;
  first: string | null;
  last: string | null;
  link_types: Tally[];
  families: Tally[];
  /** RoCE and InfiniBand packets. `opcodes` leaves out the MADs; a NAK's `id` is its code, or 32 for an RNR NAK. */
  transport: {
    packets: number;
    ecn_marked: number;
    /** Pause and PFC frames, and the packets that open an iWARP connection. Neither is among `packets`. */
    pauses: number;
    iwarp: number;
    opcodes: Tally[];
    naks: Tally[];
  };
  mads: {
    count: number;
    zeroed_headers: number;
    /** A request and its retries count once. */
    requests: number;
    retries: number;
    unanswered: number;
    /** At most 20. A class or attribute without a name is a number. */
    first_unanswered: {
      frame: number;
      destination: string;
      class: string | number;
      attribute: string | number;
      tries: number;
    }[];
  };
}

const FAILURES: Readonly<Record<number, [ErrorCode, string]>> = {
  [Status.Truncated]: ["truncated", "the file ends in the middle of a record"],
  [Status.TooLarge]: ["too_large", "a record claims to be larger than 16 MiB"],
  [Status.BadBlockLength]: ["damaged", "a block's length does not fit its contents"],
  [Status.LengthsDiffer]: ["damaged", "the lengths at the two ends of a block differ"],
  [Status.BadSection]: ["damaged", "a section header has an unknown byte order or version"],
  [Status.UnknownInterface]: ["damaged", "a packet names an interface that was not described"],
  [Status.TooManyInterfaces]: ["damaged", `a section describes more than ${Limit.Interfaces} interfaces`],
  [Status.BadPacketLength]: ["damaged", "a packet's length is impossible"],
};

const MAX_TIME_NS = 2n ** 63n - 1n;

function clamp(nanoseconds: bigint): bigint {
  return nanoseconds > MAX_TIME_NS ? MAX_TIME_NS : nanoseconds < -MAX_TIME_NS ? -MAX_TIME_NS : nanoseconds;
}

/** An instance takes longer to make than a small file takes to decode, so one is kept for the next file. */
let spareCore: Core<PacketExports> | undefined;

/** Streams one uncompressed capture through an instance of the core. */
export class CaptureDecoder {
  readonly #core: Core<PacketExports>;

  /** `format` is a `Format` and `flags` a sum of `IndexFlag`s. */
  constructor(format: number, flags: number = 0, filter: MessageFilter = {}) {
    this.#core = spareCore ?? new Core();
    spareCore = undefined;
    const { commands, devices, packets, since, until } = filter;
    const { exports } = this.#core;
    exports.reset(format, flags);
    if (packets) exports.select_packets(packets.mode, packets.qp ?? -1, packets.frame ?? 0);
    if (commands?.length) this.#setList(commands, exports.filter_commands);
    if (devices?.length) this.#setList(devices, exports.filter_devices);
    if (since || until) {
      const [from, to] = [clamp(since?.nanoseconds ?? -MAX_TIME_NS), clamp(until?.nanoseconds ?? MAX_TIME_NS)];
      exports.filter_time(from, since?.isOffset ?? false, to, until?.isOffset ?? false);
    }
  }

  /** Lets another decoder have its instance. It must not be used afterwards. */
  release(): void {
    spareCore = this.#core;
  }

  #setList(words: readonly string[], apply: (size: number) => number): void {
    const list = new TextEncoder().encode(words.join(","));
    if (list.length > Limit.Chunk || !apply(this.#core.setInput(list))) {
      throw new RdmamonError("invalid", "The filter's list is too long. Give fewer names.");
    }
  }

  /** Yields each time that there is output, which `output` or `records` must take before the next step. */
  *feed(bytes: Uint8Array, step: number = Limit.Chunk): Generator<void, void, void> {
    const { exports } = this.#core;
    for (let start = 0; start < bytes.length; start += step) {
      let status = exports.feed(this.#core.setInput(bytes.subarray(start, start + step)));
      for (;; status = exports.feed(0)) {
        if (exports.output_length() > 0) yield;
        if (status !== Status.OutputFull) break;
      }
      this.#check(status);
    }
  }

  /** Throws unless the capture ended between two records. */
  finish(): void {
    this.#check(this.#core.exports.finish());
  }

  #check(status: number): void {
    if (status === Status.NotACapture) {
      throw new RdmamonError("not_a_capture", "This is not a pcap or pcapng capture.", { offset: 0 });
    }
    if (status < 0) throw this.failure(...FAILURES[status]);
  }

  /** An error that says how far the capture was good. */
  failure(code: ErrorCode, cause: string): RdmamonError {
    const frame = Number(this.#core.exports.packets_read()) + 1;
    const offset = Number(this.#core.exports.bytes_read());
    const [state, advice] = code === "truncated"
      ? ["cut short", "If it is still being written or copied, try again afterwards."]
      : ["damaged", "Try another copy of the file."];
    const message = `The capture is ${state} at frame ${frame}, byte offset ${offset}: ${cause}. ${advice}`;
    return new RdmamonError(code, message, { frame, offset });
  }

  /** The rendered bytes, valid until the next step. */
  output(): Uint8Array {
    return this.#core.output();
  }

  records<Item>(sharesOneCopy: boolean = false): Item[] {
    return readRecords<Item>(this.#core, sharesOneCopy);
  }

  /** Replaces the output. */
  totals(): Totals {
    // As JSON, because compiling the index's reader would add a millisecond to every `decode`.
    this.#core.exports.write_totals(Format.Json);
    return JSON.parse(new TextDecoder().decode(this.#core.output()));
  }
}
