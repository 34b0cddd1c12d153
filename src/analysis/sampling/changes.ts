// What happened to ports between two samples. The kernel has no event for a link that goes up or down.

/** What a sample shows of a port's identity and link. */
export interface PortState {
  id: number;
  device: string;
  /** Null for the counters of a whole device. */
  port: number | null;
  readded: boolean;
  state?: string;
  speed?: number;
}

export interface PortChange<Port extends PortState = PortState> {
  /** A device that was removed and added again between two samples gives `removed` and then `added`. */
  kind: "added" | "removed" | "renamed" | "state" | "speed";
  /** Milliseconds since 1970: when it was seen. */
  time: number;
  port: Port;
  /** As it was last seen; absent for a port that is new. */
  before?: Port;
}

export function isActive({ state }: { state?: string }): boolean {
  return state === "ACTIVE" || state === "ACTIVE_DEFER";
}

/** False also where the state is not known. */
export function isInactive(port: { state?: string }): boolean {
  return port.state !== undefined && !isActive(port);
}

function differences(before: PortState, port: PortState): PortChange["kind"][] {
  if (port.readded) return ["removed", "added"];
  const differs = (key: "device" | "state" | "speed"): boolean =>
    before[key] !== undefined && port[key] !== undefined && before[key] !== port[key];
  const kinds: PortChange["kind"][] = [];
  if (differs("device")) kinds.push("renamed");
  if (differs("state")) kinds.push("state");
  // A port without a link reports a speed that means nothing.
  if (differs("speed") && isActive(before) && isActive(port)) kinds.push("speed");
  return kinds;
}

/** Compares the ports that existed at two samples, each by its id. Removals come first. */
export function changesBetween<Port extends PortState>(
  earlier: ReadonlyMap<number, Port>,
  later: ReadonlyMap<number, Port>,
  time: number,
): PortChange<Port>[] {
  const changes: PortChange<Port>[] = [];
  for (const [id, before] of earlier) {
    if (!later.has(id)) changes.push({ kind: "removed", time, port: before, before });
  }
  for (const [id, port] of later) {
    const before = earlier.get(id);
    if (!before) {
      changes.push({ kind: "added", time, port });
      continue;
    }
    for (const kind of differences(before, port)) {
      changes.push({ kind, time, port: kind === "removed" ? before : port, before });
    }
  }
  return changes.filter(({ port }) => port.port !== null);
}
