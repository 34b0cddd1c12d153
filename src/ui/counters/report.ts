import type { Growth } from "../../analysis/counters/growth.ts";
import type { PagingRegion } from "../../analysis/counters/paging.ts";
import type { Change, TrackedPort } from "../../analysis/counters/tracker.ts";

/** What `counters` prints at once, in any format. */
export interface Report {
  /** Milliseconds since 1970. */
  time: number;
  ports: TrackedPort[];
  /** Which growth it is about, and how long that took. Without it, only totals. */
  span?: { of: keyof Change; seconds: number };
  regions: PagingRegion[];
  errors: { device: string; error: string }[];
}

export function growthIn({ span }: Report, change: Change): Growth | undefined {
  return span && change[span.of];
}
