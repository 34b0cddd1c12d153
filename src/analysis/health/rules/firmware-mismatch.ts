// A card with other firmware than like cards. That is often harmless, and the first suspect when only it misbehaves.
import type { Finding } from "../../verdict/finding.ts";
import { DeviceDetails } from "../facts/device-details.ts";
import { describeOthers, type OddOneOut, oddOnesOut } from "../like-cards.ts";
import { defineRule } from "../rule.ts";

function compareVersions(a: string, b: string): number {
  return a.localeCompare(b, "en", { numeric: true });
}

function findingFor({ odd, value, usual, others }: OddOneOut<string>): Finding {
  return {
    severity: "note",
    kind: "firmware_mismatch",
    device: odd.port.device,
    summary: `It has firmware ${value}, and like cards ${usual}.`,
    evidence: [describeOthers(others, usual)],
    advice: "If this card behaves differently, give it the same firmware. An update takes effect after a reset.",
  };
}

export const firmwareMismatch = defineRule({
  kinds: { firmware_mismatch: {} },
  facts: { details: DeviceDetails },
  judge({ details }) {
    // A virtual function has its parent's firmware, and would only repeat the finding.
    const hasParents = details.devices.some(({ isVirtualFunction }) => !isVirtualFunction);
    const cards = details.devices.filter(({ isVirtualFunction }) => !isVirtualFunction || !hasParents);
    const firstPorts = cards.flatMap(({ ports }) => ports.slice(0, 1));
    return {
      findings: oddOnesOut(firstPorts, ({ device }) => device.identity.firmware, compareVersions).map(findingFor),
    };
  },
});
