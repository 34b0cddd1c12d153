import { toHex } from "./escape.ts";

/** JSON.stringify leaves these as they are, and a terminal would act on them. */
const UNESCAPED_CONTROLS = /[\x7f-\x9f]/g;

function quote(text: string): string {
  return JSON.stringify(text).replace(UNESCAPED_CONTROLS, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);
}

function write(value: unknown, indent: string, margin: string): string {
  if (typeof value === "string") return quote(value);
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "null";
  if (value instanceof Uint8Array) return `"${toHex(value)}"`;
  const inner = margin + indent;
  const isArray = Array.isArray(value);
  const members = isArray ? value.map((item) => write(item, indent, inner)) : Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .map(([key, member]) => `${quote(key)}:${indent && " "}${write(member, indent, inner)}`);
  const body = indent && members.length ? `\n${inner}${members.join(`,\n${inner}`)}\n${margin}` : members.join(",");
  return isArray ? `[${body}]` : `{${body}}`;
}

/** Like JSON.stringify, with a `bigint` as an exact number and bytes as hexadecimal digits. */
export function toJson(value: unknown, indent: number = 0): string {
  return write(value, " ".repeat(indent), "");
}
