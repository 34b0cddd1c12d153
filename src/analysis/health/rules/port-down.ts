// Ports that are not active. Many are unused by design, so being down is not enough for an alarm.
import { plural } from "../../../base/text/plural.ts";
import { portName } from "../../../base/text/port-name.ts";
import { formatCount } from "../../../base/units.ts";
import { textOf } from "../../counters/sysfs-values.ts";
import type { TrackedPort } from "../../counters/tracker.ts";
import { downReasonOf, readNetdev } from "../../info/netdev.ts";
import { isActive, isInactive } from "../../sampling/changes.ts";
import { type Finding, placeOf, type Severity } from "../../verdict/finding.ts";
import { isReadable } from "../facts/coverage.ts";
import { type DetailedPort, DeviceDetails } from "../facts/device-details.ts";
import { ExpectedLinks } from "../facts/expected-links.ts";
import { PortHistories, type PortHistory } from "../facts/port-histories.ts";
import { activePorts, describeOthers, groupLikePorts } from "../like-cards.ts";
import { adviceForInactivePort, describeState, seenAt } from "../phrases.ts";
import { defineRule, type Fact, type Observation } from "../rule.ts";

/** With fewer active ports beside it, one without a link may simply have no cable. */
const MIN_ACTIVE_LIKE_PORTS = 3;
const IFF_UP = 1;
const SEEKING_STATES: readonly unknown[] = ["POLLING", "PORT_CONFIGURATION_TRAINING", "LINK_ERROR_RECOVERY"];

interface Fault {
  severity: Severity;
  summary: string;
  evidence?: string[];
}

/** What the netdevs of the ports that are down say about it, by the port's ID. */
class DownReasons implements Fact {
  readonly byPort = new Map<number, string[]>();

  async finish({ source, ports }: Observation): Promise<void> {
    for (const port of ports.filter((port) => isInactive(port) && port.netdev && !port.isRepresentor)) {
      // The reason only adds to the evidence, so a failure to read it changes nothing.
      const adapters = (await readNetdev(source, port.netdev!, []))?.adapters ?? [];
      const down = adapters.filter((adapter) => downReasonOf(adapter) !== undefined);
      this.byPort.set(port.id, down.map((adapter) => `${adapter.name} has no link: ${downReasonOf(adapter)}`));
    }
  }
}

function netdevNumber({ device, port }: DetailedPort, file: string): number | undefined {
  const text = textOf(device.hardware?.value ?? {}, `net/${port.netdev}/${file}`);
  return text === undefined ? undefined : Number(text);
}

/** Undefined on InfiniBand, whose netdev does not control the link, and where the flags are not known. */
function isNetdevUp(port: DetailedPort): boolean | undefined {
  const flags = port.port.linkLayer === "Ethernet" ? netdevNumber(port, "flags") : undefined;
  return flags === undefined ? undefined : (flags & IFF_UP) !== 0;
}

/** RoCE has no state for polling: a netdev that is up looks for a link. */
function looksForLink(port: DetailedPort): boolean {
  return port.port.state === "DOWN" && (isNetdevUp(port) ?? SEEKING_STATES.includes(port.port.physicalState));
}

/** What proves that the port has been up since boot. */
function proofOfLink(detailed: DetailedPort): string | undefined {
  const { port, device } = detailed;
  // A driver also drops the carrier of a netdev that never had one.
  const downs = netdevNumber(detailed, "carrier_down_count");
  if (downs && netdevNumber(detailed, "carrier_up_count")) {
    return `${port.netdev} has had a carrier, and its carrier_down_count is ${formatCount(downs)}`;
  }
  // Soft-RoCE counts a flap when it is added to a netdev that is down, and carries traffic to itself without a link.
  if (device.isSoftware) return undefined;
  const downed = port.counters.find((counter) =>
    counter.name === "link_downed" && !counter.supersededBy && isReadable(counter) && counter.value! > 0n
  );
  if (downed) return `link_downed totals ${formatCount(downed.value!)}`;
  const received = port.traffic.receive_bytes.value;
  return received ? `It has received ${formatCount(received)} bytes` : undefined;
}

/** The fault that a port's past, or its like ports, show. */
function inferFault(port: DetailedPort, group: readonly DetailedPort[], mayBeNeeded: boolean): Fault | undefined {
  // A virtual function follows its parent's link, or a setting of its host.
  if (port.device.isVirtualFunction) return undefined;
  const active = activePorts(group);
  const hasManyPeers = active.length >= MIN_ACTIVE_LIKE_PORTS;
  const proof = proofOfLink(port);
  // Someone who takes a netdev down means to, unless that leaves a hole among the rails.
  const isMeant = isNetdevUp(port) === false && !(hasManyPeers && active.length === group.length - 1);
  if (proof && !isMeant) {
    return { severity: "critical", summary: "The port is down, and has been up since boot.", evidence: [proof] };
  }
  if (!mayBeNeeded || !hasManyPeers || !looksForLink(port) || group.filter(looksForLink).length > 1) return undefined;
  const summary = "The port is the only one of its kind that finds no link.";
  return { severity: "warning", summary, evidence: [describeOthers(active, "a link")] };
}

function unusedPorts(unused: readonly TrackedPort[], areAllPorts: boolean, reasons: DownReasons): Finding {
  return {
    severity: areAllPorts ? "critical" : "note",
    kind: "port_down",
    summary: areAllPorts ? "No port is active." : `${plural(unused.length, "port was", "ports were")} down all along.`,
    evidence: unused.flatMap((port) => [
      `${portName(port)} has ${describeState(port)}`,
      ...reasons.byPort.get(port.id) ?? [],
    ]),
    advice: areAllPorts
      ? adviceForInactivePort(unused[0])
      : "That is taken to be by design. To be alerted, give --expect-ports.",
  };
}

export const portDown = defineRule({
  kinds: { port_down: {} },
  facts: { histories: PortHistories, details: DeviceDetails, reasons: DownReasons, expected: ExpectedLinks },
  judge({ histories, details, reasons, expected }, { expectPorts }) {
    const current = histories.current.filter(({ port }) => !port.isRepresentor);
    const groups = groupLikePorts(details.ports);
    // Where more are active than the user expects, one that has lost its link cannot be taken for a spare.
    const hasExtraPorts = typeof expectPorts === "number" &&
      current.filter(({ port }) => isActive(port)).length > expectPorts;

    const faultOf = ({ port, wasActive }: PortHistory): Fault | undefined => {
      const summary = wasActive ? "The port went down and has not come back." : "The port is not active.";
      if (typeof expectPorts === "object") return expected.has(port) ? { severity: "critical", summary } : undefined;
      if (wasActive) return { severity: "critical", summary };
      if (port.state !== "DOWN") return expected.has(port) ? { severity: "warning", summary } : undefined;
      const detailed = details.ports.find((each) => each.port.id === port.id);
      if (!detailed) return undefined;
      const group = groups.find((each) => each.includes(detailed)) ?? [detailed];
      const fault = inferFault(detailed, group, expected.has(port));
      return !fault || hasExtraPorts || expected.has(port) ? fault : { ...fault, severity: "note" };
    };

    const findings: Finding[] = [];
    const unused: TrackedPort[] = [];
    for (const history of current.filter(({ port }) => isInactive(port))) {
      const { port, changes } = history;
      const fault = faultOf(history);
      if (!fault) {
        unused.push(port);
        continue;
      }
      findings.push({
        severity: fault.severity,
        kind: "port_down",
        ...placeOf(port),
        summary: fault.summary,
        evidence: [`It has ${describeState(port)}`, ...fault.evidence ?? [], ...reasons.byPort.get(port.id) ?? []],
        advice: adviceForInactivePort(port),
        ...seenAt(changes.state),
      });
    }
    if (unused.length > 0 && expectPorts === undefined) {
      findings.push(unusedPorts(unused, unused.length === current.length, reasons));
    }
    return { findings };
  },
});
