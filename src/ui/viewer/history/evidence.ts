// Finds where a capture shows what each finding says.
import type { Finding } from "../../../analysis/verdict/finding.ts";
import type { CounterLog } from "../counters/log.ts";
import type { PortLog } from "../counters/port-log.ts";
import { fromHostTime, TIME_RESOLUTION_MS } from "../model/clock.ts";
import type { CounterKey, Evidence, PortHistory, Timeline } from "../model/history.ts";
import { portsAt, portsOf } from "../model/places.ts";
import type { Range } from "../widgets/time-chart.ts";

/** A sample that `check` looked at, by the host's clock and by the charts'. */
export interface JudgedSample {
  hostTime: number;
  moment: number;
}

/** The charts show this much on each side of a finding's period: a share of it, and at least some milliseconds. */
const MARGIN_SHARE = 0.25, MIN_MARGIN_MS = 3000;
/** Findings that the samples themselves can show, without any counter. */
const ABOUT_EVENTS: readonly string[] = ["flap", "port_down", "port_slow", "device_change", "counter_reset"];

export class EvidenceFinder {
  readonly #timeline: Timeline;
  readonly #ports: PortHistory[];
  readonly #logs: ReadonlyMap<number, PortLog>;
  readonly #judged: readonly JudgedSample[];

  constructor(timeline: Timeline, logs: ReadonlyMap<number, PortLog>, judged: readonly JudgedSample[]) {
    this.#timeline = timeline;
    this.#ports = portsOf(timeline);
    this.#logs = logs;
    this.#judged = judged;
  }

  find(finding: Finding): Evidence {
    const period = this.#periodOf(finding);
    const ports = this.#portsOf(finding, period?.[0] ?? this.#timeline.range[1]);
    const named = this.#countersNamed(finding, ports);
    const counters = { portId: ports.length === 1 ? ports[0].id : undefined, counter: named[0]?.key };
    if (!period) return { counters };
    const step = this.#stepUpTo(period[0]);
    const rises = named.flatMap(({ log }) => log.rises(step).map(([, readAt]) => readAt));
    const readAt = this.#eventIn(step, finding, ports) ?? (rises.length > 0 ? Math.min(...rises) : undefined);
    const margin = Math.max((period[1] - step[0]) * MARGIN_SHARE, MIN_MARGIN_MS);
    const range: Range = [step[0] - margin, period[1] + margin];
    return { period, readAt: readAt ?? this.#startOfSample(period[0]), counters: { ...counters, range } };
  }

  #portsOf(finding: Finding, time: number): PortHistory[] {
    return finding.device === undefined ? [] : portsAt(this.#ports, finding, time);
  }

  #periodOf(finding: Finding): Range | undefined {
    if (finding.first === undefined) return undefined;
    const times = [finding.first, finding.last ?? finding.first].map((time) => this.#momentOf(time, finding));
    return [Math.min(...times), Math.max(...times)];
  }

  /** A clock that was set back can show a time twice. A finding's is that of a sample, in which its counters rose. */
  #momentOf(hostTime: number, finding: Finding): number {
    const { jumps, range } = this.#timeline;
    const moments = this.#judged.filter((sample) => sample.hostTime === hostTime).map(({ moment }) => moment);
    const showsRise = (moment: number): boolean =>
      this.#countersNamed(finding, this.#portsOf(finding, moment))
        .some(({ log }) => log.rises(this.#stepUpTo(moment)).length > 0);
    return moments.find(showsRise) ?? moments[0] ?? fromHostTime(jumps, hostTime, range[1]);
  }

  /** From the sample that `check` looked at before `moment`. What it saw then happened in this time. */
  #stepUpTo(moment: number): Range {
    return [this.#judged.findLast((sample) => sample.moment < moment)?.moment ?? this.#timeline.range[0], moment];
  }

  /** A time that is no sample's, such as a packet's, stays as it is. */
  #startOfSample(time: number): number {
    const { moments, range } = this.#timeline, index = moments.indexOf(time);
    return index < 0 ? time : index === 0 ? range[0] : moments[index - 1] + TIME_RESOLUTION_MS;
  }

  #eventIn([start, end]: Range, { kind }: Finding, ports: PortHistory[]): number | undefined {
    if (!ABOUT_EVENTS.includes(kind)) return undefined;
    const event = this.#timeline.events.find((event) =>
      event.time > start && event.time <= end && event.device !== undefined &&
      portsAt(this.#ports, event, event.time).some((port) => ports.includes(port))
    );
    return event && (event.readAt ?? event.time);
  }

  /** In the order in which its text names them. */
  #countersNamed({ summary, evidence }: Finding, ports: PortHistory[]): { key: CounterKey; log: CounterLog }[] {
    const words = [...evidence, summary].join(" ").split(/[\s,;()]+/).map((word) => word.replace(/[.:]$/, ""));
    const all = ports.flatMap(({ id: portId }) =>
      Array.from(this.#logs.get(portId)!.counters, ([id, log]) => ({ key: { portId, id }, log }))
    );
    return [...new Set(words)].flatMap((word) => all.filter(({ log }) => log.facts.name === word));
  }
}
