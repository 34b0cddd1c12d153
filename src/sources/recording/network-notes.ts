// How a recording keeps the answers about the network. docs/recording-format.md describes it; it is kept for good.
import type { AdapterCounters } from "../network.ts";
import {
  NETWORK_FAILURES,
  type NetworkFailure,
  networkKey,
  type NetworkOutcome,
  type NetworkQuestion,
  type NetworkTopic,
} from "../network-questions.ts";
import { type Check, isNumber, isObject, isText, listOf, mapOf, optional, shape } from "./shapes.ts";

/** Decimal values, by a key such as `eth0/rx_discards`, or with a priority `eth0/rx_pfc_frames/3`. */
export type CounterValues = Record<string, string>;

/** It has one of `value`, `changed` and `error`. */
export interface NetworkNote extends NetworkQuestion {
  /** What the topic's method gives, but for `counters`, which has `CounterValues`. */
  value?: unknown;
  /** The counters that differ from the last note for this netdev. */
  changed?: CounterValues;
  error?: NetworkFailure;
}

/** A writer forgets all its answers when it has this many, as when peers come and go. A reader keeps more. */
export const MAX_REMEMBERED_ANSWERS = 4096;

const isFlag: Check = (value) => typeof value === "boolean";
const oneOf = (...values: unknown[]): Check => (value) => values.includes(value);
const text = optional(isText), number = optional(isNumber);
const prefixLength: Check = (value) => Number.isInteger(value) && Number(value) >= 0 && Number(value) <= 128;
const counterValues = mapOf((value) => typeof value === "string" && /^\d{1,20}$/.test(value));
const failure = shape({ code: oneOf(...NETWORK_FAILURES), errno: number });

const LINK = {
  name: isText,
  kind: text,
  isUp: isFlag,
  hasCarrier: isFlag,
  state: isText,
  mtu: number,
  mac: text,
  vlanId: number,
  master: optional(shape({ name: isText, kind: text })),
};

const VALUES: Readonly<Record<NetworkTopic, Check>> = {
  netdev: shape({
    ...LINK,
    addresses: listOf(shape({ address: isText, prefixLength })),
    arp: optional(shape({ arpIgnore: isNumber, arpAnnounce: isNumber, arpFilter: isNumber, rpFilter: isNumber })),
    through: listOf(shape(LINK)),
    adapters: listOf(shape({
      ...LINK,
      downReason: text,
      pause: optional(shape({ rx: isFlag, tx: isFlag })),
      pfcPriorities: optional(listOf(isNumber)),
      dscpPriorities: optional(listOf(shape({ dscp: isNumber, priority: isNumber }))),
    })),
  }),
  counters: counterValues,
  routes: listOf(shape({ destination: isText, gateway: text, table: isNumber })),
  rules: listOf(
    shape({ family: oneOf("INET", "INET6"), priority: isNumber, source: text, outputNetdev: text, table: number }),
  ),
  lookup: (value) =>
    isObject(value) &&
    ("error" in value ? isText(value.error) : shape({ netdev: text, gateway: text, isLocal: isFlag })(value)),
  neighbours: listOf(shape({ address: isText, state: oneOf("INCOMPLETE", "FAILED"), ageSeconds: number })),
};

const isQuestion = shape({ topic: oneOf(...Object.keys(VALUES)), netdev: text, source: text, destination: text });

export const isNetworkNote: Check = (value) => {
  if (!isQuestion(value)) return false;
  const note = value as NetworkNote;
  if (note.error !== undefined) return failure(note.error);
  if (note.changed !== undefined) return note.topic === "counters" && counterValues(note.changed);
  return VALUES[note.topic](note.value);
};

function valuesOf(adapters: readonly AdapterCounters[]): CounterValues {
  const values: CounterValues = {};
  for (const { adapter, counters } of adapters) {
    // An adapter without counters still counts as a member of its bond.
    if (counters.length === 0) values[adapter] = "0";
    for (const { name, priority, value } of counters) {
      values[`${adapter}/${name}${priority === undefined ? "" : `/${priority}`}`] = `${value}`;
    }
  }
  return values;
}

/** Remembers what a recording has said, so that it says only what is new. */
export class NetworkChanges {
  readonly #answers = new Map<string, string>();
  readonly #counters = new Map<string, CounterValues>();

  /** Undefined for an answer that is the same as the last. Counters always get a note, since their time matters. */
  noteFor(question: NetworkQuestion, outcome: NetworkOutcome): NetworkNote | undefined {
    if (this.#answers.size >= MAX_REMEMBERED_ANSWERS) {
      this.#answers.clear();
      this.#counters.clear();
    }
    const key = networkKey(question);
    if (question.topic !== "counters" || "error" in outcome) {
      return this.#isNew(key, JSON.stringify(outcome)) ? { ...question, ...outcome } : undefined;
    }
    const adapters = outcome.value as AdapterCounters[];
    const value = valuesOf(adapters), old = this.#counters.get(key);
    this.#counters.set(key, value);
    if (this.#isNew(key, Object.keys(value).join(" "))) return { ...question, value };
    if (adapters.every(({ counters }) => counters.length === 0)) return undefined;
    const changed = Object.entries(value).filter(([name, count]) => old![name] !== count);
    return { ...question, changed: Object.fromEntries(changed) };
  }

  #isNew(key: string, answer: string): boolean {
    const isNew = this.#answers.get(key) !== answer;
    this.#answers.set(key, answer);
    return isNew;
  }
}
