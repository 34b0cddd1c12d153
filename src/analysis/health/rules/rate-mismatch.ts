// A link that trained to another rate than those of like cards.
import { formatSpeed } from "../../../base/units.ts";
import { type Finding, placeOf } from "../../verdict/finding.ts";
import { DeviceDetails } from "../facts/device-details.ts";
import { ExpectedLinks } from "../facts/expected-links.ts";
import { activePorts, describeOthers, type OddOneOut, oddOnesOut } from "../like-cards.ts";
import { SLOW_LINK_ADVICE } from "../phrases.ts";
import { defineRule } from "../rule.ts";

/** The others share a subnet manager and it has another, as a port on a storage fabric does. */
function isInOtherSubnet({ odd, others }: OddOneOut<number>): boolean {
  const usualLid = others[0].info.sm_lid;
  if (!usualLid || !odd.info.sm_lid || odd.info.sm_lid === usualLid) return false;
  return others.every(({ info }) => info.sm_lid === usualLid);
}

function findingFor(comparison: OddOneOut<number>, mayWarn: boolean): Finding {
  const { odd, value, usual, others, isOutvoted } = comparison;
  const isApart = isInOtherSubnet(comparison);
  const lanes = odd.info.lanes ? ` (${odd.info.lanes})` : "";
  const usualLanes = others[0].info.lanes ? ` (${others[0].info.lanes})` : "";
  // An InfiniBand link falls back to one lane when others fail, so that needs no majority.
  const isOneLane = odd.port.linkLayer === "InfiniBand" && odd.info.lanes?.startsWith("1X");
  return {
    severity: mayWarn && ((isOutvoted && !isApart) || isOneLane) && value < usual ? "warning" : "note",
    kind: "rate_mismatch",
    ...placeOf(odd.port),
    summary: `The link runs at ${formatSpeed(value)}, and like cards at ${formatSpeed(usual)}.`,
    evidence: [
      `Its rate is ${formatSpeed(value)}${lanes}`,
      describeOthers(others, formatSpeed(usual) + usualLanes),
      ...isApart
        ? [`It is in another subnet: its manager has LID ${odd.info.sm_lid}, and theirs ${others[0].info.sm_lid}`]
        : [],
    ],
    advice: value < usual
      ? `${SLOW_LINK_ADVICE} If it is slower by design, give --expect-ports and --expect-rate.`
      : "If all of them should run at this rate, the others are slow: compare their cables and switch ports.",
  };
}

export const rateMismatch = defineRule({
  kinds: { rate_mismatch: { explains: ["congestion"] } },
  facts: { details: DeviceDetails, expected: ExpectedLinks },
  judge({ details, expected }, { expectPorts, expectRate }) {
    // A software device has the nominal speed of whatever netdev it is on.
    const ports = activePorts(details.ports).filter(({ device }) => !device.isSoftware);
    const odd = oddOnesOut(ports, ({ port }) => port.speed, (a, b) => a - b);
    // An expected rate overrules what the other cards suggest. With a number of ports, no other rule holds each to it.
    const mayWarn = ({ odd, value }: OddOneOut<number>): boolean =>
      expected.has(odd.port) && (expectRate === undefined || (typeof expectPorts === "number" && value < expectRate));
    return { findings: odd.map((each) => findingFor(each, mayWarn(each))) };
  },
});
