// A capture in several files: whose they are, what order they go in, and which of them a question needs.
import { hasCode, RdmamonError } from "../../base/errors.ts";
import { groupBy } from "../../base/group-by.ts";
import { type CaptureTime, toMilliseconds } from "../../base/time.ts";
import { peek, toChunks } from "../../capture/chunks.ts";
import type { Stamp } from "../source.ts";
import { asPart, type CapturePart, EntryReader, inFile } from "./entry-reader.ts";
import { noSuchHost, SeveralHostsError, UNNAMED_HOST } from "./hosts.ts";

/** A file, and what its first packets show. */
export interface ProbedPart extends CapturePart {
  host: string;
  /** Undefined if it has no packet with a time. */
  start: Stamp | undefined;
  /** When its first sample ends. From then on a file of `record` tells all, whatever came before it. */
  firstSampleEnd: Stamp | undefined;
}

/** The parts to replay, in order of time. */
export interface PartPlan {
  parts: CapturePart[];
  /** Also those that the question does not need. */
  allParts: CapturePart[];
  /** The start of the first of all parts, from which an offset such as `+12s` counts. */
  origin?: Stamp;
}

const STREAM_HEAD_BYTES = 256 * 1024;
/** Far more than the first sample of a host with a thousand devices has. */
const MAX_PROBED_ENTRIES = 100_000;
const CAPTURE_NAME = /\.pcap(ng)?(\.gz|\.zst)?$/i;
/** `node.pcapng`, `node.1.pcapng` and so on, perhaps compressed. */
const ROTATED_NAME = /^(.*?)(\.\d+)?(\.pcapng|\.pcap)?(\.gz|\.zst)?$/is;

/** Whether `stamp` is later than `time`. An offset counts from `origin`, on the monotonic clock. */
export function isAfter(stamp: Stamp, time: CaptureTime, origin: Stamp = stamp): boolean {
  const milliseconds = toMilliseconds(time.nanoseconds);
  const halfMicrosecond = 0.0005;
  return time.isOffset ? stamp.clock - origin.clock > milliseconds + halfMicrosecond : stamp.time > milliseconds;
}

async function readHead(part: CapturePart, hostname?: string): Promise<Omit<ProbedPart, keyof CapturePart>> {
  const reader = new EntryReader([part], hostname);
  try {
    const first = await reader.peek();
    const host = first?.type === "note" ? first.note.host : undefined;
    let firstSampleEnd: Stamp | undefined;
    for (let count = 0; host && !firstSampleEnd && count < MAX_PROBED_ENTRIES && await reader.peek(); count++) {
      const entry = reader.take();
      if (entry.type === "note" && entry.note.sample !== undefined) firstSampleEnd = entry.stamp;
    }
    return { host: host?.hostname ?? UNNAMED_HOST, start: reader.first, firstSampleEnd };
  } catch (error) {
    // Whoever replays the file will meet the other hosts, and decides what to do about them.
    if (error instanceof SeveralHostsError) return await readHead(part, error.hosts[0]);
    throw error;
  } finally {
    await reader.close();
  }
}

/** Reads the start of a file. Of a stream, the part that is returned gives those bytes again. */
export async function probePart(part: CapturePart): Promise<ProbedPart> {
  try {
    if (!part.isStream) return { ...part, ...await readHead(part) };
    const { head, chunks } = await peek(toChunks(part.read()), STREAM_HEAD_BYTES, () => false);
    return { ...part, ...await readHead(asPart(head)), read: () => chunks };
  } catch (error) {
    throw error instanceof RdmamonError ? inFile(part.name, error) : error;
  }
}

/** Whether a file in a folder is simply something else. A host's file that is empty or spoilt is not. */
export function isStrayFile(name: string, error: RdmamonError): boolean {
  return hasCode(error, "not_a_capture") && !CAPTURE_NAME.test(name);
}

/** By the host that each begins with, and for each host in order of time. */
export function groupByHost(parts: readonly ProbedPart[]): Map<string, ProbedPart[]> {
  // The monotonic clock also orders the files of a host whose wall clock was set back.
  const ordered = parts.toSorted((a, b) => (a.start?.clock ?? 0) - (b.start?.clock ?? 0));
  return groupBy(ordered, ({ host }) => host);
}

function partsOfHost(parts: readonly ProbedPart[], host: string | undefined): ProbedPart[] {
  const groups = groupByHost(parts);
  const hosts = [...groups.keys()].sort();
  if (host === undefined && hosts.length > 1) throw new SeveralHostsError(hosts);
  // Files that all begin with one host may have been joined with the recordings of another.
  const group = groups.get(host === undefined || hosts.length === 1 ? hosts[0] : host);
  if (!group) throw noSuchHost(host!, hosts);
  return group;
}

/** Each file of a rotating recorder stands alone. What single commands wrote does not: each has only its answers. */
export function isRotation(parts: readonly ProbedPart[]): boolean {
  const stems = new Set(parts.map(({ name }) => ROTATED_NAME.exec(name)![1]));
  return stems.size === 1 && parts.every(({ isStream }) => !isStream);
}

/** Chooses a host's files. Of a rotation, it leaves out those that are over by `from`, and those after `to`. */
export function planParts(
  probed: readonly ProbedPart[],
  host: string | undefined,
  from: CaptureTime | "start" | "end",
  to?: CaptureTime,
): PartPlan {
  const timed = probed.filter(({ start }) => start !== undefined);
  // A file without packets, as a recorder leaves when it is killed at once, belongs to any host.
  const untimed = probed.filter(({ start }) => start === undefined);
  if (timed.length === 0) return { parts: untimed, allParts: untimed };
  const ordered = partsOfHost(timed, host);
  const isHostsOwn = host === undefined || host === ordered[0].host;
  const origin = isHostsOwn ? ordered[0].start : undefined;
  let firstNeeded = 0;
  if (from !== "start" && isHostsOwn && isRotation(ordered)) {
    for (const [index, { firstSampleEnd }] of ordered.entries()) {
      if (!firstSampleEnd) continue;
      if (from !== "end" && isAfter(firstSampleEnd, from, origin)) break;
      firstNeeded = index;
    }
  }
  const firstLater = to && isHostsOwn ? ordered.findIndex(({ start }) => isAfter(start!, to, origin)) : -1;
  // That file stays, since its first packet shows that the capture goes on.
  const needed = ordered.slice(firstNeeded, firstLater < firstNeeded ? undefined : firstLater + 1);
  return { parts: [...needed, ...untimed], allParts: ordered, origin };
}
