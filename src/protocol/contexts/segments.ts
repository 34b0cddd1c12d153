// The framing of mlx5's dumps: segments, each of which starts with its length in words and its type.
import { RdmamonError } from "../../base/errors.ts";
import {
  QUERY_OUTCOME,
  RESOURCE_HEADER_SIZE,
  SEGMENT_HEADER,
  SEGMENT_TYPES,
  SEGMENTS,
  USUAL_RESOURCE_TYPES,
} from "../schema/contexts/mlx5.ts";
import type { ContextKind } from "../schema/contexts/types.ts";
import { type ContextField, FieldLookup, readFields, sizeOf } from "./fields.ts";

export interface Segment {
  name: keyof typeof SEGMENTS | "unknown";
  offset: number;
  length: number;
  fields: ContextField[];
}

export interface ResourceDump {
  segments: Segment[];
  number: number;
  firmware: string;
  /** The firmware's answer to its query, and where that starts in the dump. */
  payload: Uint8Array;
  payloadOffset: number;
}

const HEADER_SIZE = 4;
/** The kernel's buffer holds 1024 bytes, so no dump has more segments than this. */
const MAX_SEGMENTS = 256;
/** The header of an info segment of four words. */
const SIGNATURE = [0x00, 0x04, 0xff, 0xfe];

export function startsLikeMlx5(dump: Uint8Array): boolean {
  return SIGNATURE.every((byte, i) => dump[i] === byte);
}

function damaged(message: string): RdmamonError {
  return new RdmamonError("damaged", message);
}

function hex(value: number | undefined): string {
  return `0x${value?.toString(16)}`;
}

function segmentName(type: number, calledType: number | undefined): Segment["name"] {
  const names = Object.keys(SEGMENT_TYPES) as (keyof typeof SEGMENT_TYPES)[];
  return names.find((name) => SEGMENT_TYPES[name] === type) ?? (type === calledType ? "resource" : "unknown");
}

function readSegment(dump: Uint8Array, offset: number, calledType: number | undefined): Segment {
  if (offset + HEADER_SIZE > dump.length) {
    throw damaged(`The dump ends at byte ${dump.length}, without a terminate segment. It was cut short.`);
  }
  const header = readFields(SEGMENT_HEADER, "big", dump.subarray(offset, offset + HEADER_SIZE), offset);
  const lookup = new FieldLookup(header);
  const length = 4 * lookup.number("length_dw")!;
  const name = segmentName(lookup.number("segment_type")!, calledType);
  const table = name === "unknown" ? {} : SEGMENTS[name];
  const subject = `The ${name} segment at byte ${offset} claims ${length} bytes`;
  if (length < Math.max(HEADER_SIZE, sizeOf(table))) throw damaged(`${subject}, which is too few for it.`);
  if (offset + length > dump.length) {
    throw damaged(`${subject}, but only ${dump.length - offset} are left. The dump was cut short.`);
  }
  const body = readFields(table, "big", dump.subarray(offset, offset + sizeOf(table)), offset);
  return { name, offset, length, fields: [...header, ...body] };
}

function firmwareError({ fields }: Segment): RdmamonError {
  const lookup = new FieldLookup(fields);
  const text = String.fromCharCode(...lookup.nonzeroBytes("error") ?? []).split("\0")[0].replace(/[^ -~]/g, "?");
  const syndrome = `syndrome ${hex(lookup.number("syndrome_id"))}`;
  return damaged(`The firmware sent an error instead of the context: ${text ? `"${text}" (${syndrome})` : syndrome}.`);
}

/** The segments up to the one that ends the dump. Throws `damaged` where the framing is broken. */
export function readSegments(dump: Uint8Array): Segment[] {
  if (!startsLikeMlx5(dump)) throw damaged("An mlx5 dump starts with an info segment, 00 04 ff fe, and this does not.");
  const segments: Segment[] = [];
  let calledType: number | undefined;
  let offset = 0;
  while (segments.at(-1)?.name !== "terminate") {
    if (segments.length === MAX_SEGMENTS) throw damaged(`The dump has more than ${MAX_SEGMENTS} segments.`);
    const segment = readSegment(dump, offset, calledType);
    if (segment.name === "error") throw firmwareError(segment);
    if (segment.name === "command") calledType = new FieldLookup(segment.fields).number("segment_called");
    segments.push(segment);
    offset += segment.length;
  }
  if (dump.subarray(offset).some((byte) => byte !== 0)) {
    throw damaged(`${dump.length - offset} bytes follow the terminate segment. Give each dump a row of its own.`);
  }
  return segments;
}

function checkOutcome(payload: Uint8Array, payloadOffset: number): ContextField[] {
  // A payload this short fits no layout, which the caller reports.
  if (payload.length < sizeOf(QUERY_OUTCOME)) return [];
  const outcome = readFields(QUERY_OUTCOME, "big", payload, payloadOffset);
  const lookup = new FieldLookup(outcome);
  if (lookup.number("status") === 0) return outcome;
  const codes = `status ${hex(lookup.number("status"))}, syndrome ${hex(lookup.number("syndrome"))}`;
  throw damaged(`The firmware's query failed (${codes}), so the dump holds no context.`);
}

/** Finds the one resource in a dump. Throws `damaged` unless there is one, and it can be of this kind. */
export function readResourceDump(kind: ContextKind, dump: Uint8Array): ResourceDump {
  const segments = readSegments(dump);
  const resources = segments.filter(({ name }) => name === "resource");
  if (resources.length !== 1) {
    throw damaged(`The dump has ${resources.length} segments of the type that a command segment calls, and needs 1.`);
  }
  const [resource] = resources;
  const lookup = new FieldLookup(resource.fields);
  const usualKind = USUAL_RESOURCE_TYPES[lookup.number("segment_type")!] ?? kind;
  if (usualKind !== kind) {
    const type = hex(lookup.number("segment_type"));
    throw damaged(`The dump's segment type, ${type}, is that of kind ${usualKind}. Decode it as ${usualKind}.`);
  }
  const payloadOffset = resource.offset + RESOURCE_HEADER_SIZE;
  const payload = dump.subarray(payloadOffset, resource.offset + resource.length);
  resource.fields.push(...checkOutcome(payload, payloadOffset));
  const version = new FieldLookup(segments[0].fields).number("fw_version")!;
  const firmware = `${version >>> 24}.${version >>> 16 & 0xff}.${String(version & 0xffff).padStart(4, "0")}`;
  return { segments, number: lookup.number("index1")!, firmware, payload, payloadOffset };
}
