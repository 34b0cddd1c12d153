import { isTrouble } from "../../../analysis/counters/meanings.ts";
import type { TrackedPort } from "../../../analysis/counters/tracker.ts";
import { type Direction, DIRECTIONS } from "../../../analysis/counters/types.ts";
import { portName } from "../../../base/text/port-name.ts";
import type { Naming, StateSpan } from "../model/history.ts";
import type { Range } from "../widgets/time-chart.ts";
import { type CounterFacts, CounterLog, type SampleTime } from "./log.ts";

const TOTALS: Readonly<Record<Direction, Pick<CounterFacts, "unit" | "meaning">>> = {
  transmit_bytes: { unit: "bytes", meaning: "Bytes sent, from the widest counter that the port has" },
  receive_bytes: { unit: "bytes", meaning: "Bytes received, from the widest counter that the port has" },
  transmit_packets: { unit: "packets", meaning: "Packets sent" },
  receive_packets: { unit: "packets", meaning: "Packets received" },
};

/** One port's states and counters, through renames and re-adds. */
export class PortLog {
  port: TrackedPort;
  /** The names that its device has had, in order. */
  readonly namings: Naming[] = [];
  readonly states: StateSpan[] = [];
  /** By id; the standard totals are under their `Direction`. */
  readonly counters = new Map<string, CounterLog>();

  constructor(port: TrackedPort) {
    this.port = port;
  }

  get label(): string {
    return portName(this.port);
  }

  /** `timeOf` gives the time of a reading on the charts' clock. */
  add(port: TrackedPort, sample: SampleTime, timeOf: (clock: number) => number): void {
    const time = sample.moment, naming = this.namings.at(-1);
    this.port = port;
    if (naming?.name !== port.device) this.namings.push({ name: port.device, start: time, end: time });
    else if (port.present) naming.end = time;
    const state = port.present ? port.state : "REMOVED", current = this.states.at(-1);
    if (current) current.end = time;
    if (state !== undefined && state !== current?.state) this.states.push({ state, start: time, end: time });

    const latest = timeOf(port.counters.reduce((most, { clock }) => Math.max(most, clock), -Infinity));
    for (const name of DIRECTIONS) {
      const total = port.traffic[name];
      if (total.value === undefined && !this.counters.has(name)) continue;
      this.#log(name, latest, sample, { ...total, ...TOTALS[name], name, category: "traffic" });
    }
    for (const counter of port.counters) {
      // A narrow twin that has stopped is still worth a mark: other tools read that one.
      const hasStopped = counter.saturated || this.counters.get(counter.id)?.saturations.length;
      if (counter.supersededBy && !hasStopped) this.counters.delete(counter.id);
      else this.#log(counter.id, timeOf(counter.clock), sample, counter);
    }
  }

  /** When any error or congestion counter grew. */
  troubles(): Range[] {
    const logs = [...this.counters.values()].filter(({ facts }) => isTrouble(facts.category));
    const merged: Range[] = [];
    for (const [start, end] of logs.flatMap((log) => log.rises()).sort(([a], [b]) => a - b)) {
      const last = merged.at(-1);
      if (last && start <= last[1]) last[1] = Math.max(last[1], end);
      else merged.push([start, end]);
    }
    return merged;
  }

  #log(id: string, time: number, sample: SampleTime, facts: CounterFacts): void {
    if (!this.counters.has(id)) this.counters.set(id, new CounterLog(facts));
    this.counters.get(id)!.add(time, sample, facts);
  }
}
