// Reads all that any command could ask, so that the recording behind the source saves it.
import { RESOURCE_KINDS } from "../resources.ts";
import type { Device, Source } from "../source.ts";
import { attempt } from "./attempt.ts";
import { NetworkSurvey } from "./network-survey.ts";
import type { Note } from "./notes.ts";

/** A port has up to 1,024 files of GIDs. */
const GID_INTERVAL_MS = 30_000;

export interface SurveyOptions {
  /** The seconds between dumps of the resources, at the least. */
  resourceInterval: number;
  /** The largest share of the time that dumps may take, from 0 to 1. Slow ones are spaced out to keep to it. */
  resourceBudget?: number;
  /** Which devices to read. Nothing is read of the others. */
  wants?(name: string, index: number | undefined): boolean;
  /** Saves a note, for what no reading shows. */
  note?(note: Note): void;
}

/** A device as netlink and sysfs show it. One of them may be missing. */
interface SurveyedDevice {
  name: string;
  netlink?: Device;
  inSysfs: boolean;
}

async function listDevices(source: Source): Promise<SurveyedDevice[]> {
  const devices = await attempt(source.devices()) ?? [];
  const names = new Set(await attempt(source.sysfsDevices()));
  const listed = devices.map((netlink) => ({ name: netlink.name, netlink, inSysfs: names.delete(netlink.name) }));
  return [...listed, ...[...names].map((name) => ({ name, inSysfs: true }))];
}

/** Changes when a device is renamed or added again. */
function identityOf({ name, netlink, inSysfs }: SurveyedDevice): string {
  return `${netlink?.index} ${inSysfs} ${name}`;
}

/** Returns the ports whose counters netlink gave. */
async function readPorts(source: Source, device: Device): Promise<number[]> {
  const answered: number[] = [];
  for (const port of device.ports) {
    await attempt(source.port(device, port));
    const counters = await attempt(source.portCounters(device, port));
    if (counters?.value.length) answered.push(port);
  }
  await attempt(source.resourceSummary(device));
  await attempt(source.resourceSummary(device, true));
  return answered;
}

async function readCounters(
  source: Source,
  network: NetworkSurvey,
  { name, netlink, inSysfs }: SurveyedDevice,
): Promise<void> {
  // Asked side by side, so that a device that hangs in netlink has its state read without delay.
  const [skipHwCountersOf, info] = await Promise.all([
    netlink ? readPorts(source, netlink) : [],
    inSysfs ? attempt(source.sysfs(name, "info")) : undefined,
  ]);
  if (inSysfs) await attempt(source.sysfs(name, "counters", { skipHwCountersOf }));
  if (info) await network.readCounters(name, info.value);
}

/** Adds the owners to `pids`. */
async function readResources(source: Source, network: NetworkSurvey, device: Device, pids: Set<number>): Promise<void> {
  for (const port of device.ports) {
    await attempt(source.counterStatus(device, port));
    await attempt(source.counterMode(device, port));
  }
  for (const kind of RESOURCE_KINDS) {
    const rows = await attempt(source.resources(kind, device, { driverDetails: kind === "qp" }));
    for (const { res_pid } of rows?.value ?? []) if (res_pid !== undefined) pids.add(res_pid);
    if (kind === "cm_id") network.setConnections(device.name, rows?.value ?? []);
  }
}

/** Returns the owners whose environment chooses a GID index. */
async function readDetails(
  source: Source,
  network: NetworkSurvey,
  devices: readonly SurveyedDevice[],
): Promise<number[]> {
  const pids = new Set<number>();
  await attempt(source.system());
  await Promise.all(devices.map(({ netlink }) => netlink && readResources(source, network, netlink, pids)));
  const threads = await source.processes(pids, true);
  const leaders = await source.processes([...threads].map(([pid, { tgid }]) => tgid ?? pid), true, true);
  return [...leaders].filter(([, { job }]) => Object.keys(job?.environment ?? {}).length > 0).map(([pid]) => pid);
}

/** The parts of sysfs that have many files and rarely change. */
async function readTables(source: Source, network: NetworkSurvey, devices: readonly SurveyedDevice[]): Promise<void> {
  for (const { name } of devices.filter(({ inSysfs }) => inSysfs)) {
    network.setGids(name, (await attempt(source.sysfs(name, "gids")))?.value ?? {});
    await attempt(source.sysfs(name, "verbs"));
    await attempt(source.sysfs(name, "hardware"));
  }
}

export class Survey {
  readonly #source: Source;
  readonly #network: NetworkSurvey;
  readonly #options: SurveyOptions;
  #detailsDue = -Infinity;
  #gidsDue = -Infinity;
  #known = new Set<string>();
  #gidUsers = new Set<number>();
  /** The devices whose GIDs the last sample did not read. */
  #withOldTables: readonly SurveyedDevice[] = [];
  #lastLeftOut = "[]";

  constructor(source: Source, options: SurveyOptions) {
    this.#source = source;
    this.#network = new NetworkSurvey(source.network);
    this.#options = options;
  }

  /** Makes the next sample a full one. */
  restart(): void {
    this.#detailsDue = this.#gidsDue = -Infinity;
    this.#lastLeftOut = "[]";
  }

  /** `seconds` is the time between samples. A device that is new or renamed is read in full. */
  async sample(seconds: number): Promise<void> {
    const source = this.#source;
    const { clock } = source.now();
    await source.takeEvents();
    const devices = this.#choose(await listDevices(source));
    await Promise.all(devices.map((device) => readCounters(source, this.#network, device)));
    const newDevices = devices.filter((device) => !this.#known.has(identityOf(device)));
    this.#known = new Set(devices.map(identityOf));

    // The sample that is nearest to the due time does the work.
    const areDetailsDue = clock + seconds * 1000 / 2 >= this.#detailsDue;
    if (areDetailsDue) await this.#readAllDetails(devices, clock);
    else if (newDevices.length > 0) await readDetails(source, this.#network, newDevices);

    const areGidsDue = areDetailsDue && clock >= this.#gidsDue;
    if (areGidsDue) this.#gidsDue = clock + GID_INTERVAL_MS;
    await readTables(source, this.#network, areGidsDue ? devices : newDevices);
    await this.#network.readWhatIsDue(devices.map(({ name }) => name));
    this.#withOldTables = areGidsDue ? [] : devices;
  }

  /** Reads the GIDs and netdevs once more, so that even a short recording shows one that has moved. */
  async finish(): Promise<void> {
    await readTables(this.#source, this.#network, this.#withOldTables);
    await this.#network.readWhatIsDue();
  }

  #choose(devices: readonly SurveyedDevice[]): SurveyedDevice[] {
    const { wants = () => true, note } = this.#options;
    const chosen = new Set(devices.filter(({ name, netlink }) => wants(name, netlink?.index)));
    const leftOut = devices.filter((device) => !chosen.has(device))
      .map(({ name, netlink }) => ({ name, index: netlink?.index }));
    if (JSON.stringify(leftOut) !== this.#lastLeftOut) note?.({ left_out: leftOut });
    this.#lastLeftOut = JSON.stringify(leftOut);
    return [...chosen];
  }

  async #readAllDetails(devices: readonly SurveyedDevice[], sampleStart: number): Promise<void> {
    const { resourceInterval, resourceBudget = 1 } = this.#options;
    const began = this.#source.now().clock;
    const gidUsers = await readDetails(this.#source, this.#network, devices);
    // A new job's GID index can only be judged against a table that is no older than the job.
    if (gidUsers.some((pid) => !this.#gidUsers.has(pid))) this.#gidsDue = -Infinity;
    this.#gidUsers = new Set(gidUsers);
    const took = this.#source.now().clock - began;
    this.#detailsDue = sampleStart + Math.max(resourceInterval * 1000, took / resourceBudget);
  }
}
