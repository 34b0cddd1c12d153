// Memory regions with on-demand paging.
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import type { Source } from "../../sources/source.ts";
import { attempt } from "./device.ts";
import type { Sample } from "./types.ts";

export interface PagingRegion {
  device: string;
  mrn?: number;
  faults?: bigint;
  faulted_pages?: bigint;
  pages_per_fault?: number;
  invalidations?: bigint;
  invalidated_pages?: bigint;
  pages_per_invalidation?: number;
  prefetched_pages?: bigint;
}

function ratio(pages: bigint | undefined, times: bigint | undefined): number | undefined {
  return pages === undefined || !times ? undefined : Number(pages) / Number(times);
}

function regionOf(device: string, { res_mrn, stat_hwcounters = [] }: NldevAttributes): PagingRegion {
  const value = (name: string): bigint | undefined =>
    stat_hwcounters.find((row) => row.stat_hwcounter_entry_name === name)?.stat_hwcounter_entry_value;
  // Despite their names, `page_faults` and `page_invalidations` count pages. The `_handled` ones count the events.
  return {
    device,
    mrn: res_mrn,
    faults: value("page_faults_handled"),
    faulted_pages: value("page_faults"),
    pages_per_fault: ratio(value("page_faults"), value("page_faults_handled")),
    invalidations: value("page_invalidations_handled"),
    invalidated_pages: value("page_invalidations"),
    pages_per_invalidation: ratio(value("page_invalidations"), value("page_invalidations_handled")),
    prefetched_pages: value("page_prefetch"),
  };
}

/** Totals since each region was registered. Most drivers have none, and some refuse the question. */
export async function readPagingRegions(source: Source, { devices }: Sample): Promise<PagingRegion[]> {
  const regions: PagingRegion[] = [];
  for (const { name, netlink } of devices) {
    // A refusal is not reported: it is how a driver without on-demand paging answers.
    const rows = netlink && await attempt([], () => source.resources("mr_counters", netlink));
    for (const row of rows?.value ?? []) if (row.stat_hwcounters?.length) regions.push(regionOf(name, row));
  }
  return regions;
}
