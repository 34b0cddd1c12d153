// Reads a target's ports from their PerfMgt agent, or from sysfs where a local agent does not answer.
import { hasCode } from "../../base/errors.ts";
import { MadClient, type RequestLimits } from "../../sources/mad-client.ts";
import type { MadPort, MadPortOpener } from "../../sources/mad-port.ts";
import type { Source } from "../../sources/source.ts";
import type { NodeNames } from "../fabric/names.ts";
import { sweepFabric } from "../fabric/sweep.ts";
import { gidsIn } from "../info/gids.ts";
import { findNodePorts } from "./find-node.ts";
import { readSysfs, samplePort } from "./local-counters.ts";
import { findPeer } from "./peer.ts";
import { PerfQuery } from "./query.ts";
import type { PerfReading } from "./reading.ts";
import type { LocalPort, Target } from "./target.ts";

export interface ReaderSettings extends RequestLimits {
  basic: boolean;
  details: boolean;
  /** On RoCE: the local GID to send from. */
  gidIndex?: number;
  /** Whether to read sysfs when a local agent does not answer. */
  fallsBackToSysfs: boolean;
  names: NodeNames;
  signal?: AbortSignal;
  openPort: MadPortOpener;
  remark(text: string): void;
}

export class LivePerfReader {
  readonly #source: Source;
  readonly #target: Target;
  readonly #settings: ReaderSettings;
  #local: LocalPort;
  #port: MadPort | undefined;
  #queries: PerfQuery[] | undefined;
  #usesSysfs = false;

  constructor(source: Source, target: Target, settings: ReaderSettings) {
    this.#source = source;
    this.#target = target;
    this.#settings = settings;
    this.#local = target.local;
  }

  /** The first reading settles where the rest come from, so that a rate never spans two sources. */
  async read(): Promise<PerfReading[]> {
    if (this.#usesSysfs) return [await readSysfs(this.#source, this.#local)];
    if (this.#queries) return this.#readAgents();
    try {
      this.#queries = await this.#connect();
      return await this.#readAgents();
    } catch (error) {
      return [await this.#fallBack(error)];
    }
  }

  /** Clears counters of the port of one of the readings that an agent gave. */
  reset({ port }: PerfReading, names: readonly string[]): Promise<void> {
    return this.#queries!.find((query) => query.port === port)!.reset(names);
  }

  close(): void {
    this.#port?.close();
  }

  async #readAgents(): Promise<PerfReading[]> {
    const readings = [];
    for (const query of this.#queries!) readings.push(await query.read());
    return readings;
  }

  async #fallBack(error: unknown): Promise<PerfReading> {
    const { fallsBackToSysfs, signal, remark } = this.#settings;
    const isLocal = !this.#target.remote && this.#target.node === undefined;
    if (!hasCode(error, "timeout", "unavailable", "not_found", "kernel")) throw error;
    if (!isLocal || !fallsBackToSysfs || signal?.aborted) throw error;
    const reading = await readSysfs(this.#source, this.#local).catch((second) => {
      throw hasCode(second, "not_found") ? second : error;
    });
    remark(`${error.message} These are sysfs's values instead.`);
    this.#usesSysfs = true;
    return reading;
  }

  async #openPort(): Promise<MadPort> {
    try {
      // libibumad's own choice would pass over RoCE ports.
      const chosen = await samplePort(this.#source, this.#local, true);
      this.#local = { device: chosen.device, number: chosen.port! };
    } catch (error) {
      // Only libibumad sees a simulated fabric. If it finds no port either, it says so.
      if (!hasCode(error, "not_found", "unavailable", "kernel", "timeout", "io")) throw error;
    }
    this.#port = this.#settings.openPort(this.#local.device, this.#local.number);
    return this.#port;
  }

  async #connect(): Promise<PerfQuery[]> {
    const { remote, node, ports } = this.#target;
    const { basic, details, gidIndex, names, signal, remark } = this.#settings;
    const port = await this.#openPort();
    const client = new MadClient(port, this.#settings, signal);
    const options = { basic, details, now: () => this.#source.now(), onRefusal: remark };
    const queries = [];
    if (node !== undefined) {
      const sweep = await sweepFabric(port, { ...this.#settings, now: options.now, skipsCounters: true });
      for (const found of findNodePorts(sweep, names, node, ports)) {
        const peer = await findPeer(client, port, { lid: found.lid }, []);
        queries.push(new PerfQuery(client, peer, { ...options, port: found.port, node: found.node }));
      }
      return queries;
    }
    const gidFiles = port.isEthernet ? (await this.#source.sysfs(port.device, "gids")).value : {};
    const gids = gidsIn(gidFiles, port.number, "Ethernet").filter(({ index }) => (gidIndex ?? index) === index);
    const peer = await findPeer(client, port, remote, gids);
    const numbers = remote ? ports ?? [1] : [port.number];
    return numbers.map((number) => new PerfQuery(client, peer, { ...options, port: number }));
  }
}
