// Numbers the addresses in a capture, so that the rest of the analysis compares integers.
import { formatGid, isIpv4Gid } from "../../../base/text/address.ts";
import type { PacketRecord } from "../../../protocol/core/packet-record.ts";
import { ColumnTable, hashOf, i32, NONE, RowIndex } from "./columns.ts";

/** An address as `decode` writes it, from the five words of a record. */
export function formatAddress(words: Int32Array): string {
  const bytes = new Uint8Array(words.buffer, words.byteOffset, 16);
  const size = words[4] & 0xffff;
  if (size === 0) return `lid:${words[4] >>> 16}`;
  if (size === 4) return `${bytes[0]}.${bytes[1]}.${bytes[2]}.${bytes[3]}`;
  return isIpv4Gid(bytes) ? `::ffff:${formatGid(bytes)}` : formatGid(bytes);
}

export class Hosts {
  readonly #table: ColumnTable;
  readonly #address: Readonly<Record<"a" | "b" | "c" | "d" | "sizeAndLid", Int32Array>>;
  readonly #index: RowIndex;

  constructor(maxHosts: number) {
    this.#table = new ColumnTable(maxHosts);
    this.#address = this.#table.columns({ a: i32(), b: i32(), c: i32(), d: i32(), sizeAndLid: i32() });
    this.#index = new RowIndex(this.#table);
  }

  /**
   * The number of the address at a word of the record, or `NONE` if there are too many. Where there is a LID it alone
   * tells the host, since only one side may send a global header.
   */
  idOf({ words, at }: PacketRecord, word: number): number {
    const start = at + word;
    const { a, b, c, d, sizeAndLid } = this.#address;
    const lid = words[start + 4] >>> 16;
    const hash = lid === 0
      ? hashOf(words[start], words[start + 1] ^ Math.imul(words[start + 2], 31), words[start + 3])
      : hashOf(lid, 0, 1);
    for (let host = this.#index.first(hash); host !== NONE; host = this.#index.next(host)) {
      const isSame = lid === 0
        ? a[host] === words[start] && b[host] === words[start + 1] && c[host] === words[start + 2] &&
          d[host] === words[start + 3] && sizeAndLid[host] === words[start + 4]
        : sizeAndLid[host] >>> 16 === lid;
      if (isSame) return host;
    }
    return this.#add(hash, words.subarray(start, start + 5));
  }

  get count(): number {
    return this.#table.count;
  }

  name(host: number): string {
    const { a, b, c, d, sizeAndLid } = this.#address;
    return formatAddress(Int32Array.of(a[host], b[host], c[host], d[host], sizeAndLid[host]));
  }

  #add(hash: number, words: Int32Array): number {
    const host = this.#table.addRow();
    if (host === NONE) return NONE;
    const { a, b, c, d, sizeAndLid } = this.#address;
    [a[host], b[host], c[host], d[host], sizeAndLid[host]] = words;
    this.#index.add(hash, host);
    return host;
  }
}
