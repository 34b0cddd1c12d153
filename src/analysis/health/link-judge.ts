// Findings from the state and speed of ports, and from devices that come and go.
import type { TrackedPort } from "../counters/tracker.ts";
import { plural } from "../../base/text/plural.ts";
import { portName } from "../../base/text/port-name.ts";
import { didYouMean } from "../../base/text/suggest.ts";
import { formatSpeed } from "../../base/units.ts";
import { isActive, isInactive, type PortChange } from "./changes.ts";
import type { Expectations } from "./expectations.ts";
import { at, type Finding, formatMoment, type Severity } from "./finding.ts";

interface History {
  port: TrackedPort;
  /** Every name that its device has had, so that an expectation holds through a rename. */
  names: Set<string>;
  wasActive: boolean;
  fastest: number;
  /** Only the latest of each kind. */
  changes: Partial<Record<PortChange["kind"], PortChange>>;
}

const SLOW_ADVICE = "A link that trains to fewer lanes or a lower speed most often has a bad or badly seated cable. " +
  "Reseat it, and compare the speed that the switch port is set to. `rdmamon info` shows the width.";

function stateOf({ state, physicalState }: TrackedPort): string {
  return `state ${state}${physicalState ? `, physical state ${physicalState}` : ""}`;
}

function adviceForDown({ state, physicalState, linkLayer, netdev }: TrackedPort): string {
  if (state === "INIT" || state === "ARMED") {
    return "The link is up, but no subnet manager has configured the port. Check that one runs: `sminfo`.";
  }
  if (linkLayer === "Ethernet") {
    return `See whether its interface is up and has a carrier: \`ip link show${netdev ? ` ${netdev}` : ""}\`. Then ` +
      "check the cable and the switch port.";
  }
  return physicalState === "DISABLED"
    ? "The port is switched off. Enable it with `ibportstate`, and look in `dmesg` for a fault of the adapter or cable."
    : "The port finds nothing at the other end. Check the cable, and that the switch port is enabled.";
}

function isNamed({ names, port }: History, word: string): boolean {
  return [...names].some((device) => word === device || word === portName({ device, port: port.port }));
}

function moments(change: PortChange | undefined): Pick<Finding, "first" | "last"> {
  return change ? { first: change.time, last: change.time } : {};
}

export class LinkJudge {
  readonly #expected: Expectations;
  readonly #histories = new Map<number, History>();
  #current: History[] = [];

  constructor(expected: Expectations) {
    this.#expected = expected;
  }

  observe(ports: readonly TrackedPort[], changes: readonly PortChange[]): void {
    this.#current = ports.filter(({ port }) => port !== null).map((port) => {
      const history = this.#histories.get(port.id) ??
        { port, names: new Set<string>(), wasActive: false, fastest: 0, changes: {} };
      this.#histories.set(port.id, history);
      history.port = port;
      history.names.add(port.device);
      history.wasActive ||= isActive(port);
      if (isActive(port)) history.fastest = Math.max(history.fastest, port.speed ?? 0);
      return history;
    });
    for (const change of changes) this.#histories.get(change.port.id)!.changes[change.kind] = change;
  }

  findings(): Finding[] {
    return [
      ...this.#missing(),
      ...this.#current.flatMap((history) => isInactive(history.port) ? this.#down(history) : this.#slow(history)),
      ...this.#idle(),
      ...this.#deviceChanges(),
    ];
  }

  /** Undefined unless ports were expected by name. */
  #isExpected(history: History): boolean | undefined {
    const { expectPorts } = this.#expected;
    return typeof expectPorts === "object" ? expectPorts.some((word) => isNamed(history, word)) : undefined;
  }

  /** How bad it is that this port is not active; undefined if that may be by design. */
  #alarmFor(history: History): Severity | undefined {
    const { expectPorts } = this.#expected, isExpected = this.#isExpected(history);
    if (isExpected !== undefined) return isExpected ? "critical" : undefined;
    if (history.wasActive) return "critical";
    return expectPorts === undefined && history.port.state !== "DOWN" ? "warning" : undefined;
  }

  #down(history: History): Finding[] {
    const { port, wasActive, changes } = history, severity = this.#alarmFor(history);
    if (!severity) return [];
    const summary = wasActive ? "The port went down and has not come back." : "The port is not active.";
    const evidence = [`It has ${stateOf(port)}`], advice = adviceForDown(port);
    return [{ severity, kind: "port_down", ...at(port), summary, evidence, advice, ...moments(changes.state) }];
  }

  /** The ports that are down and raise no alarm of their own. */
  #idlePorts(): TrackedPort[] {
    return this.#current.filter((history) => isInactive(history.port) && !this.#alarmFor(history))
      .map(({ port }) => port);
  }

  #idle(): Finding[] {
    const idle = this.#idlePorts();
    if (idle.length === 0 || this.#expected.expectPorts !== undefined) return [];
    const areAll = idle.length === this.#current.length;
    return [{
      severity: areAll ? "critical" : "note",
      kind: "port_down",
      summary: areAll ? "No port is active." : `${plural(idle.length, "port was", "ports were")} down all along.`,
      evidence: idle.map((port) => `${portName(port)} has ${stateOf(port)}`),
      advice: areAll ? adviceForDown(idle[0]) : "That is taken to be by design. To be alerted, give --expect-ports.",
    }];
  }

  #missing(): Finding[] {
    const { expectPorts } = this.#expected;
    if (expectPorts === undefined) return [];
    if (typeof expectPorts === "number") return this.#tooFew(expectPorts);
    const ports = this.#current.map(({ port }) => portName(port));
    return expectPorts.flatMap((word): Finding[] => {
      const named = this.#current.filter((history) => isNamed(history, word));
      if (named.length > 0) return named.flatMap(({ port }) => port.state ? [] : unknownOf(port, "state"));
      return [{
        severity: "critical",
        kind: "port_down",
        summary: `The expected port ${word} is not there.`,
        evidence: [ports.length > 0 ? `The ports are ${ports.join(", ")}.${didYouMean(word, ports)}` : "There is none"],
        advice: "See whether `lspci` lists the adapter, and what its driver says in `dmesg`.",
      }];
    });
  }

  #tooFew(expected: number): Finding[] {
    const ports = this.#current.map(({ port }) => port), down = ports.filter(isInactive);
    const active = ports.filter(isActive).length;
    if (active >= expected) return [];
    if (ports.length - down.length >= expected) {
      return ports.flatMap((port) => port.state ? [] : unknownOf(port, "state"));
    }
    return [{
      severity: "critical",
      kind: "port_down",
      summary: `${plural(active, "port is", "ports are")} active, not the ${expected} expected.`,
      evidence: [
        ...down.map((port) => `${portName(port)} has ${stateOf(port)}`),
        ...ports.length < expected ? [`The host has ${plural(ports.length, "port")} in all`] : [],
      ],
      advice: down.length > 0 ? adviceForDown(down[0]) : "See whether `lspci` lists every adapter, and read `dmesg`.",
    }];
  }

  #slow(history: History): Finding[] {
    const { port, fastest, changes } = history;
    const expected = this.#isExpected(history) === false ? undefined : this.#expected.expectRate;
    if (port.speed === undefined) return expected === undefined ? [] : unknownOf(port, "speed");
    if (port.speed >= Math.max(expected ?? 0, fastest)) return [];
    const speed = formatSpeed(port.speed), isBelow = port.speed < (expected ?? 0);
    return [{
      severity: "warning",
      kind: "port_slow",
      ...at(port),
      summary: isBelow ? `The link runs at ${speed}, below ${formatSpeed(expected!)}.` : `The link fell to ${speed}.`,
      evidence: [`It ran at ${fastest > port.speed ? `${formatSpeed(fastest)} earlier` : `${speed} all along`}`],
      advice: SLOW_ADVICE,
      ...moments(changes.speed ?? changes.state),
    }];
  }

  /** One finding a device. Only an active port that went and has no successor is a fault. */
  #deviceChanges(): Finding[] {
    const byDevice = new Map<string, Finding>(), current = new Set(this.#current);
    const arrivals = this.#current.filter(({ changes }) => changes.added);
    for (const history of this.#histories.values()) {
      const { port, changes: { added, removed, renamed } } = history;
      const seen = [added, removed, renamed].filter((change) => change !== undefined).sort((a, b) =>
        a.time - b.time || Number(a === added) - Number(b === added)
      );
      if (seen.length === 0) continue;
      const succeeds = ({ port: other }: History): boolean =>
        history.names.has(other.device) || (port.netdev !== undefined && other.netdev === port.netdev);
      const isLost = !current.has(history) && history.wasActive && !added && !arrivals.some(succeeds);
      if (byDevice.get(port.device)?.severity === "warning") continue;
      const words = seen.map(({ kind, before, port }) =>
        kind === "renamed" ? `renamed from ${before!.device} to ${port.device}` : kind
      );
      byDevice.set(port.device, {
        severity: isLost ? "warning" : "note",
        kind: "device_change",
        device: port.device,
        summary: `The device was ${words.join(", then ")}.`,
        evidence: seen.map(({ time }, i) => `${formatMoment(time)}: ${words[i]}`),
        advice: isLost
          ? "Unless someone removed it or moved it to a container, look in `dmesg` for a firmware or PCI fault."
          : "Counters are followed through a rename, and start afresh on a device that is added.",
        first: seen[0].time,
        last: seen.at(-1)!.time,
      });
    }
    return [...byDevice.values()];
  }
}

function unknownOf(port: TrackedPort, what: "state" | "speed"): Finding[] {
  return [{
    severity: "unknown",
    kind: "unmeasured",
    ...at(port),
    summary: `Its ${what} is not known, so it cannot be held to --expect-${what === "state" ? "ports" : "rate"}.`,
    evidence: [],
    advice: "See what `rdmamon info` shows. A capture has it if `rdmamon record` made it.",
  }];
}
