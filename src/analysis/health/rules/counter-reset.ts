// Another tool cleared a port's counters.
import { plural } from "../../../base/text/plural.ts";
import type { TrackedPort } from "../../counters/tracker.ts";
import { type Finding, placeOf } from "../../verdict/finding.ts";
import { defineRule, type Fact, type Observation } from "../rule.ts";

function noteOfReset(port: TrackedPort, time: number, earlier: Finding | undefined): Finding | undefined {
  const reset = port.followed.filter(({ last, meaning }) => last.status === "reset" && meaning);
  if (port.readded || reset.length === 0) return undefined;
  return {
    severity: "note",
    kind: "counter_reset",
    ...placeOf(port),
    summary: "Its counters were reset.",
    evidence: [`${plural(reset.length, "counter")} started again, ${reset[0].name} among them`],
    advice: "Another tool cleared them, or the driver was reloaded. Errors just before that may have been missed.",
    first: earlier?.first ?? time,
    last: time,
  };
}

class CounterResets implements Fact {
  /** By the port's ID. */
  readonly notes = new Map<number, Finding>();
  /** The note as it was before a port's latest reset, for as long as the next reading can take that reset back. */
  readonly #earlierNotes = new Map<number, Finding | undefined>();

  observe({ ports, sample: { time } }: Observation): void {
    for (const port of ports) {
      if (this.#earlierNotes.has(port.id)) this.#confirmOrUndo(port);
      const note = noteOfReset(port, time, this.notes.get(port.id));
      if (!note) continue;
      this.#earlierNotes.set(port.id, this.notes.get(port.id));
      this.notes.set(port.id, note);
    }
  }

  #confirmOrUndo({ id, counters }: TrackedPort): void {
    if (counters.every(({ last }) => last.status === "unknown")) return;
    const earlier = this.#earlierNotes.get(id);
    this.#earlierNotes.delete(id);
    if (!counters.some(({ revised }) => revised)) return;
    if (earlier) this.notes.set(id, earlier);
    else this.notes.delete(id);
  }
}

export const counterReset = defineRule({
  kinds: { counter_reset: {} },
  facts: { resets: CounterResets },
  judge: ({ resets }) => ({ findings: [...resets.notes.values()] }),
});
