// Holds the host to --expect-ports.
import { plural } from "../../../base/text/plural.ts";
import { portName } from "../../../base/text/port-name.ts";
import { didYouMean } from "../../../base/text/suggest.ts";
import type { TrackedPort } from "../../counters/tracker.ts";
import type { Finding } from "../../verdict/finding.ts";
import { isActive, isInactive } from "../../sampling/changes.ts";
import { isNamed, PortHistories, type PortHistory } from "../facts/port-histories.ts";
import { adviceForInactivePort, describeState, unknownStateOrSpeed } from "../phrases.ts";
import { defineRule } from "../rule.ts";

function unknownStates(ports: readonly TrackedPort[]): Finding[] {
  return ports.filter(({ state }) => !state).map((port) => unknownStateOrSpeed(port, "state"));
}

/** A port that is there but down is left to the rule for such ports. */
function judgeName(histories: readonly PortHistory[], word: string): Finding[] {
  const named = histories.filter((history) => isNamed(history, word));
  if (named.length > 0) return unknownStates(named.map(({ port }) => port));
  const names = histories.map(({ port }) => portName(port));
  return [{
    severity: "critical",
    kind: "port_down",
    summary: `The expected port ${word} is not there.`,
    evidence: [names.length > 0 ? `The ports are ${names.join(", ")}.${didYouMean(word, names)}` : "There is none"],
    advice: "See whether `lspci` lists the adapter, and what its driver says in `dmesg`.",
  }];
}

function judgeCount(ports: readonly TrackedPort[], expected: number): Finding[] {
  const down = ports.filter(isInactive);
  const active = ports.filter(isActive).length;
  if (active >= expected) return [];
  if (ports.length - down.length >= expected) return unknownStates(ports);
  return [{
    severity: "critical",
    kind: "port_down",
    summary: `${plural(active, "port is", "ports are")} active, not the ${expected} expected.`,
    evidence: [
      ...down.map((port) => `${portName(port)} has ${describeState(port)}`),
      ...ports.length < expected ? [`The host has ${plural(ports.length, "port")} in all`] : [],
    ],
    advice: down.length > 0
      ? adviceForInactivePort(down[0])
      : "See whether `lspci` lists every adapter, and read `dmesg`.",
  }];
}

export const expectedPorts = defineRule({
  kinds: { port_down: {} },
  facts: { histories: PortHistories },
  judge({ histories: { current } }, { expectPorts = [] }) {
    if (typeof expectPorts === "number") return { findings: judgeCount(current.map(({ port }) => port), expectPorts) };
    return { findings: expectPorts.flatMap((word) => judgeName(current, word)) };
  },
});
