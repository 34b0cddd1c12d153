// The family and the IPv6 scope are in the host's byte order; the rest of a socket address is big-endian.
import { big16, big64 } from "../bytes";
import { beginObject, endObject } from "../output/structure";
import { putBytes, putEnum, putHex, putIpv4, putIpv6, putUint } from "../output/values";
import { host16, host32 } from "./wire";

const UNSPEC: u32 = 0,
  INET: u32 = 2,
  IB: u32 = 27;
export const INET6: u32 = 10;

export function isSocketAddress(at: usize, size: usize): bool {
  if (size < 2) return false;
  const family = host16(at);
  return size >= <usize>(family == INET ? 8 : family == INET6 ? 28 : family == IB ? 32 : 2);
}

export function putSocketAddress(key: string, at: usize, size: usize): void {
  const family = host16(at);
  beginObject(key);
  putEnum(
    "family",
    family == UNSPEC ? "UNSPEC" : family == INET ? "INET" : family == INET6 ? "INET6" : family == IB ? "IB" : "",
    family,
  );
  if (family == INET) {
    putIpv4("address", at + 4);
    putUint("port", big16(at + 2));
  } else if (family == INET6) {
    putIpv6("address", at + 8);
    putUint("port", big16(at + 2));
    if (load<u32>(at, 24) != 0) putUint("scope_id", host32(at + 24));
  } else if (family == IB) {
    putIpv6("address", at + 8);
    putHex("pkey", big16(at + 2), false);
    putHex("service_id", big64(at + 24), true);
  } else if (family != UNSPEC) {
    putBytes("data", at + 2, size - 2);
  }
  endObject();
}
