import type { Growth } from "../sampling/growth.ts";
import type { PagingRegion } from "./paging.ts";
import type { PortChange } from "./port-watch.ts";
import type { Change, TrackedPort } from "./tracker.ts";

/** What `counters` prints at once, in any format. */
export interface Report {
  /** Milliseconds since 1970. */
  time: number;
  ports: TrackedPort[];
  /** What happened to the ports in the latest step. */
  changes: PortChange[];
  /** Which growth it is about, and how long that took. Without it, only totals. */
  span?: { of: "last" | "total"; seconds: number };
  regions: PagingRegion[];
  errors: { device: string; error: string }[];
}

export function growthIn({ span }: Report, change: Change): Growth | undefined {
  return span && change[span.of];
}
