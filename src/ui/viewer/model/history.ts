// What a whole capture tells the page. Times are milliseconds since 1970 on the charts' clock (see clock.ts).
import type { Summary } from "../../../capture/summary.ts";
import type { HealthReport } from "../../../analysis/health/report.ts";
import type { HostInfo } from "../../../sources/source.ts";
import type { Tone } from "../table.ts";
import type { Range, Series } from "../widgets/time-chart.ts";
import type { ClockJump } from "./clock.ts";

export interface StateSpan {
  /** As in `rdma link`, or `REMOVED`. */
  state: string;
  start: number;
  end: number;
}

/** From the first to the last sample in which a device had a name. */
export interface Naming {
  name: string;
  start: number;
  end: number;
}

export interface CounterKey {
  portId: number;
  id: string;
}

/** What a link to the Counters view shows. What it leaves out is not narrowed. */
export interface CounterTarget {
  portId?: number;
  range?: Range;
  counter?: CounterKey;
}

export interface TimelineEvent {
  time: number;
  /** When the message that shows it came, if that was earlier. */
  readAt?: number;
  /** As it was named then. */
  device?: string;
  port?: number;
  text: string;
  tone: Tone;
  /** A reset or a saturation, which charts mark in their own way. */
  isOfCounters?: boolean;
}

export type Facts = [name: string, value: string | undefined][];

/** A port as it was last seen. */
export interface PortHistory {
  id: number;
  label: string;
  /** Its device's last name, and all that it has had. */
  device: string;
  namings: Naming[];
  port: number | null;
  state?: string;
  facts: Facts;
  states: StateSpan[];
  /** When its error or congestion counters grew. */
  troubles: Range[];
}

export interface DeviceHistory {
  name: string;
  facts: Facts;
  errors: string[];
  ports: PortHistory[];
}

export interface Timeline {
  jumps: ClockJump[];
  range: Range;
  /** When each sample was complete. */
  moments: Float64Array;
  host: HostInfo;
  system: Facts;
  devices: DeviceHistory[];
  hasCounters: boolean;
  events: TimelineEvent[];
  /** How many events there were, of which `events` may hold only the first. */
  eventCount: number;
  /** The number of each kind of resource on all devices, under the kernel's name for it. */
  resourceCounts: Series[];
}

/** Where the capture shows what a finding says. */
export interface Evidence {
  /** When it was first and last seen. */
  period?: Range;
  /** When the first message that shows it came. */
  readAt?: number;
  counters: CounterTarget;
}

export interface History extends Timeline {
  summary: Summary;
  /** What `check --from` reports, or why it cannot. */
  health: HealthReport | string;
  /** For each of its findings. */
  evidence: Evidence[];
}
