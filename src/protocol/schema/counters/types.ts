/** What a rise means, whatever the driver calls it. The most serious come first. */
export const CATEGORIES = [
  /** The adapter itself has failed. */
  "fatal",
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
export type Unit =
  | "bytes"
  | "words"
  | "packets"
  | "messages"
  | "events"
  | "ticks"
  | "microseconds"
  | "blocks"
  | "bits"
  | "level"
  | "unknown";

/** What tells counters of one category apart, for advice that fits. */
export interface CounterTraits {
  /** It is about packets or requests that came in. Any other is about those that this port sent. */
  side?: "receiver";
  /** For an `error`. Only a failed `completion` can be harmless, as when a program closes its connections. */
  fault?: "length" | "access" | "send_refused" | "completion";
}

/** `bits` is given where it differs from the rest of the table. */
export type CounterDefinition = readonly [
  category: Category,
  unit: Unit,
  meaning: string,
  bits?: number,
  traits?: CounterTraits,
];

export type Direction = "transmit_bytes" | "receive_bytes" | "transmit_packets" | "receive_packets";

export interface DriverTable {
  driver: string;
  /** The drivers that sysfs may name for its PCI function, where that is not `driver`. */
  pciDrivers?: readonly string[];
  /** The width at which its counters wrap. The kernel delivers them all as 64 bits. */
  bits: number;
  rows: Readonly<Record<string, CounterDefinition>>;
  /** The counters that add up to each standard total. */
  traffic?: Readonly<Partial<Record<Direction, readonly string[]>>>;
  /** For a PMA counter, the driver's wider count of the same thing. */
  twins?: Readonly<Record<string, string>>;
  /** Its PMA counters wrap, against the specification. */
  pmaWraps?: true;
  /** Its PMA has a `link_downed` that it never fills. */
  lacksLinkDowned?: true;
}
