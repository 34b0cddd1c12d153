/** An attribute that this release does not know, or whose size is wrong for its type. */
export interface RawAttribute {
  type: number;
  data: Uint8Array;
}

export type SocketAddress =
  | { family: "UNSPEC" }
  | { family: "INET"; address: string; port: number }
  | { family: "INET6"; address: string; port: number; scope_id?: number }
  | { family: "IB"; address: string; pkey: number; service_id: bigint }
  | { family: number; data: Uint8Array };

/** One detail from a driver. Keys can repeat. */
export type DriverField =
  & { key: string; print_type?: "UNSPEC" | "HEX" | number }
  & (
    | { type: "string"; value: string }
    | { type: "u32" | "s32"; value: number }
    | { type: "u64" | "s64"; value: bigint }
    | { type: number; value: Uint8Array }
  );
