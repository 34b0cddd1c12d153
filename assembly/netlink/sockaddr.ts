// The family and the IPv6 scope are in the host's byte order; the rest of a socket address is big-endian.
import { big16, big64 } from "../bytes";
import { AddressFamily } from "../generated/netlink";
import { beginObject, endObject, span } from "../output/structure";
import { putBytes, putEnum, putHex, putIpv4, putIpv6, putUint } from "../output/values";
import { host16, host32 } from "./wire";

export function isSocketAddress(at: usize, size: usize): bool {
  if (size < 2) return false;
  const family = host16(at);
  return (
    size >=
    <usize>(family == AddressFamily.INET ? 8 : family == AddressFamily.INET6 ? 28 : family == AddressFamily.IB ? 32 : 2)
  );
}

function familyName(family: u32): string {
  if (family == AddressFamily.UNSPEC) return "UNSPEC";
  if (family == AddressFamily.INET) return "INET";
  if (family == AddressFamily.INET6) return "INET6";
  return family == AddressFamily.IB ? "IB" : "";
}

export function putSocketAddress(key: string, at: usize, size: usize): void {
  const family = host16(at);
  beginObject(key);
  span(at, 2);
  putEnum("family", familyName(family), family);
  if (family == AddressFamily.INET) {
    span(at + 4, 4);
    putIpv4("address", at + 4);
    span(at + 2, 2);
    putUint("port", big16(at + 2));
  } else if (family == AddressFamily.INET6) {
    span(at + 8, 16);
    putIpv6("address", at + 8);
    span(at + 2, 2);
    putUint("port", big16(at + 2));
    span(at + 24, 4);
    if (load<u32>(at, 24) != 0) putUint("scope_id", host32(at + 24));
  } else if (family == AddressFamily.IB) {
    span(at + 8, 16);
    putIpv6("address", at + 8);
    span(at + 2, 2);
    putHex("pkey", big16(at + 2), false);
    span(at + 24, 8);
    putHex("service_id", big64(at + 24), true);
  } else if (family != AddressFamily.UNSPEC) {
    span(at + 2, size - 2);
    putBytes("data", at + 2, size - 2);
  }
  endObject();
}
