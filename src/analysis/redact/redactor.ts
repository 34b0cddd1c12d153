// Makes a recording fit to send to a stranger. It is an allow-list: only what a rule knows to be harmless is kept.
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import { questionOf } from "../../sources/questions.ts";
import type { Exchange } from "../../sources/replay/pairing.ts";
import type { Item } from "../../sources/replay/items.ts";
import { redactAttributes } from "./attributes.ts";
import { redactFacts, redactHost, SYSFS_PARTS } from "./facts.ts";
import { oneOf } from "./harmless.ts";
import { redactNetwork } from "./network.ts";
import { StandIns } from "./stand-ins.ts";
import { SysfsRedactor } from "./sysfs.ts";

export interface RedactionReport {
  /** By kind, how many different values got a stand-in. */
  replaced: Record<string, number>;
  /** By kind, how many values were dropped. */
  dropped: Record<string, number>;
}

const EVENT_TYPE = oneOf("REGISTER UNREGISTER NETDEV_ATTACH NETDEV_DETACH RENAME NETDEV_RENAME");

/**
 * Attributes that come from a note's JSON, and not from the decoder, can hold any text in any member. These are the
 * members whose types a note's reader has checked.
 */
function checkedMembers(attributes: NldevAttributes): NldevAttributes {
  const { event_type, dev_index, dev_name, port_index, ndev_index, ndev_name } = attributes;
  const type = EVENT_TYPE.test(`${event_type}`) ? event_type : undefined;
  return { dev_index, dev_name, port_index, ndev_index, ndev_name, event_type: type };
}

export class Redactor {
  readonly #standIns = new StandIns();
  readonly #sysfs = new SysfsRedactor(this.#standIns);
  /** A repeated exchange must stay the same object, which the writer knows it by. */
  readonly #exchanges = new WeakMap<Exchange, Exchange | undefined>();

  /** Returns undefined if nothing of the item may be kept. */
  redact(item: Item): Item | undefined {
    const standIns = this.#standIns;
    switch (item.type) {
      case "host":
        return { ...item, host: redactHost(item.host, standIns) };
      case "exchange": {
        if (!this.#exchanges.has(item.exchange)) {
          this.#exchanges.set(item.exchange, this.#redactExchange(item.exchange));
        }
        const exchange = this.#exchanges.get(item.exchange);
        return exchange && { ...item, exchange };
      }
      case "event": {
        const attributes = redactAttributes(checkedMembers(item.event.attributes), standIns);
        return { ...item, event: { ...item.event, attributes } };
      }
      case "sysfs": {
        if (!SYSFS_PARTS.includes(item.part)) return standIns.drop("sysfs readings of unknown kinds");
        const reading = { ...item.reading, value: this.#sysfs.redact(item.reading.value) };
        return { ...item, device: standIns.device(item.device), reading };
      }
      case "network":
        return { ...item, ...redactNetwork(item.question, item.outcome, standIns) };
      case "facts":
        return { ...item, facts: redactFacts(item.facts, standIns) };
    }
  }

  report(): RedactionReport {
    return { replaced: this.#standIns.replaced(), dropped: this.#standIns.dropped() };
  }

  #redactExchange({ request, replies, refusal, isComplete }: Exchange): Exchange | undefined {
    const standIns = this.#standIns;
    const question = questionOf(request);
    if (question.topic === "other") return standIns.drop("netlink requests of unknown kinds");
    if (question.topic === "resources" && question.raw) return standIns.drop("dumps of raw contexts");
    if (refusal?.message !== undefined) standIns.drop("texts of the kernel's errors");
    const attributes = refusal?.noAnswer ? unansweredMembers(request.attributes) : request.attributes;
    return {
      seq: 0,
      request: { ...request, attributes: redactAttributes(attributes, standIns) },
      replies: replies.map((reply) => redactAttributes(reply, standIns)),
      refusal: refusal && { errno: refusal.errno, noAnswer: refusal.noAnswer },
      isComplete,
    };
  }
}

/** A request that was given up also comes from a note. */
function unansweredMembers({ dev_index, port_index, driver_details, stat_res }: NldevAttributes): NldevAttributes {
  const counted = stat_res === "RES_QP" || stat_res === "RES_MR" ? stat_res : undefined;
  return { dev_index, port_index, driver_details, stat_res: counted };
}
