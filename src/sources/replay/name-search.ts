import { RdmamonError } from "../../base/errors.ts";
import type { DeviceNames } from "../source.ts";
import type { DeviceNameLog } from "./device-names.ts";
import { type CapturePart, EntryReader } from "./entry-reader.ts";
import type { PartPlan } from "./parts.ts";

/** What is read ahead in a stream must be kept. This is about five hours of nine ports, and a few hundred megabytes. */
const MAX_QUEUED_ENTRIES = 500_000;

async function readAhead(reader: EntryReader, patterns: readonly string[]): Promise<DeviceNameLog> {
  const log = reader.deviceNames;
  let sizeWhenMatched = -1;
  while (!reader.isLive) {
    if (log.size !== sizeWhenMatched && log.matchesAll(patterns)) break;
    sizeWhenMatched = log.size;
    if (reader.queued > MAX_QUEUED_ENTRIES) {
      const message = `Not all of ${patterns.join(", ")} are among the devices that the stream begins with, and it ` +
        "is too long to search. Check the names, or save it to a file and give that to --from.";
      throw new RdmamonError("too_large", message);
    }
    if (!await reader.readMore()) break;
  }
  return log;
}

async function readAgain(parts: readonly CapturePart[], host?: string, signal?: AbortSignal): Promise<DeviceNameLog> {
  const reader = new EntryReader(parts, host);
  reader.signal = signal;
  try {
    await reader.skimRest();
    return reader.deviceNames;
  } finally {
    await reader.close();
  }
}

/** The names of the devices in the capture that `reader` is reading, also those that it has not come to yet. */
export async function findDeviceNames(
  reader: EntryReader,
  { parts, allParts }: PartPlan,
  host: string | undefined,
  patterns: readonly string[],
): Promise<DeviceNames[]> {
  if (parts.some(({ isStream }) => isStream)) return (await readAhead(reader, patterns)).list();
  const log = reader.hasEnded ? reader.deviceNames : await readAgain(parts, host, reader.signal);
  const hasSkippedParts = allParts.some((part) => !parts.includes(part));
  if (!hasSkippedParts || log.matchesAll(patterns)) return log.list();
  return (await readAgain(allParts, host, reader.signal)).list();
}
