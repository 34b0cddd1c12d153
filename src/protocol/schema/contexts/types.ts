/** The kinds of resource whose hardware context the kernel can dump. */
export type ContextKind = "qp" | "cq" | "mr" | "srq";

export const CONTEXT_KINDS: readonly ContextKind[] = ["qp", "cq", "mr", "srq"];

/** How text shows a value: in hexadecimal, as an address, or by its name in an enum. The default is decimal. */
export type ContextFieldFormat = "hex" | "gid" | Readonly<Record<string, number>>;

/** Fields by name. One of more than 64 bits is a run of whole bytes. */
export type ContextFieldTable = Readonly<
  Record<string, readonly [bit: number, width: number, format?: ContextFieldFormat]>
>;

/** One form in which a driver dumps one kind of context. */
export interface ContextLayout {
  readonly driver: string;
  readonly kind: ContextKind;
  /** Tells apart the layouts of one driver and kind. */
  readonly name: string;
  /** In bytes. For mlx5 this, and the fields' bits, count from the start of the resource segment's payload. */
  readonly size: number;
  /** Bit 0 is the most significant bit of byte 0 if `big`, and the least significant if `little`. */
  readonly order: "big" | "little";
  readonly fields: ContextFieldTable;
}
