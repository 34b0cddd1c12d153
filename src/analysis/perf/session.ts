// One run of `perf`: the agent that was asked for, or what stands in for it.
import { attempt } from "../counters/device.ts";
import { hasCode, RdmamonError } from "../../base/errors.ts";
import { gidsIn } from "../info/gids.ts";
import type { Source } from "../../sources/source.ts";
import { MadClient, type Patience } from "./client.ts";
import { findPeer, nameOfRemote, type Remote } from "./peer.ts";
import type { MadPort } from "../../sources/mad-port.ts";
import { PerfQuery } from "./query.ts";
import type { PerfReading } from "./reading.ts";
import { type LocalPort, readReplies, readSysfs, samplePort } from "./stand-ins.ts";

export interface Target {
  local: LocalPort;
  remote?: Remote;
  /** The remote node's port. Default: 1. */
  remotePort?: number;
}

export interface Settings extends Patience {
  basic: boolean;
  details: boolean;
  /** On RoCE: the local GID to send from. */
  gidIndex?: number;
  /** Whether sysfs may stand in for a local agent that does not answer. */
  allowsSysfs: boolean;
}

export interface SessionOptions extends Target, Settings {
  signal?: AbortSignal;
  openPort(device?: string, number?: number): MadPort;
  remark(text: string): void;
}

/** What a capture holds of the target; of every port, if none was named. */
export async function readCaptured(source: Source, target: Target, basic: boolean): Promise<PerfReading[]> {
  const { local, remote, remotePort } = target;
  const readings = await readReplies(source, basic);
  if (!remote && local.device !== undefined) return [await readSysfs(source, local)];
  const wanted = readings.filter(({ address, port }) =>
    !remote || (address === nameOfRemote(remote) && (remotePort ?? port) === port)
  );
  if (wanted.length > 0) return wanted;
  const others = readings.slice(0, 5).map(({ address, port }) => `${address} port ${port}`).join(", ");
  throw new RdmamonError(
    "not_recorded",
    others
      ? `The capture has no PerfMgt counters of that port. It has those of ${others}${readings.length > 5 ? "…" : "."}`
      : "The capture has no PerfMgt counters up to that time. For recorded sysfs values, name a DEV/PORT.",
  );
}

export class PerfSession {
  readonly #source: Source;
  readonly #options: SessionOptions;
  #local: LocalPort;
  #port: MadPort | undefined;
  #query: PerfQuery | undefined;
  #usesSysfs = false;

  constructor(source: Source, options: SessionOptions) {
    this.#source = source;
    this.#options = options;
    this.#local = options.local;
  }

  async #connect(): Promise<PerfQuery> {
    const source = this.#source, { remote, remotePort, gidIndex, signal, openPort, remark } = this.#options;
    // libibumad's own choice passes over RoCE ports, but only it sees a simulated fabric.
    const chosen = await attempt([], () => samplePort(source, this.#local, true));
    if (chosen) this.#local = { device: chosen.device, number: chosen.port! };
    const port = this.#port = openPort(this.#local.device, this.#local.number);
    const gids = port.isEthernet
      ? gidsIn((await source.sysfs(port.device, "gids")).value, port.number, "Ethernet")
      : [];
    const client = new MadClient(port, this.#options, signal);
    const peer = await findPeer(client, port, remote, gids.filter(({ index }) => (gidIndex ?? index) === index));
    const select = remote ? remotePort ?? 1 : port.number;
    return new PerfQuery(client, peer, { ...this.#options, port: select, now: () => source.now(), onRefusal: remark });
  }

  /** The first reading settles where the rest come from, so that a rate never spans two sources. */
  async read(): Promise<PerfReading> {
    if (this.#usesSysfs) return readSysfs(this.#source, this.#local);
    if (this.#query) return this.#query.read();
    const { remote, allowsSysfs, signal, remark } = this.#options;
    try {
      return await (this.#query = await this.#connect()).read();
    } catch (error) {
      const isSilent = hasCode(error, "timeout", "unavailable", "not_found", "kernel");
      if (!isSilent || remote || !allowsSysfs || signal?.aborted) throw error;
      const reading = await readSysfs(this.#source, this.#local).catch((second) => {
        throw hasCode(second, "not_found") ? second : error;
      });
      remark(`${error.message} These are sysfs's values instead.`);
      this.#usesSysfs = true;
      return reading;
    }
  }

  /** After a `read` from an agent. */
  reset(names: readonly string[]): Promise<void> {
    return this.#query!.reset(names);
  }

  close(): void {
    this.#port?.close();
  }
}
