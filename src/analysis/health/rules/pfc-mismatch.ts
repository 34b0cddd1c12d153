// A RoCE port with other PFC priorities than like cards. The setting does not outlast a reboot or a driver reload.
import type { Adapter } from "../../../sources/network.ts";
import { type Finding, placeOf } from "../../verdict/finding.ts";
import { AdapterSettings } from "../facts/adapters.ts";
import { ExpectedLinks } from "../facts/expected-links.ts";
import { describeOthers, type OddOneOut, oddOnesOut } from "../like-cards.ts";
import { defineRule } from "../rule.ts";

const OFF = "no PFC";

/** Undefined where the driver does not tell. Traffic through a bond is lossless only where all its members are. */
function describePfc(adapters: readonly Adapter[]): string | undefined {
  if (adapters.length === 0 || adapters.some(({ pfcPriorities }) => !pfcPriorities)) return undefined;
  const shared = adapters[0].pfcPriorities!.filter((priority) =>
    adapters.every(({ pfcPriorities }) => pfcPriorities!.includes(priority))
  );
  return shared.length > 0 ? `PFC for priority ${shared.join(", ")}` : OFF;
}

/** Of two settings that are equally common, the one with PFC is taken for the usual one. */
function withPfcLast(a: string, b: string): number {
  return Number(b === OFF) - Number(a === OFF);
}

function findingFor(comparison: OddOneOut<string>, adapters: Adapter[], expected: ExpectedLinks): Finding {
  const { odd, value, usual, others, isOutvoted } = comparison;
  const isFault = isOutvoted && value === OFF && !odd.device.isVirtualFunction && expected.has(odd.port);
  return {
    severity: isFault ? "warning" : "note",
    kind: "pfc_mismatch",
    ...placeOf(odd.port),
    summary: `It has ${value}, and like cards ${usual}.`,
    evidence: [
      ...adapters.map((adapter) => `${adapter.name} has ${describePfc([adapter])}`),
      describeOthers(others, usual),
    ],
    advice:
      "Without PFC in RoCE's priority, a burst makes the adapter or the switch drop packets. If this port is on " +
      "the same network as the others, compare `dcb pfc show dev NAME`, and see why the script or LLDP agent that " +
      "sets PFC at boot missed it.",
  };
}

export const pfcMismatch = defineRule({
  kinds: { pfc_mismatch: { explains: ["loss", "timeout", "gave_up"] } },
  facts: { settings: AdapterSettings, expected: ExpectedLinks },
  judge({ settings, expected }) {
    const adaptersOf = new Map(settings.ports.map(({ detailed, adapters }) => [detailed, adapters]));
    const odd = oddOnesOut([...adaptersOf.keys()], (port) => describePfc(adaptersOf.get(port)!), withPfcLast);
    return { findings: odd.map((each) => findingFor(each, adaptersOf.get(each.odd)!, expected)) };
  },
});
