import { portName } from "../../../base/text/port-name.ts";
import type { TrackedPort } from "../../counters/tracker.ts";
import type { PortChange } from "../../counters/port-watch.ts";
import { isActive } from "../../sampling/changes.ts";
import type { Fact, Observation } from "../rule.ts";

/** What one port went through in the window. */
export interface PortHistory {
  /** As it was last seen. */
  port: TrackedPort;
  /** Every name that its device has had, so that an expectation holds through a rename. */
  names: Set<string>;
  wasActive: boolean;
  /** The highest speed that it had while active, in bytes a second. */
  fastest: number;
  /** Only the latest of each kind. */
  changes: Partial<Record<PortChange["kind"], PortChange>>;
}

/** Whether `word` is the port or its device, under any name that it has had. */
export function isNamed({ names, port }: PortHistory, word: string): boolean {
  return [...names].some((device) => word === device || word === portName({ device, port: port.port }));
}

export class PortHistories implements Fact {
  /** The ports that exist at the end. */
  current: PortHistory[] = [];
  readonly #byId = new Map<number, PortHistory>();

  /** With the ports that have gone. */
  get all(): PortHistory[] {
    return [...this.#byId.values()];
  }

  baseline(observation: Observation): void {
    this.observe(observation);
  }

  observe({ ports, changes }: Observation): void {
    this.current = ports.filter(({ port }) => port !== null).map((port) => this.#update(port));
    for (const change of changes) this.#byId.get(change.port.id)!.changes[change.kind] = change;
  }

  #update(port: TrackedPort): PortHistory {
    let history = this.#byId.get(port.id);
    if (!history) {
      history = { port, names: new Set(), wasActive: false, fastest: 0, changes: {} };
      this.#byId.set(port.id, history);
    }
    history.port = port;
    history.names.add(port.device);
    if (isActive(port)) {
      history.wasActive = true;
      history.fastest = Math.max(history.fastest, port.speed ?? 0);
    }
    return history;
  }
}
