/** The controller of generic netlink, which gives each family its number (the YNL specification nlctrl). */
import { GENERIC_HEADER } from "./header.ts";
import type { Family } from "../tlv.ts";

export const NLCTRL: Family = {
  enums: {
    OperationFlag: { ADMIN_PERM: 0, CMD_CAP_DO: 1, CMD_CAP_DUMP: 2, CMD_CAP_HASPOL: 3, UNS_ADMIN_PERM: 4 },
    PolicyType: {
      INVALID: 0,
      FLAG: 1,
      U8: 2,
      U16: 3,
      U32: 4,
      U64: 5,
      S8: 6,
      S16: 7,
      S32: 8,
      S64: 9,
      BINARY: 10,
      STRING: 11,
      NUL_STRING: 12,
      NESTED: 13,
      NESTED_ARRAY: 14,
      BITFIELD32: 15,
      SINT: 16,
      UINT: 17,
    },
  },
  structs: { genlmsghdr: GENERIC_HEADER },
  sets: {
    ctrl: {
      family_id: { id: 1, type: "u16" },
      family_name: { id: 2, type: "string" },
      version: { id: 3, type: "u32" },
      hdrsize: { id: 4, type: "u32" },
      maxattr: { id: 5, type: "u32" },
      ops: { id: 6, type: "indexed", element: { type: "nest", nested: "op" } },
      mcast_groups: { id: 7, type: "indexed", element: { type: "nest", nested: "mcast_group" } },
      policy: {
        id: 8,
        type: "keyed",
        key: "policy_id",
        element: { type: "keyed", key: "attr_id", element: { type: "nest", nested: "policy" } },
      },
      op_policy: { id: 9, type: "keyed", key: "op_id", element: { type: "nest", nested: "op_policy" } },
      op: { id: 10, type: "u32" },
    },
    mcast_group: {
      name: { id: 1, type: "string" },
      id: { id: 2, type: "u32" },
    },
    op: {
      id: { id: 1, type: "u32" },
      flags: { id: 2, type: "u32", flags: "OperationFlag" },
    },
    policy: {
      type: { id: 1, type: "u32", enum: "PolicyType" },
      min_value_s: { id: 2, type: "s64" },
      max_value_s: { id: 3, type: "s64" },
      min_value_u: { id: 4, type: "u64" },
      max_value_u: { id: 5, type: "u64" },
      min_length: { id: 6, type: "u32" },
      max_length: { id: 7, type: "u32" },
      policy_idx: { id: 8, type: "u32" },
      policy_maxtype: { id: 9, type: "u32" },
      bitfield32_mask: { id: 10, type: "u32" },
      mask: { id: 11, type: "u64" },
      pad: { id: 12, type: "pad" },
    },
    op_policy: {
      do: { id: 1, type: "u32" },
      dump: { id: 2, type: "u32" },
    },
  },
};
