// The listings of `ps`: one, or one at each step.
import type { Source } from "../../sources/source.ts";
import type { DeviceFilter } from "../counters/select.ts";
import { sampleSteps, type Schedule } from "../sampling/steps.ts";
import { Lister, type Listing } from "./listing.ts";

async function* sampleListings(
  source: Source,
  wants: DeviceFilter,
  schedule: Schedule,
  readsContexts: boolean,
): AsyncGenerator<Listing> {
  const lister = new Lister(readsContexts);
  for await (const { index } of sampleSteps(source, schedule)) {
    const devices = await source.devices();
    const listing = await lister.list(source, devices.filter((device) => wants(device.name, device.index)));
    // A capture may hold its first dumps further on, but this host will not do better.
    if (index === 0 && listing.failure && !source.ends) throw listing.failure;
    yield listing;
  }
}

/** The owners at the end of the schedule, with their growth since its start. */
export async function listOwners(
  source: Source,
  wants: DeviceFilter,
  schedule: Schedule,
  readsContexts: boolean,
): Promise<Listing> {
  let latest: Listing | undefined;
  for await (const listing of sampleListings(source, wants, schedule, readsContexts)) latest = listing;
  if (latest!.failure) throw latest!.failure;
  return latest!;
}

/** A listing at each step. The first has no growth, and is given only if no other follows. */
export async function* watchOwners(
  source: Source,
  wants: DeviceFilter,
  schedule: Schedule,
  readsContexts: boolean,
): AsyncGenerator<Listing> {
  let latest: Listing | undefined;
  let given = 0;
  for await (const listing of sampleListings(source, wants, { ...schedule, count: Infinity }, readsContexts)) {
    const isFirst = latest === undefined;
    latest = listing;
    if (isFirst || (listing.failure && given === 0)) continue;
    yield listing;
    if (++given === schedule.count) return;
  }
  if (given > 0) return;
  if (latest!.failure) throw latest!.failure;
  yield latest!;
}
