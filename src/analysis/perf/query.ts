// Asks a PerfMgt agent what it can do, then for its widest counters.
import { RdmamonError } from "../../base/errors.ts";
import type { MadFields } from "../../protocol/generated/mad.ts";
import type { MadInit } from "../../protocol/mad/encode.ts";
import type { MadMessage } from "../../protocol/messages.ts";
import { announcedCounters } from "../../protocol/mad/perf-counters.ts";
import { PERF_CAPABILITIES } from "../../protocol/schema/mad.ts";
import type { Stamp } from "../../sources/source.ts";
import type { MadClient, Peer } from "../../sources/mad-client.ts";
import { addCounters, type PerfReading } from "./reading.ts";

export interface QueryOptions {
  /** PortSelect. 255 is the sum of all ports. */
  port: number;
  /** The node's name, for the readings. */
  node?: string;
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
  let hint = "";
  if (status_name === "INVALID_VALUE") hint = ` Does it have a port ${port}?`;
  if (status_name === "REDIRECT") hint = " rdmamon does not follow redirections.";
  const code = `0x${status.toString(16).padStart(4, "0")}${status_name ? ` (${status_name})` : ""}`;
  return new RdmamonError("unavailable", `${peer.name} refused ${what} with status ${code}.${hint}`);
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
    const attributes = [
      "PortCounters",
      ...basic ? [] : ["PortCountersExtended"],
      ...details ? ["PortRcvErrorDetails", "PortXmitDiscardDetails"] : [],
    ];
    for (const attribute of attributes) {
      const names = announcedCounters(attribute, capabilities);
      if (names.length > 0) this.#plan.set(attribute, names);
    }
  }

  get port(): number {
    return this.#options.port;
  }

  async read(): Promise<PerfReading> {
    if (!this.#capabilities) await this.#makePlan();
    const { port, node, now, onRefusal } = this.#options;
    const reading: PerfReading = {
      origin: "agent",
      address: this.#peer.name,
      node,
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
