// How a context's values read, in the terminal and in the viewer.
import { formatGid } from "../../base/text/address.ts";
import { toHex } from "../../base/text/escape.ts";
import { formatBytes, formatCount } from "../../base/units.ts";
import { type ContextField, valueName } from "../../protocol/contexts/fields.ts";
import type { ContextMeaning, ContextQueue, RetryCount } from "../../protocol/contexts/meaning.ts";

export const MLX5_CAVEAT = "mlx5's layouts follow the driver's headers, and have met no dump from a real adapter.";

const ENDLESS_RNR_RETRIES = 7;

/** `3 (RTS)`, `0x7f00`, `192.0.2.1`. */
export function formatField(field: ContextField): string {
  const { value, format } = field;
  if (value instanceof Uint8Array) return format === "gid" ? formatGid(value) : toHex(value);
  if (format === "hex") return `0x${value.toString(16)}`;
  const name = valueName(field);
  return name === undefined ? String(value) : `${value} (${name})`;
}

export function formatQueue({ depth, producer, consumer, outstanding }: ContextQueue): string {
  const indices = `producer ${producer}, consumer ${consumer}`;
  if (outstanding !== undefined) return `${formatCount(outstanding)} of ${formatCount(depth)} outstanding (${indices})`;
  return `depth ${formatCount(depth)}; outstanding unknown, as the indices are further apart than that (${indices})`;
}

function formatPeer({ remote_qpn, remote_address, remote_lid }: ContextMeaning): string | undefined {
  const places = [remote_address, remote_lid && `LID ${remote_lid}`].filter(Boolean).join(", ");
  return [remote_qpn && `QP ${remote_qpn}`, places].filter(Boolean).join(" at ") || undefined;
}

function formatRetries(count: RetryCount | undefined, endless?: number): string | undefined {
  return count && `${count.limit === endless ? "no limit" : `limit ${count.limit}`}, current count ${count.current}`;
}

/** Labels and their values, the most telling first. */
export function meaningLines(meaning: ContextMeaning): [label: string, text: string][] {
  const { number, address, length, access, queues = [] } = meaning;
  const lines: [string, string | number | undefined][] = [
    ["number", number === undefined ? undefined : `${number} (0x${number.toString(16)})`],
    ["state", meaning.state],
    ["syndrome", meaning.syndrome],
    ["type", meaning.type],
    ["peer", formatPeer(meaning)],
    ["MTU", meaning.mtu],
    ["GID index", meaning.gid_index],
    ["retries", formatRetries(meaning.retries)],
    ["RNR retries", formatRetries(meaning.rnr_retries, ENDLESS_RNR_RETRIES)],
    ...queues.map((queue): [string, string] => [`${queue.queue} queue`, formatQueue(queue)]),
    ["address", address === undefined ? undefined : `0x${address.toString(16)}`],
    ["length", length === undefined ? undefined : `${length} (${formatBytes(length)})`],
    ["access", access && (access.join(", ").replaceAll("_", " ") || "no write or remote access")],
    ["access mode", meaning.access_mode],
    ["firmware", meaning.firmware],
  ];
  return lines.flatMap(([label, value]) => value === undefined ? [] : [[label, String(value)]]);
}
