// Reads all that any command could ask, so that a recorder behind the source saves it.
import { hasCode } from "../../base/errors.ts";
import { RESOURCE_KINDS } from "../resources.ts";
import type { Device, Source } from "../source.ts";

/** A port has up to 1,024 files of GIDs. */
const GID_MILLISECONDS = 60_000;

/** What fails is recorded as failing, and must not stop the rest. */
async function attempt<Value>(reading: Promise<Value>): Promise<Value | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (!hasCode(error, "kernel", "not_found", "timeout", "unavailable", "io")) throw error;
  }
}

async function readPorts(source: Source, device: Device): Promise<void> {
  for (const port of device.ports) {
    await attempt(source.port(device, port));
    await attempt(source.portCounters(device, port));
  }
  await attempt(source.resourceSummary(device));
}

async function readSysfs(source: Source, name: string): Promise<void> {
  await attempt(source.sysfs(name, "info"));
  await attempt(source.sysfs(name, "counters"));
}

/** Adds the owners to `pids`. */
async function readResources(source: Source, device: Device, pids: Set<number>): Promise<void> {
  for (const port of device.ports) {
    await attempt(source.counterStatus(device, port));
    await attempt(source.counterMode(device, port));
  }
  await attempt(source.resourceSummary(device, true));
  for (const kind of RESOURCE_KINDS) {
    const rows = await attempt(source.resources(kind, device, { driverDetails: kind === "qp" }));
    for (const { res_pid } of rows?.value ?? []) if (res_pid !== undefined) pids.add(res_pid);
  }
}

async function readDetails(source: Source, devices: readonly Device[]): Promise<void> {
  const pids = new Set<number>();
  await attempt(source.system());
  await Promise.all(devices.map((device) => readResources(source, device, pids)));
  const threads = await source.processes(pids, true);
  await source.processes([...threads.values()].flatMap(({ tgid }) => tgid ?? []), true);
}

export class Survey {
  readonly #source: Source;
  readonly #detailMilliseconds: number;
  #detailsDue = -Infinity;
  #gidsDue = -Infinity;
  #lastDevices = "";

  /** Resources and their owners are read every `detailSeconds`, and when the devices change. */
  constructor(source: Source, detailSeconds: number) {
    this.#source = source;
    this.#detailMilliseconds = detailSeconds * 1000;
  }

  /** Makes the next sample a full one. */
  restart(): void {
    this.#detailsDue = this.#gidsDue = -Infinity;
  }

  /** `seconds` is the time between samples. */
  async sample(seconds: number): Promise<void> {
    const source = this.#source, { clock } = source.now();
    await source.takeEvents();
    const devices = await attempt(source.devices()) ?? [], names = await attempt(source.sysfsDevices()) ?? [];
    await Promise.all([
      ...devices.map((device) => readPorts(source, device)),
      ...names.map((name) => readSysfs(source, name)),
    ]);
    const present = JSON.stringify([devices.map(({ index }) => index), names]);
    if (present !== this.#lastDevices) this.restart();
    this.#lastDevices = present;
    if (clock + seconds * 500 < this.#detailsDue) return;
    this.#detailsDue = clock + this.#detailMilliseconds;
    await readDetails(source, devices);
    if (clock < this.#gidsDue) return;
    this.#gidsDue = clock + GID_MILLISECONDS;
    for (const name of names) await attempt(source.sysfs(name, "gids"));
  }
}
