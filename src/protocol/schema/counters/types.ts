/** What a rise means, whatever the driver calls it. The most serious come first. */
export const CATEGORIES = [
  "flap",
  "link_error",
  "gave_up",
  "failed_connect",
  "loss",
  "timeout",
  "receiver_not_ready",
  /** A fault of another sort, such as a refused access or a failed work request. */
  "error",
  "congestion",
  "traffic",
  "other",
] as const;

export type Category = typeof CATEGORIES[number];

/** A word is four bytes. A `level` is a gauge's reading; `unknown` is for counters that no table has. */
export type Unit = "bytes" | "words" | "packets" | "messages" | "events" | "ticks" | "level" | "unknown";

/** `bits` is given where it differs from the rest of the table. */
export type CounterDefinition = readonly [category: Category, unit: Unit, meaning: string, bits?: number];

export type Direction = "transmit_bytes" | "receive_bytes" | "transmit_packets" | "receive_packets";

export interface DriverTable {
  driver: string;
  /** The width at which its counters wrap. The kernel delivers them all as 64 bits. */
  bits: number;
  rows: Readonly<Record<string, CounterDefinition>>;
  /** The counters that add up to each standard total. */
  traffic?: Readonly<Partial<Record<Direction, readonly string[]>>>;
  /** For a PMA counter, the driver's wider count of the same thing. */
  twins?: Readonly<Record<string, string>>;
  /** Its PMA counters wrap, against the specification. */
  pmaWraps?: true;
}
