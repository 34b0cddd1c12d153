import { NETLINK_RDMA } from "../schema/netlink.ts";
import type { PacketExports, Totals } from "./capture-decoder.ts";
import { Format } from "../schema/abi.ts";
import { PacketMode } from "../schema/packet-record.ts";
import { readRecords } from "./index-reader.ts";
import { Core } from "./instance.ts";

interface LooseExports extends PacketExports {
  decode_mad(size: number): number;
  decode_packet(linkType: number, size: number): number;
}

/** Bytes that come without a capture: a MAD, a NETLINK_RDMA datagram, or a packet of some link type. */
export interface Loose {
  kind: "mad" | "netlink" | number;
  bytes: Uint8Array;
}

/** Decodes loose messages and packets, as the frames of one capture that has no times. */
export class LooseDecoder {
  readonly #core: Core<LooseExports> = new Core();

  constructor(format: number) {
    this.#core.exports.reset(format, 0);
    this.#core.exports.select_packets(PacketMode.List, -1, 0);
  }

  /** The rendered messages, valid until the next call. */
  render({ kind, bytes }: Loose): Uint8Array {
    const { exports } = this.#core, size = this.#core.setInput(bytes);
    if (kind === "mad") exports.decode_mad(size);
    else if (kind === "netlink") exports.decode_netlink(NETLINK_RDMA, size);
    else exports.decode_packet(kind, size);
    return this.#core.output();
  }

  totals(): Totals {
    this.#core.exports.write_totals(Format.Index);
    return readRecords<Totals>(this.#core)[0];
  }
}
