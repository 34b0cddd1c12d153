// Asks a PerfMgt agent what it can do, then for its widest counters.
import { RdmamonError } from "../../base/errors.ts";
import type { MadFields } from "../../protocol/generated/mad.ts";
import type { MadInit } from "../../protocol/mad/encode.ts";
import type { MadMessage } from "../../protocol/messages.ts";
import { MAD_LAYOUTS, PERF_CAPABILITIES, PERF_CAPABILITIES_2 } from "../../protocol/schema/mad.ts";
import type { Stamp } from "../../sources/source.ts";
import type { MadClient, Peer } from "./client.ts";
import { addCounters, counterNames, type PerfReading } from "./reading.ts";

export interface QueryOptions {
  /** PortSelect. 255 is the sum of all ports. */
  port: number;
  /** Only PortCounters, even if there are wider ones. */
  basic?: boolean;
  /** Also PortRcvErrorDetails and PortXmitDiscardDetails. */
  details?: boolean;
  now(): Stamp;
  /** Hears of an optional attribute that the agent refused, once. */
  onRefusal(text: string): void;
}

const ALL_PORTS = 255;

function refusal(peer: Peer, port: number, what: string, { status, status_name }: MadMessage): RdmamonError {
  const hint = status_name === "INVALID_VALUE"
    ? ` Does it have a port ${port}?`
    : status_name === "REDIRECT"
    ? " rdmamon does not follow redirections."
    : "";
  const code = `0x${status.toString(16).padStart(4, "0")}${status_name ? ` (${status_name})` : ""}`;
  return new RdmamonError("unavailable", `${peer.name} refused ${what} with status ${code}.${hint}`);
}

/** The extended counters that the capabilities announce. The others are reserved, and can hold junk. */
function announced({ mask, mask2 }: { mask: number; mask2: number }): string[] {
  const { fields } = MAD_LAYOUTS.PortCountersExtended;
  return counterNames("PortCountersExtended").filter((name) => {
    if (fields[name].when === "additional") return mask2 & PERF_CAPABILITIES_2.AdditionalCounters;
    return mask & PERF_CAPABILITIES.ExtendedWidth ||
      (mask & PERF_CAPABILITIES.ExtendedWidthNoIetf && !/cast/.test(name));
  });
}

export class PerfQuery {
  readonly #client: MadClient;
  readonly #peer: Peer;
  readonly #options: QueryOptions;
  #capabilities: PerfReading["capabilities"];
  /** The counters to take from each attribute. */
  readonly #plan = new Map<string, string[]>();

  constructor(client: MadClient, peer: Peer, options: QueryOptions) {
    this.#client = client;
    this.#peer = peer;
    this.#options = options;
  }

  #ask(method: "Get" | "Set", attribute: string, rest: Partial<MadInit> = {}): Promise<MadMessage> {
    const fields = { PortSelect: this.#options.port };
    return this.#client.ask(this.#peer, { class: "PerfMgt", method, attribute, fields, ...rest });
  }

  async #makePlan(): Promise<void> {
    const { port, basic, details } = this.#options;
    // Like perfquery's, this request has the port where the others have PortSelect.
    const info = await this.#ask("Get", "ClassPortInfo", { fields: { ClassVersion: port } });
    // The kernel says so for a port on which nothing listens.
    if (info.status_name === "UNSUPPORTED_ATTRIBUTE") {
      throw new RdmamonError(
        "unavailable",
        `${this.#peer.name} has no PerfMgt agent. \`rdmamon perf serve\` there adds one.`,
      );
    }
    if (info.status !== 0) throw refusal(this.#peer, port, "ClassPortInfo", info);
    const capabilities = { mask: info.fields.CapabilityMask ?? 0, mask2: info.fields.CapabilityMask2 ?? 0 };
    if (port === ALL_PORTS && !(capabilities.mask & PERF_CAPABILITIES.AllPortSelect)) {
      throw new RdmamonError("invalid", `${this.#peer.name} cannot sum its ports. Ask for one port at a time.`);
    }
    this.#capabilities = capabilities;
    this.#plan.set("PortCounters", counterNames("PortCounters"));
    if (!basic && announced(capabilities).length > 0) this.#plan.set("PortCountersExtended", announced(capabilities));
    for (const attribute of details ? ["PortRcvErrorDetails", "PortXmitDiscardDetails"] : []) {
      this.#plan.set(attribute, counterNames(attribute));
    }
  }

  async read(): Promise<PerfReading> {
    if (!this.#capabilities) await this.#makePlan();
    const { port, now, onRefusal } = this.#options;
    const reading: PerfReading = {
      origin: "agent",
      address: this.#peer.name,
      port,
      time: now().time,
      capabilities: this.#capabilities,
      counters: new Map(),
    };
    for (const [attribute, names] of this.#plan) {
      const reply = await this.#ask("Get", attribute);
      if (reply.status === 0) {
        addCounters(reading, attribute, names, reply.fields, now().clock);
        continue;
      }
      const error = refusal(this.#peer, port, attribute, reply);
      if (attribute === "PortCounters" || reply.status_name === "BUSY") throw error;
      this.#plan.delete(attribute);
      onRefusal(error.message);
    }
    return reading;
  }

  /** Clears these counters in every attribute that `read` took them from. */
  async reset(wanted: readonly string[]): Promise<void> {
    for (const [attribute, names] of this.#plan) {
      const resets = names.filter((name) => wanted.includes(name)) as (keyof MadFields)[];
      const reply = resets.length > 0 ? await this.#ask("Set", attribute, { resets }) : undefined;
      if (reply?.status) throw refusal(this.#peer, this.#options.port, `to reset ${attribute}`, reply);
    }
  }
}
