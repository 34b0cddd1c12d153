// A connect gets no answer. The kernel counts its retries only when it ends, so until then its cm_id is the only sign.
import { plural } from "../../../base/text/plural.ts";
import type { NldevAttributes } from "../../../protocol/generated/nldev.ts";
import { ownerFinder } from "../../processes/owners.ts";
import type { WatchedUsage } from "../../processes/watch.ts";
import { type DeviceResources, ResourceUsage } from "../facts/resource-usage.ts";
import { firstFew, nameOfOwner } from "../phrases.ts";
import { defineRule, type Fact, type FactContext, type Observation } from "../rule.ts";
import { WorstFindings } from "../worst-findings.ts";

/** A sound connect takes milliseconds. */
const HUNG_AFTER_MS = 3000;
const ADVICE = "The peer does not answer, or has not accepted. See that its address answers a ping from this port's, " +
  "that its RDMA port is up, and that nothing on the way drops UDP port 4791. `rdmamon check` on the peer tells more.";

/** CONNECT is also the state of an established connection, whose QP has left INIT. */
function pendingConnects({ rows }: WatchedUsage): NldevAttributes[] {
  const ids = rows.cm_id ?? [];
  if (ids.length === 0) return [];
  const waitingQps = rows.qp?.filter(({ res_type, res_state }) => res_type === "RC" && res_state === "INIT");
  const waiting = new Set(waitingQps?.map(({ res_lqpn }) => res_lqpn));
  return ids.filter(({ res_state, res_lqpn }) =>
    res_state === "ROUTE_QUERY" || (res_state === "CONNECT" && waiting.has(res_lqpn))
  );
}

/** Numbers are used again, but hardly with the same source port. */
function keyOf({ res_cm_idn, res_lqpn, res_src_addr }: NldevAttributes): string {
  return JSON.stringify([res_cm_idn, res_lqpn, res_src_addr]);
}

function peerOf({ res_dst_addr }: NldevAttributes): string {
  return res_dst_addr && "address" in res_dst_addr ? res_dst_addr.address : "an unknown address";
}

interface DeviceConnects {
  /** By `keyOf`, the clock of the first dump that showed it pending. */
  pendingSince: Map<string, number>;
  lastDump: number;
  /** The number of cm_ids, and since when the summaries have shown that number. */
  count?: { value: unknown; since: number };
}

class HangingConnects implements Fact {
  readonly worst = new WorstFindings();
  readonly #resources: ResourceUsage;
  #devices = new Map<number, DeviceConnects>();
  #firstDumps = new Map<number, number>();

  constructor({ fact }: FactContext) {
    this.#resources = fact(ResourceUsage);
  }

  observe({ isFirst }: Pick<Observation, "isFirst">): void {
    const earlier = this.#devices;
    this.#devices = new Map();
    for (const resources of this.#resources.devices) {
      const { device, clock } = resources.usage;
      const state = earlier.get(device.index) ?? { pendingSince: new Map(), lastDump: -Infinity };
      this.#devices.set(device.index, state);
      if (isFirst) this.#firstDumps.set(device.index, clock);
      this.#update(state, resources);
    }
  }

  finish(): void {
    this.observe({ isFirst: false });
    // A window can be too short to tell. A connect that lasts through all of it is still worth a note.
    for (const { usage } of this.#resources.devices) {
      const { pendingSince } = this.#devices.get(usage.device.index)!;
      const first = this.#firstDumps.get(usage.device.index);
      const lasting = pendingConnects(usage).filter((id) => pendingSince.get(keyOf(id)) === first);
      this.#report(usage, lasting, "note", 0, "It was pending in every dump, but they span too little time to tell");
    }
  }

  #update(state: DeviceConnects, { usage, summary, isNewDump }: DeviceResources): void {
    const value = summary?.value.find((row) => row.res_summary_entry_name === "cm_id")?.res_summary_entry_curr;
    if (!summary) state.count = undefined;
    else if (!state.count || state.count.value !== value) state.count = { value, since: summary.clock };
    if (!isNewDump) return;
    const pending = pendingConnects(usage);
    const since = (id: NldevAttributes): number => state.pendingSince.get(keyOf(id)) ?? usage.clock;
    const hung = pending.filter((id) => usage.clock - since(id) >= HUNG_AFTER_MS);
    const longest = usage.clock - hung.reduce((earliest, id) => Math.min(earliest, since(id)), usage.clock);
    this.#report(usage, hung, "warning", longest, `It was still pending after ${(longest / 1000).toFixed(1)} s`);

    // A recording's dumps are far apart, but its counts show how long ago the last cm_id was made.
    const steady = usage.clock - Math.max(state.count?.since ?? usage.clock, state.lastDump);
    if (steady >= HUNG_AFTER_MS) {
      const why = `One dump shows it, and the number of cm_ids had not changed for ${(steady / 1000).toFixed(1)} s`;
      this.#report(usage, pending, "note", steady, why);
    }
    state.pendingSince = new Map(pending.map((id) => [keyOf(id), since(id)]));
    state.lastDump = usage.clock;
  }

  #report(usage: WatchedUsage, ids: NldevAttributes[], severity: "warning" | "note", age: number, why: string): void {
    if (ids.length === 0) return;
    const ownerOf = ownerFinder(usage.rows, usage.processes);
    for (const port of new Set(ids.map(({ port_index }) => port_index))) {
      const own = ids.filter(({ port_index }) => port_index === port);
      const peers = firstFew([...new Set(own.map(peerOf))]);
      const owners = firstFew([...new Set(own.map(ownerOf))].map(nameOfOwner));
      const verb = severity === "warning" ? (own.length === 1 ? "hangs" : "hang") : "may hang";
      const finding = {
        severity,
        kind: "connect_hangs",
        device: usage.device.name,
        port,
        summary: `${plural(own.length, "connect")} to ${peers} ${verb}.`,
        evidence: [`${owners}: cm_id ${firstFew(own.map(({ res_cm_idn }) => res_cm_idn))}`, why],
        advice: ADVICE,
      };
      this.worst.add(`${usage.device.index}/${port}`, finding, age, usage.time);
    }
  }
}

export const connectHangs = defineRule({
  kinds: { connect_hangs: {} },
  facts: { connects: HangingConnects, resources: ResourceUsage },
  judge({ connects, resources }) {
    // Where there is no list of QPs either, other rules say so.
    const lacksIds = resources.devices.some(({ usage: { rows } }) => rows.qp && !rows.cm_id);
    return {
      findings: connects.worst.findings,
      notChecked: lacksIds ? ["connects that hang: there is no list of cm_ids"] : [],
    };
  },
});
