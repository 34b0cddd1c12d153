// What a recording's notes have shown of the network: the latest answer to each question.
import { lookUp } from "../../base/look-up.ts";
import { NETDEV_COUNTERS, type NetdevCounterName } from "../../protocol/schema/netdev-counters.ts";
import type { AdapterCounters, NetdevCounter } from "../network.ts";
import { networkKey, type NetworkOutcome, type NetworkQuestion } from "../network-questions.ts";
import { type CounterValues, MAX_REMEMBERED_ANSWERS, type NetworkNote } from "../recording/network-notes.ts";
import type { Stamp } from "../source.ts";

export interface NetworkAnswer {
  question: NetworkQuestion;
  outcome: NetworkOutcome;
  stamp: Stamp;
}

interface CounterSlot {
  adapter: string;
  /** Left out for a counter that a later release has added. */
  id?: Omit<NetdevCounter, "value">;
  text: string;
}

/** `counters` are kept as text until they are asked for, since seeking passes many notes. */
interface KnownAnswer extends NetworkAnswer {
  counters?: Map<string, CounterSlot>;
}

function slotOf(key: string, text: string): CounterSlot {
  const [adapter, name = "", priority] = key.split("/");
  const spec = lookUp(NETDEV_COUNTERS, name);
  const isKnown = spec && (spec.byPriority ? /^[0-7]$/.test(priority) : priority === undefined);
  if (!isKnown) return { adapter, text };
  return {
    adapter,
    text,
    id: { name: name as NetdevCounterName, ...spec.byPriority && { priority: Number(priority) } },
  };
}

function countersOf(slots: Iterable<CounterSlot>): AdapterCounters[] {
  const adapters = new Map<string, NetdevCounter[]>();
  for (const { adapter, id, text } of slots) {
    if (!adapters.has(adapter)) adapters.set(adapter, []);
    if (id) adapters.get(adapter)!.push({ ...id, value: BigInt.asUintN(64, BigInt(text)) });
  }
  return [...adapters].map(([adapter, counters]) => ({ adapter, counters }));
}

function answerOf({ question, outcome, stamp, counters }: KnownAnswer): NetworkAnswer {
  return { question, outcome: counters ? { value: countersOf(counters.values()) } : outcome, stamp };
}

export class NetworkState {
  /** The one that was noted longest ago comes first. */
  readonly #answers = new Map<string, KnownAnswer>();

  add(note: NetworkNote, stamp: Stamp): void {
    const key = networkKey(note), old = this.#answers.get(key);
    const { topic, netdev, source, destination, value, changed, error } = note;
    if (changed && !error) {
      if (!old?.counters) return;
      old.stamp = stamp;
      for (const name in changed) {
        const slot = old.counters.get(name);
        if (slot) slot.text = changed[name];
      }
      return;
    }
    const question = { topic, netdev, source, destination };
    const answer: KnownAnswer = { question, outcome: error ? { error } : { value }, stamp };
    if (topic === "counters" && !error) {
      answer.counters = new Map(
        Object.entries(value as CounterValues).map(([name, text]) => [name, slotOf(name, text)]),
      );
    }
    this.#answers.delete(key);
    this.#answers.set(key, answer);
    if (this.#answers.size > 2 * MAX_REMEMBERED_ANSWERS) this.#answers.delete(this.#answers.keys().next().value!);
  }

  answer(question: NetworkQuestion): NetworkAnswer | undefined {
    const known = this.#answers.size > 0 ? this.#answers.get(networkKey(question)) : undefined;
    return known && answerOf(known);
  }

  answers(): NetworkAnswer[] {
    return [...this.#answers.values()].map(answerOf);
  }
}
