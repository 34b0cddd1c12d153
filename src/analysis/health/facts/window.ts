import type { Stamp } from "../../../sources/source.ts";
import type { TrackedPort } from "../../counters/tracker.ts";
import type { DeviceSample } from "../../counters/types.ts";
import type { Fact, Observation } from "../rule.ts";

/** How long the check watched, and what was there at the end. */
export class WatchWindow implements Fact {
  start: Stamp = { time: 0, clock: 0 };
  end: Stamp = this.start;
  baselineEnd: Stamp | undefined;
  devices: readonly DeviceSample[] = [];
  /** With the counters of whole devices, whose `port` is null. */
  portsAndDevices: readonly TrackedPort[] = [];

  get seconds(): number {
    return Math.round(this.end.clock - this.start.clock) / 1000;
  }

  /** The time over which counters are judged, which begins at the baseline if there is one. */
  get secondsOfGrowth(): number {
    return (this.end.clock - (this.baselineEnd ?? this.start).clock) / 1000;
  }

  get ports(): TrackedPort[] {
    return this.portsAndDevices.filter(({ port }) => port !== null);
  }

  baseline({ sample: { time, clock } }: Observation): void {
    this.baselineEnd = { time, clock };
  }

  observe({ sample, ports, isFirst }: Observation): void {
    this.end = { time: sample.time, clock: sample.clock };
    if (isFirst) this.start = this.end;
    this.devices = sample.devices;
    this.portsAndDevices = ports;
  }
}
