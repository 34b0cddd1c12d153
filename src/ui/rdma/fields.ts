export type Value = string | number | bigint | boolean | readonly (string | number)[];

/** One key of `rdma`'s JSON, and how its text shows the same thing. */
export interface Field {
  key: string;
  /** A field without a value is left out. */
  value: Value | undefined;
  /** Its text output, where that is not `KEY VALUE `. A list is printed as several lines. */
  text?: string | readonly string[];
  /** In text it begins an indented line. */
  startsLine?: boolean;
}

/** What `rdma` prints as one JSON object, or as one line with its continuations. */
export type Row = Field[];

export function field(key: string, value: Value | undefined, text?: string): Field {
  return { key, value, text };
}

/** Hexadecimal: with `0x` in text, and as a string without it in JSON. */
export function hexField(key: string, value: number | bigint | undefined): Field {
  const digits = value?.toString(16);
  return field(key, digits, `${key} 0x${digits} `);
}

/** `on` or `off` in text, a boolean in JSON. */
export function onOffField(key: string, value: number | undefined): Field {
  return field(key, value === undefined ? undefined : value !== 0, `${key} ${value ? "on" : "off"} `);
}

/** The name of an enum value, which the decoder leaves as a number if it has none. */
export function nameOf(value: string | number | undefined): string | undefined {
  return typeof value === "number" ? "UNKNOWN" : value;
}

/** The row as `rdma -j` gives it, with the keys in its order. */
export function toRecord(row: Row): Record<string, Value> {
  return Object.fromEntries(row.flatMap(({ key, value }) => value === undefined ? [] : [[key, value]]));
}
