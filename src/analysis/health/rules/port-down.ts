// Ports that are not active. Many are unused by design, so being down is not enough for an alarm.
import { plural } from "../../../base/text/plural.ts";
import { portName } from "../../../base/text/port-name.ts";
import type { TrackedPort } from "../../counters/tracker.ts";
import { type Finding, placeOf, type Severity } from "../../verdict/finding.ts";
import { isInactive } from "../../sampling/changes.ts";
import type { Expectations } from "../expectations.ts";
import { isNamed, PortHistories, type PortHistory } from "../facts/port-histories.ts";
import { adviceForInactivePort, describeState, seenAt } from "../phrases.ts";
import { defineRule } from "../rule.ts";

/** How bad it is that this port is not active; undefined if that may be by design. */
function severityOf(history: PortHistory, { expectPorts }: Expectations): Severity | undefined {
  if (typeof expectPorts === "object") {
    return expectPorts.some((word) => isNamed(history, word)) ? "critical" : undefined;
  }
  if (history.wasActive) return "critical";
  return expectPorts === undefined && history.port.state !== "DOWN" ? "warning" : undefined;
}

function faultyPort({ port, wasActive, changes }: PortHistory, severity: Severity): Finding {
  return {
    severity,
    kind: "port_down",
    ...placeOf(port),
    summary: wasActive ? "The port went down and has not come back." : "The port is not active.",
    evidence: [`It has ${describeState(port)}`],
    advice: adviceForInactivePort(port),
    ...seenAt(changes.state),
  };
}

function unusedPorts(unused: readonly TrackedPort[], areAllPorts: boolean): Finding {
  return {
    severity: areAllPorts ? "critical" : "note",
    kind: "port_down",
    summary: areAllPorts ? "No port is active." : `${plural(unused.length, "port was", "ports were")} down all along.`,
    evidence: unused.map((port) => `${portName(port)} has ${describeState(port)}`),
    advice: areAllPorts
      ? adviceForInactivePort(unused[0])
      : "That is taken to be by design. To be alerted, give --expect-ports.",
  };
}

export const portDown = defineRule({
  kinds: { port_down: {} },
  facts: { histories: PortHistories },
  judge({ histories: { current } }, settings) {
    const findings: Finding[] = [];
    const unused: TrackedPort[] = [];
    for (const history of current.filter(({ port }) => isInactive(port))) {
      const severity = severityOf(history, settings);
      if (severity) findings.push(faultyPort(history, severity));
      else unused.push(history.port);
    }
    if (unused.length > 0 && settings.expectPorts === undefined) {
      findings.push(unusedPorts(unused, unused.length === current.length));
    }
    return { findings };
  },
});
