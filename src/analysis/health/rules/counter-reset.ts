// Another tool cleared a port's counters.
import { plural } from "../../../base/text/plural.ts";
import { type Finding, placeOf } from "../../verdict/finding.ts";
import { defineRule, type Fact, type Observation } from "../rule.ts";

class CounterResets implements Fact {
  readonly byPort = new Map<number, Finding>();

  observe({ ports, sample: { time } }: Observation): void {
    for (const port of ports) {
      const reset = port.counters.filter(({ last, meaning }) => last.status === "reset" && meaning);
      if (port.readded || reset.length === 0) continue;
      this.byPort.set(port.id, {
        severity: "note",
        kind: "counter_reset",
        ...placeOf(port),
        summary: "Its counters were reset.",
        evidence: [`${plural(reset.length, "counter")} started again, ${reset[0].name} among them`],
        advice: "Another tool cleared them. Errors just before that moment may have been missed.",
        first: this.byPort.get(port.id)?.first ?? time,
        last: time,
      });
    }
  }
}

export const counterReset = defineRule({
  kinds: { counter_reset: {} },
  facts: { resets: CounterResets },
  judge: ({ resets }) => ({ findings: [...resets.byPort.values()] }),
});
