// Holds the host to --expect-ports.
import { plural } from "../../../base/text/plural.ts";
import { portName } from "../../../base/text/port-name.ts";
import { didYouMean } from "../../../base/text/suggest.ts";
import { formatSpeed } from "../../../base/units.ts";
import type { TrackedPort } from "../../counters/tracker.ts";
import type { Finding } from "../../verdict/finding.ts";
import { isActive, isInactive } from "../../sampling/changes.ts";
import { isNamed, PortHistories, type PortHistory } from "../facts/port-histories.ts";
import { adviceForInactivePort, describeState, SLOW_LINK_ADVICE, unknownStateOrSpeed } from "../phrases.ts";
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

function adviceFor(down: readonly TrackedPort[], slow: readonly TrackedPort[]): string {
  if (down.length > 0) return adviceForInactivePort(down[0]);
  return slow.length > 0 ? SLOW_LINK_ADVICE : "See whether `lspci` lists every adapter, and read `dmesg`.";
}

/** Only the ports at `rate` count, so that a slower storage port neither raises an alarm nor stands in for a rail. */
function judgeCount(ports: readonly TrackedPort[], expected: number, rate: number | undefined): Finding[] {
  const down = ports.filter(isInactive);
  const slow = ports.filter((port) => !isInactive(port) && (port.speed ?? Infinity) < (rate ?? 0));
  const candidates = ports.filter((port) => !down.includes(port) && !slow.includes(port));
  const good = candidates.filter((port) => isActive(port) && (rate === undefined || port.speed !== undefined));
  if (good.length >= expected) return [];
  if (candidates.length >= expected) {
    const unknown = candidates.filter((port) => !good.includes(port));
    return unknown.map((port) => unknownStateOrSpeed(port, port.state ? "speed" : "state"));
  }
  const atRate = rate === undefined ? "" : ` at ${formatSpeed(rate)}`;
  return [{
    severity: "critical",
    kind: down.length === 0 && ports.length >= expected ? "port_slow" : "port_down",
    summary: `${plural(good.length, "port is", "ports are")} active${atRate}, not the ${expected} expected.`,
    evidence: [
      ...down.map((port) => `${portName(port)} has ${describeState(port)}`),
      ...slow.map((port) => `${portName(port)} runs at ${formatSpeed(port.speed!)}`),
      ...ports.length < expected ? [`The host has ${plural(ports.length, "port")} in all`] : [],
    ],
    advice: adviceFor(down, slow),
  }];
}

export const expectedPorts = defineRule({
  kinds: { port_down: {}, port_slow: {} },
  facts: { histories: PortHistories },
  judge({ histories: { current } }, { expectPorts = [], expectRate }) {
    const links = current.map(({ port }) => port).filter(({ isRepresentor }) => !isRepresentor);
    if (typeof expectPorts === "number") return { findings: judgeCount(links, expectPorts, expectRate) };
    return { findings: expectPorts.flatMap((word) => judgeName(current, word)) };
  },
});
