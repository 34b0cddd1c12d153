// A PerfMgt counter stops at all ones, and then hides whatever it should count.
import { groupBy } from "../../../base/group-by.ts";
import { plural } from "../../../base/text/plural.ts";
import { formatCount } from "../../../base/units.ts";
import { passed, thresholdsFor } from "../../health/thresholds.ts";
import { counterBits, counterValue, saturatedCounters } from "../counters.ts";
import { ERROR_COUNTERS } from "../error-counters.ts";
import { isUp } from "../link-rate.ts";
import type { FabricPort } from "../model.ts";
import { type FabricRule, firstFew, type RuleFinding } from "../rule.ts";

interface FullCounter {
  port: FabricPort;
  name: string;
}

const CLEAR_THEM = "Note the values, clear them with `rdmamon perf --reset NAME PORT`, and sweep again.";

export const saturated: FabricRule = ({ topology, thresholds }) => {
  const limits = thresholdsFor(thresholds, "saturated");
  if (!limits) return [];
  const full: FullCounter[] = [];
  for (const port of topology.ports) {
    if (!port.counters || !isUp(port)) continue;
    for (const name of saturatedCounters(port.counters)) full.push({ port, name });
  }
  const describe = ({ port, name }: FullCounter): string => {
    const value = formatCount(counterValue(port.counters, name)!);
    return `${topology.portLabel(port)}: ${name} is saturated at ${value} (${counterBits(port.counters!, name)} bits)`;
  };
  const errors = full.filter(({ name }) => ERROR_COUNTERS.includes(name));
  const byLink = groupBy(errors, ({ port }) => topology.endsAt(port)[0]);
  const findings = [...byLink].map(([port, own]): RuleFinding => ({
    severity: passed(limits, own.length)?.level ?? "note",
    kind: "saturated",
    summary: `${topology.label(topology.endsAt(port))} has had so many errors that ${
      own.length === 1 ? "a counter is" : "counters are"
    } full.`,
    evidence: own.map(describe),
    advice: `A full counter hides new errors. ${CLEAR_THEM}`,
    ports: topology.endsAt(port),
  }));
  // 32 bits of traffic or of waiting fill up within minutes on a sound link.
  const others = full.filter(({ name }) => !ERROR_COUNTERS.includes(name));
  if (others.length === 0) return findings;
  return [...findings, {
    severity: "note",
    kind: "saturated",
    summary: `${plural(others.length, "counter")} of traffic, waiting or harmless drops can count no further.`,
    evidence: firstFew(others, describe),
    advice: `Traffic and congestion there cannot be measured. ${CLEAR_THEM}`,
  }];
};
