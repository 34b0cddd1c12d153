/** The numbers that the core and its hosts share. The core's copy is generated from this file. */

/** What the core writes for each message. */
export const Format = { Json: 0, Line: 1, Tree: 2, Layout: 3, Index: 4 } as const;

/** Bits of `reset`'s second argument. They apply to the index only. */
export const IndexFlag = { WithBytes: 1, WithNotes: 2, WithoutTables: 4 } as const;

/** The result of `feed` and `finish`. */
export const Status = {
  NeedsInput: 0,
  OutputFull: 1,
  Finished: 2,
  NotACapture: -1,
  Truncated: -2,
  TooLarge: -3,
  BadBlockLength: -4,
  LengthsDiffer: -5,
  BadSection: -6,
  UnknownInterface: -7,
  TooManyInterfaces: -8,
  BadPacketLength: -9,
} as const;

/** The index is 32-bit words. A value is one of these tags and its payload. */
export const Tag = {
  End: 0,
  Uint: 1,
  Int: 2,
  Uint64: 3,
  Int64: 4,
  Float: 5,
  True: 6,
  False: 7,
  Null: 8,
  /** The address of a constant UTF-16 string, whose length in bytes stands in the word before it. */
  Name: 9,
  /** A length in bytes, then UTF-8 padded to a word. */
  Text: 10,
  Bytes: 11,
  Object: 12,
  Array: 13,
} as const;

/** In an object, a member starts with one of these. `Attribute` is added to a descriptor, whose bare value follows. */
export const Member = { End: 0, Named: 1, Attribute: 2 } as const;

/** The encoder's input is a list of steps: 16 bits of step, 16 of argument, 32 of length, and a padded payload. */
export const Step = {
  /** The payload has 64 bits. The argument is the width to write in bytes, plus `IntegerFlag`s. */
  Integer: 0,
  Bytes: 1,
  SocketAddress: 2,
  /** Starts an attribute whose type is the argument. */
  Open: 3,
  /** Starts a record, which has a length but no type. */
  OpenRecord: 4,
  Close: 5,
} as const;

export const IntegerFlag = { Signed: 0x100, Negative: 0x200, BigEndian: 0x400 } as const;

export const EncodeFault = { OutOfRange: -1, TooLong: -2, TooDeep: -3, BadStep: -4 } as const;

export const Limit = {
  /** The largest packet or block. */
  Record: 16 * 1024 * 1024,
  /** The most that one `feed` takes. */
  Chunk: 256 * 1024,
  Nesting: 32,
  Interfaces: 4096,
} as const;

export const CounterKind = { Saturating: 0, Wrapping: 1, Gauge: 2 } as const;

/** The result of `counter_delta_status`. */
export const DeltaStatus = { Exact: 0, Wrapped: 1, Saturated: 2, Reset: 3, Gauge: 4 } as const;
