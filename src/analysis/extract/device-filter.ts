// Keeps of an extract only what is about the chosen devices, and the processes that use them.
import { RdmamonError } from "../../base/errors.ts";
import { didYouMean } from "../../base/text/suggest.ts";
import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import { netdevsIn } from "../../sources/port-netdevs.ts";
import { questionOf } from "../../sources/questions.ts";
import type { ProcessNote } from "../../sources/recording/notes.ts";
import type { Exchange } from "../../sources/replay/pairing.ts";
import type { Playhead } from "../../sources/replay/playhead.ts";
import { rowsIn } from "../../sources/resources.ts";
import type { DeviceNames, Stamp } from "../../sources/source.ts";
import { deviceFilter } from "../counters/select.ts";
import type { Facts, Item, ItemSink } from "../../sources/replay/items.ts";

/** The devices that ever have a name or an index that one of `patterns` matches. Each pattern must match one. */
export function chooseDevices(devices: readonly DeviceNames[], patterns: readonly string[]): DeviceNames[] {
  return patterns.flatMap((pattern) => {
    const matches = deviceFilter([pattern]);
    const chosen = devices.filter(({ index, names }) => names.some((name) => matches(name, index)));
    if (chosen.length > 0) return chosen;
    const known = [...new Set(devices.flatMap(({ names }) => names))];
    const found = known.length > 0 ? `It has ${known.join(", ")}.` : "It has none.";
    throw new RdmamonError(
      "not_found",
      `The capture has no device "${pattern}".${didYouMean(pattern, known)} ${found}`,
    );
  });
}

export class ItemDeviceFilter {
  readonly #head: Playhead;
  readonly #chosen: readonly DeviceNames[];
  readonly #next: ItemSink;
  /** The threads that hold resources on the chosen devices, and their processes. */
  readonly #owners = new Set<number>();
  /** The netdevs that the chosen devices have named. */
  readonly #netdevs = new Set<string>();
  /** A repeated exchange must stay the same object, which later steps know it by. */
  readonly #filtered = new WeakMap<Exchange, Exchange>();

  constructor(head: Playhead, chosen: readonly DeviceNames[], next: ItemSink) {
    this.#head = head;
    this.#chosen = chosen;
    this.#next = next;
  }

  add(item: Item): void {
    switch (item.type) {
      case "host":
        this.#owners.clear();
        return this.#next(item);
      case "exchange":
        return this.#addExchange(item.exchange, item.stamp);
      case "event":
        return this.#isAboutChosen(item.event.attributes) ? this.#next(item) : undefined;
      case "sysfs":
        if (!this.#isChosenFolder(item.device)) return;
        for (const netdev of netdevsIn(item.reading.value)) this.#netdevs.add(netdev);
        return this.#next(item);
      case "network": {
        const { netdev } = item.question;
        return netdev === undefined || this.#netdevs.has(netdev) ? this.#next(item) : undefined;
      }
      case "facts": {
        const facts = this.#filterFacts(item.facts);
        if (Object.values(facts).some((value) => value !== undefined)) this.#next({ ...item, facts });
      }
    }
  }

  /** What is about no device at all is kept. */
  #isAboutChosen({ dev_index, dev_name }: NldevAttributes): boolean {
    if (dev_index === undefined) return true;
    const name = this.#head.kernel.devices.get(dev_index)?.name ?? dev_name;
    // A reboot can give an index to another device.
    return this.#chosen.some(({ index, names }) => index === dev_index && (name === undefined || names.includes(name)));
  }

  #isChosenFolder(name: string): boolean {
    const dev_index = this.#head.kernel.named(name)?.index;
    if (dev_index !== undefined) return this.#isAboutChosen({ dev_index });
    return this.#chosen.some(({ names }) => names.includes(name));
  }

  #addExchange(whole: Exchange, stamp: Stamp): void {
    if (!this.#isAboutChosen(whole.request.attributes)) return;
    const exchange = this.#filtered.get(whole) ??
      { ...whole, replies: whole.replies.filter((reply) => this.#isAboutChosen(reply)) };
    this.#filtered.set(whole, exchange);
    this.#next({ type: "exchange", stamp, exchange });
    for (const { ndev_name } of exchange.replies) if (ndev_name !== undefined) this.#netdevs.add(ndev_name);

    const question = questionOf(exchange.request);
    if (question.topic !== "resources") return;
    for (const { res_pid } of rowsIn(question.kind, exchange.replies, exchange.request.isDump ?? false)) {
      const processes = this.#addOwner(res_pid);
      if (processes) this.#next({ type: "facts", stamp, facts: { processes } });
    }
  }

  /** Returns what is already known of a new owner: it may have been noted for its resources on another device. */
  #addOwner(pid: number | undefined): Record<string, ProcessNote> | undefined {
    if (pid === undefined || this.#owners.has(pid)) return undefined;
    this.#owners.add(pid);
    const process = this.#head.host.processes.get(pid);
    return process && { [pid]: process, ...this.#addOwner(process.tgid) };
  }

  #filterProcesses(processes: NonNullable<Facts["processes"]>): Facts["processes"] {
    const kept: Facts["processes"] = {};
    for (const [pid, process] of Object.entries(processes)) {
      if (this.#owners.has(Number(pid))) Object.assign(kept, { [pid]: process }, this.#addOwner(process?.tgid));
    }
    return Object.keys(kept).length > 0 ? kept : undefined;
  }

  #filterFacts(facts: Facts): Facts {
    return {
      ...facts,
      sysfs_devices: facts.sysfs_devices?.filter((name) => this.#isChosenFolder(name)),
      left_out: facts.left_out?.filter(({ name }) => this.#isChosenFolder(name)),
      processes: facts.processes && this.#filterProcesses(facts.processes),
    };
  }
}
