// A link that is below --expect-rate, or slower than it was earlier in the window.
import { formatSpeed } from "../../../base/units.ts";
import { type Finding, placeOf } from "../../verdict/finding.ts";
import { isInactive } from "../../sampling/changes.ts";
import type { Expectations } from "../expectations.ts";
import { isNamed, PortHistories, type PortHistory } from "../facts/port-histories.ts";
import { seenAt, unknownStateOrSpeed } from "../phrases.ts";
import { defineRule } from "../rule.ts";

const ADVICE = "A link that trains to fewer lanes or a lower speed most often has a bad or badly seated cable. " +
  "Reseat it, and compare the speed that the switch port is set to. `rdmamon info` shows the width.";

function expectedRateOf(history: PortHistory, { expectPorts, expectRate }: Expectations): number | undefined {
  const isLeftOut = typeof expectPorts === "object" && !expectPorts.some((word) => isNamed(history, word));
  return isLeftOut ? undefined : expectRate;
}

function judgePort({ port, fastest, changes }: PortHistory, expected: number | undefined): Finding[] {
  if (port.speed === undefined) return expected === undefined ? [] : [unknownStateOrSpeed(port, "speed")];
  if (port.speed >= Math.max(expected ?? 0, fastest)) return [];
  const speed = formatSpeed(port.speed);
  const isBelowExpected = expected !== undefined && port.speed < expected;
  return [{
    severity: "warning",
    kind: "port_slow",
    ...placeOf(port),
    summary: isBelowExpected
      ? `The link runs at ${speed}, below ${formatSpeed(expected)}.`
      : `The link fell to ${speed}.`,
    evidence: [`It ran at ${fastest > port.speed ? `${formatSpeed(fastest)} earlier` : `${speed} all along`}`],
    advice: ADVICE,
    ...seenAt(changes.speed ?? changes.state),
  }];
}

export const portSlow = defineRule({
  kinds: { port_slow: {} },
  facts: { histories: PortHistories },
  judge({ histories }, settings) {
    const candidates = histories.current.filter(({ port }) => !isInactive(port));
    return { findings: candidates.flatMap((history) => judgePort(history, expectedRateOf(history, settings))) };
  },
});
