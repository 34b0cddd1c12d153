import { parseIpv4, parseIpv6 } from "../../base/text/address.ts";
import { ADDRESS_FAMILIES } from "../schema/netlink.ts";
import type { SocketAddress } from "../schema/values.ts";

const STORAGE_SIZE = 128;
const { UNSPEC, INET, INET6, IB } = ADDRESS_FAMILIES;
const FAMILIES = { UNSPEC, INET, INET6, IB } as const;

function isUnsigned(value: unknown, bits: number): value is number {
  return (typeof value === "bigint" || Number.isInteger(value)) && BigInt(value as number) >> BigInt(bits) === 0n;
}

/** A `sockaddr_storage` as a little-endian host lays it out, or undefined if `value` is not an address. */
export function packSocketAddress(value: SocketAddress): Uint8Array | undefined {
  const family = typeof value?.family === "number" ? value.family : FAMILIES[value?.family];
  if (!isUnsigned(family, 16)) return undefined;
  if ("data" in value) {
    return value.data instanceof Uint8Array ? Uint8Array.from([family & 0xff, family >> 8, ...value.data]) : undefined;
  }
  const bytes = new Uint8Array(STORAGE_SIZE), view = new DataView(bytes.buffer);
  view.setUint16(0, family, true);
  if (value.family === "UNSPEC") return bytes;

  const address = value.family === "INET" ? parseIpv4(value.address) : parseIpv6(value.address);
  const port = value.family === "IB" ? value.pkey : value.port;
  if (!address || !isUnsigned(port, 16)) return undefined;
  view.setUint16(2, Number(port));
  bytes.set(address, value.family === "INET" ? 4 : 8);
  if (value.family === "INET6") {
    if (!isUnsigned(value.scope_id ?? 0, 32)) return undefined;
    view.setUint32(24, Number(value.scope_id ?? 0), true);
  } else if (value.family === "IB") {
    if (!isUnsigned(value.service_id, 64)) return undefined;
    view.setBigUint64(24, BigInt(value.service_id));
  }
  return bytes;
}
