// What a recording holds beside netlink. docs/recording-format.md describes it; it is kept for good.
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import { NO_ANSWER_REASONS, type NoAnswerReason } from "../failures.ts";
import type { Request } from "../questions.ts";
import type { HostInfo, ProcessInfo, SysfsFiles, SysfsPart } from "../source.ts";
import { isNetworkNote, type NetworkNote } from "./network-notes.ts";
import { type Check, isNumber, isText, listOf, mapOf, optional, shape } from "./shapes.ts";

export interface ProcessNote {
  name?: string;
  tgid?: number;
  cgroup?: string;
  rdma_limits?: ProcessInfo["rdmaLimits"];
  job?: ProcessInfo["job"];
}

export interface SysfsNote {
  device: string;
  part: SysfsPart;
  /** How many milliseconds the reading took. */
  took?: number;
  /** Every file. Without it, this note changes the last one for the same device and part. */
  files?: SysfsFiles;
  changed?: SysfsFiles;
  removed?: string[];
}

/** Something that a capture has lost: a netlink message or a note that is malformed or cut short, or its start. */
export interface Loss {
  kind: "message" | "note" | "start";
  /** The default is 1. */
  count?: number;
  /** For a note: the reading of sysfs that it held, or `unknown` if it may have held any. */
  sysfs?: { device: string; part: string } | "unknown";
}

/**
 * A reading that differs from the one before it only in how much each counter rose. It names a request's sequence
 * number or a `series`, and was made `age` microseconds before its note.
 */
export type Rise = [seqOrSeries: number | string, age: number, rises?: number[], took?: number];

export interface Note {
  /** Starts a recording. */
  host?: HostInfo;
  /** From here on, packet times are this many milliseconds ahead of a clock that never jumps. */
  clock_offset?: number;
  /** Requests, by sequence number, that were sent again this many milliseconds ago and got the same answer. */
  again?: [seq: number, age: number][];
  /** A compressed recording has these in place of `again`. */
  rises?: Rise[];
  /** The name by which later rows of `rises` carry on this note's `sysfs` or `network`. */
  series?: string;
  /** The processes that are new or changed, and null for those to forget. */
  processes?: Record<string, ProcessNote | null>;
  sysfs_devices?: string[];
  sysfs?: SysfsNote;
  network?: NetworkNote;
  /** An event that no kernel message stands for. */
  event?: { kind: "overflow" | "inferred"; attributes: NldevAttributes };
  /** A request that was given up. Neither it nor a part of its answer is in the recording. */
  unanswered?: { command: Request["command"]; attributes: NldevAttributes; dump: boolean; reason: NoAnswerReason };
  /** From here on, the devices that exist but were not chosen for recording. */
  left_out?: { name: string; index?: number }[];
  /** In an extract: what the recording that it was cut from had lost. */
  lost?: Loss;
  /** Ends a sample that began this many milliseconds ago. */
  sample?: number;
}

const text = optional(isText), number = optional(isNumber);
const isFailure = shape({ error: isText });
const files = optional(mapOf((value) => typeof value === "string" || isFailure(value)));
const limits = mapOf(listOf(shape({ resource: isText, current: isNumber, max: isNumber, cgroup: isText })));
const memlock = shape({ limit: (limit) => limit === null || isNumber(limit), pinned: isNumber });
const job = shape({ memlock: optional(memlock), environment: optional(mapOf(isText)) });
const isProcess = shape({ name: text, tgid: number, cgroup: text, rdma_limits: optional(limits), job: optional(job) });

const isWhole: Check = (value) => Number.isInteger(value) && isNumber(value);
const areRises = optional(listOf(isWhole));
const isRise: Check = (row) =>
  Array.isArray(row) && (isNumber(row[0]) || isText(row[0])) && isWhole(row[1]) && Math.abs(row[1]) < 1e12 &&
  areRises(row[2]) && number(row[3]);

const MEMBERS: Readonly<Record<keyof Note, Check>> = {
  host: shape({ hostname: text, kernel: text }),
  clock_offset: isNumber,
  again: listOf((pair) =>
    Array.isArray(pair) && isNumber(pair[0]) && isNumber(pair[1]) && pair[1] >= 0 && pair[1] < 1e9
  ),
  rises: listOf(isRise),
  series: isText,
  processes: mapOf((value) => value === null || isProcess(value)),
  sysfs_devices: listOf(isText),
  sysfs: shape({
    device: isText,
    part: isText,
    took: number,
    files,
    changed: files,
    removed: optional(listOf(isText)),
  }),
  network: isNetworkNote,
  event: shape({
    kind: (kind) => kind === "overflow" || kind === "inferred",
    attributes: shape({
      event_type: text,
      dev_index: number,
      dev_name: text,
      port_index: number,
      ndev_index: number,
      ndev_name: text,
    }),
  }),
  unanswered: shape({
    command: isText,
    attributes: shape({ dev_index: number, port_index: number, driver_details: number, stat_res: text }),
    dump: (dump) => typeof dump === "boolean",
    reason: (reason) => NO_ANSWER_REASONS.includes(reason as NoAnswerReason),
  }),
  left_out: listOf(shape({ name: isText, index: number })),
  lost: shape({
    kind: (kind) => kind === "message" || kind === "note" || kind === "start",
    count: number,
    sysfs: optional((sysfs) => sysfs === "unknown" || shape({ device: isText, part: isText })(sysfs)),
  }),
  sample: isNumber,
};

const CHECKS: ReadonlyMap<string, Check> = new Map(Object.entries(MEMBERS));
const utf8 = new TextDecoder();

/** Keeps the members that this version knows, and leaves out any other. Returns undefined if it is not JSON. */
export function parseNote(json: Uint8Array): Note | undefined {
  let members: Record<string, unknown>;
  try {
    members = JSON.parse(utf8.decode(json));
  } catch {
    return undefined;
  }
  const note: Record<string, unknown> = {};
  for (const key in members) {
    if (CHECKS.get(key)?.(members[key])) note[key] = members[key];
  }
  return note;
}
