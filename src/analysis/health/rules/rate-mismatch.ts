// A link that trained to another rate than those of like cards.
import { formatSpeed } from "../../../base/units.ts";
import { type Finding, placeOf } from "../../verdict/finding.ts";
import { DeviceDetails } from "../facts/device-details.ts";
import { isNamed, PortHistories } from "../facts/port-histories.ts";
import { activePorts, describeOthers, type OddOneOut, oddOnesOut } from "../like-cards.ts";
import { SLOW_LINK_ADVICE } from "../phrases.ts";
import { defineRule } from "../rule.ts";

function findingFor({ odd, value, usual, others, isOutvoted }: OddOneOut<number>, mayWarn: boolean): Finding {
  const lanes = odd.info.lanes ? ` (${odd.info.lanes})` : "";
  const usualLanes = others[0].info.lanes ? ` (${others[0].info.lanes})` : "";
  // An InfiniBand link falls back to one lane when others fail, so that needs no majority.
  const isOneLane = odd.port.linkLayer === "InfiniBand" && odd.info.lanes?.startsWith("1X");
  return {
    severity: mayWarn && (isOutvoted || isOneLane) && value < usual ? "warning" : "note",
    kind: "rate_mismatch",
    ...placeOf(odd.port),
    summary: `The link runs at ${formatSpeed(value)}, and like cards at ${formatSpeed(usual)}.`,
    evidence: [`Its rate is ${formatSpeed(value)}${lanes}`, describeOthers(others, formatSpeed(usual) + usualLanes)],
    advice: value < usual
      ? `${SLOW_LINK_ADVICE} If it is slower by design, give --expect-ports and --expect-rate.`
      : "If all of them should run at this rate, the others are slow: compare their cables and switch ports.",
  };
}

export const rateMismatch = defineRule({
  kinds: { rate_mismatch: { explains: ["congestion"] } },
  facts: { details: DeviceDetails, histories: PortHistories },
  judge({ details, histories }, { expectPorts, expectRate }) {
    // A software device has the nominal speed of whatever netdev it is on.
    const ports = activePorts(details.ports).filter(({ device }) => !device.isSoftware);
    const isLeftOut = (id: number): boolean =>
      typeof expectPorts === "object" &&
      !histories.current.some((each) => each.port.id === id && expectPorts.some((word) => isNamed(each, word)));
    const odd = oddOnesOut(ports, ({ port }) => port.speed, (a, b) => a - b);
    // What the user expects overrules what the other cards suggest.
    return { findings: odd.map((each) => findingFor(each, expectRate === undefined && !isLeftOut(each.odd.port.id))) };
  },
});
