import type { Struct } from "../tlv.ts";

/** What every message of generic netlink starts with. */
export const GENERIC_HEADER: Struct = {
  cmd: { type: "u8" },
  version: { type: "u8" },
  reserved: { type: "pad", length: 2 },
};
