// Stand-ins for IP addresses, GIDs, GUIDs and MACs. They follow the order of first appearance, and hold no bit of
// the original beyond the prefix that tells its kind, so there is no key to keep or to guess.
import { isIpv4Gid, parseGid } from "../../base/text/address.ts";
import { MAX_PREFIXES, requireRoom } from "./limits.ts";

const GID_BITS = 128;
const IPV4_START_BIT = 96;
const LOW_64 = (1n << 64n) - 1n;

/** What an address gets where no earlier one forces a choice. Its bytes are unlikely in a real network. */
const FILLER = 0x5d9b_6ca7_b359_d6ad_9b75_ab6d_b65d_ab4dn;

/** The ranges whose prefix is kept, since it tells the kind of address. The first that fits is taken. */
const KEPT_PREFIXES: readonly { value: bigint; bits: number }[] = [
  "0.0.0.0/32",
  "255.255.255.255/32",
  "127.0.0.1/32",
  "127.0.0.0/8",
  "10.0.0.0/8",
  "172.16.0.0/12",
  "192.168.0.0/16",
  "100.64.0.0/10",
  "169.254.0.0/16",
  "198.18.0.0/15",
  "224.0.0.0/4",
  "240.0.0.0/4",
  "::/128",
  "::1/128",
  "fe80::/10",
  "fec0::/10",
  "fc00::/8",
  "fd00::/8",
  "ff00::/8",
  "2000::/3",
].map((prefix) => {
  const [address, length] = prefix.split("/");
  const gid = parseGid(address)!;
  return { value: toBigInt(gid), bits: Number(length) + (isIpv4Gid(gid) ? IPV4_START_BIT : 0) };
});

const LINK_LOCAL_PREFIX = 0xfe80_0000_0000_0000n;
/** The first bytes of IPv4 addresses that are public throughout. */
const PUBLIC_FIRST_BYTES: readonly number[] = Array.from({ length: 213 }, (_, i) => 11 + i)
  .filter((byte) => ![100, 127, 169, 172, 192, 198, 203].includes(byte));
/** The middle of an EUI-64 that was made from a MAC. */
const MAC_MARK = 0xff_fe00_0000n;
const MAC_MARK_MASK = 0xff_ff00_0000n;
const LOCAL_BIT = 1n << 57n;

function toBigInt(bytes: Uint8Array): bigint {
  return bytes.reduce((value, byte) => value << 8n | BigInt(byte), 0n);
}

function toBytes(value: bigint, length: number): Uint8Array {
  return Uint8Array.from({ length }, (_, i) => Number(value >> BigInt(8 * (length - 1 - i)) & 0xffn));
}

function firstBits(value: bigint, bits: number): bigint {
  return value >> BigInt(GID_BITS - bits);
}

export class AddressStandIns {
  readonly #addresses = new Map<bigint, bigint>();
  readonly #guids = new Map<bigint, bigint>();
  readonly #firstBytes = new Map<bigint, bigint>();
  /**
   * For each prefix that has been seen, with a 1 before it to tell its length: whether the next bit is inverted.
   * So two stand-ins share exactly as many leading bits as their originals, and every subnet stays one.
   */
  readonly #inversions = new Map<bigint, bigint>();

  get addressCount(): number {
    return [...this.#addresses].filter(([original, standIn]) => original !== standIn).length;
  }

  get guidCount(): number {
    return this.#guids.size;
  }

  /** Zero, which is a fault worth finding, stays. One that was made from a MAC stays such. */
  guid(guid: bigint): bigint {
    if (guid === 0n) return guid;
    if (!this.#guids.has(guid)) {
      requireRoom(this.#guids, "GUIDs and MACs");
      const mark = (guid & MAC_MARK_MASK) === MAC_MARK ? MAC_MARK : 0n;
      this.#guids.set(guid, 0x5c5d_ab00_0000_0000n | mark | BigInt(this.#guids.size + 1));
    }
    return this.#guids.get(guid)!;
  }

  /** It goes through its EUI-64, so that it still fits the GUID and the link-local address that come from it. */
  mac(mac: Uint8Array): Uint8Array {
    const value = toBigInt(mac);
    if (value === 0n) return mac;
    const eui = this.guid((value >> 24n << 40n | MAC_MARK | value & 0xff_ffffn) ^ LOCAL_BIT) ^ LOCAL_BIT;
    return toBytes(eui >> 40n << 24n | eui & 0xff_ffffn, 6);
  }

  /** Sixteen bytes: a GID, an IPv6 address, or an IPv4 address in that form. */
  gid(gid: Uint8Array): Uint8Array {
    const value = toBigInt(gid);
    if (!this.#addresses.has(value)) {
      requireRoom(this.#addresses, "addresses");
      this.#addresses.set(value, this.#create(value, isIpv4Gid(gid)));
    }
    return toBytes(this.#addresses.get(value)!, 16);
  }

  /** The first `bits` of the sixteen bytes, and zeros after them. */
  prefix(gid: Uint8Array, bits: number): Uint8Array {
    const standIn = this.#create(toBigInt(gid), isIpv4Gid(gid));
    return toBytes(firstBits(standIn, bits) << BigInt(GID_BITS - bits), 16);
  }

  /** An InfiniBand subnet's prefix, which is the upper half of its GIDs. */
  subnetPrefix(prefix: bigint): bigint {
    return prefix === 0n ? prefix : this.#create(prefix << 64n, false) >> 64n;
  }

  #create(value: bigint, isIpv4: boolean): bigint {
    if (value >> 64n === LINK_LOCAL_PREFIX) return LINK_LOCAL_PREFIX << 64n | this.guid(value & LOW_64);
    const kept = KEPT_PREFIXES.find((range) => firstBits(range.value, range.bits) === firstBits(value, range.bits));
    if (kept) return this.#complete(value, firstBits(value, kept.bits), kept.bits);
    if (!isIpv4) return this.#complete(value, 0n, 0);
    const withFirstByte = firstBits(value, IPV4_START_BIT + 8);
    if (!this.#firstBytes.has(withFirstByte)) {
      const byte = PUBLIC_FIRST_BYTES[this.#firstBytes.size % PUBLIC_FIRST_BYTES.length];
      this.#firstBytes.set(withFirstByte, withFirstByte & ~0xffn | BigInt(byte));
    }
    return this.#complete(value, this.#firstBytes.get(withFirstByte)!, IPV4_START_BIT + 8);
  }

  /** Appends to `start`, which stands for the first `startBits` of `value`, a stand-in for each further bit. */
  #complete(value: bigint, start: bigint, startBits: number): bigint {
    requireRoom(this.#inversions, "addresses", MAX_PREFIXES);
    let standIn = start;
    for (let bits = startBits; bits < GID_BITS; bits++) {
      const node = 1n << BigInt(bits) | firstBits(value, bits);
      const bit = firstBits(value, bits + 1) & 1n;
      if (!this.#inversions.has(node)) this.#inversions.set(node, bit ^ firstBits(FILLER, bits + 1) & 1n);
      standIn = standIn << 1n | bit ^ this.#inversions.get(node)!;
    }
    return standIn;
  }
}
