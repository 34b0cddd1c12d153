// Compares the contexts of a host or a capture at two moments.
import { RdmamonError } from "../../base/errors.ts";
import type { Device, Source } from "../../sources/source.ts";
import { sampleSteps } from "../sampling/steps.ts";
import { type ContextDiff, diffContexts } from "./diff.ts";
import { type ContextList, ContextLister, type ContextRequest } from "./list.ts";

/** Visits each device that was asked for, and afterwards throws for those whose visit failed. */
export type EachDevice = (visit: (device: Device) => Promise<void>) => Promise<void>;

/** Takes each device's first reading, and leaves the source at the moment of the last. */
async function firstReadings(
  source: Source,
  eachDevice: EachDevice,
  request: ContextRequest,
  interval: number,
): Promise<Map<number, ContextList>> {
  const readings = new Map<number, ContextList>();
  for await (const { index } of sampleSteps(source, source.ends ? { interval: 0 } : { interval, count: 1 })) {
    // A capture may hold its first contexts further on, but this host is asked only once.
    if (index > 0 && !source.ends) break;
    try {
      await eachDevice(async (device) => {
        if (!readings.has(device.index)) {
          readings.set(device.index, await new ContextLister(source, device, request).list());
        }
      });
    } catch (error) {
      // Otherwise the second reading reports the device, for failing again or for lacking a first.
      if (!(error instanceof RdmamonError) || (readings.size === 0 && !source.ends)) throw error;
    }
  }
  return readings;
}

/** The two moments are `interval` seconds apart on this host. In a capture they are its first reading and its last. */
export async function diffMoments(
  source: Source,
  eachDevice: EachDevice,
  request: ContextRequest,
  interval: number,
  report: (diff: ContextDiff, seconds: number | undefined) => void,
): Promise<void> {
  const readings = await firstReadings(source, eachDevice, request, interval);
  await eachDevice(async (device) => {
    const first = readings.get(device.index);
    const last = await new ContextLister(source, device, request).list();
    if (!first || (source.ends && first.time !== undefined && first.time === last.time)) {
      throw new RdmamonError(
        "not_recorded",
        `There is only one reading of ${device.name}'s contexts. Run --diff on the host; --write FILE saves both readings.`,
      );
    }
    const seconds = first.time === undefined || last.time === undefined ? undefined : (last.time - first.time) / 1000;
    for (const diff of diffContexts(first.contexts, last.contexts)) report(diff, seconds);
  });
}
