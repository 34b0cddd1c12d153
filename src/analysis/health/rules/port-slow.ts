// A link that is below --expect-rate, or slower than it was earlier in the window.
import { formatSpeed } from "../../../base/units.ts";
import { type Finding, placeOf } from "../../verdict/finding.ts";
import { isInactive } from "../../sampling/changes.ts";
import type { Expectations } from "../expectations.ts";
import { isNamed, PortHistories, type PortHistory } from "../facts/port-histories.ts";
import { seenAt, SLOW_LINK_ADVICE, unknownStateOrSpeed } from "../phrases.ts";
import { defineRule } from "../rule.ts";

/** With a number of ports, the rate only says which ports count, and another rule sees to that. */
function expectedRateOf(history: PortHistory, { expectPorts, expectRate }: Expectations): number | undefined {
  if (typeof expectPorts === "number") return undefined;
  const isLeftOut = expectPorts !== undefined && !expectPorts.some((word) => isNamed(history, word));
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
    advice: SLOW_LINK_ADVICE,
    ...seenAt(changes.speed ?? changes.state),
  }];
}

export const portSlow = defineRule({
  kinds: { port_slow: {} },
  facts: { histories: PortHistories },
  judge({ histories }, settings) {
    const candidates = histories.current.filter(({ port }) => !isInactive(port) && !port.isRepresentor);
    return { findings: candidates.flatMap((history) => judgePort(history, expectedRateOf(history, settings))) };
  },
});
