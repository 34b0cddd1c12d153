// All that a comparison needs of one host. It is small, so that a thousand of them fit in memory.
import type { Source } from "../../sources/source.ts";
import { isTrouble } from "../counters/meanings.ts";
import { samplePorts } from "../counters/sample.ts";
import { selectDevices } from "../counters/select.ts";
import type { TrackedPort } from "../counters/tracker.ts";
import type { Category, DeviceSample, Sample } from "../counters/types.ts";
import { HealthCheck } from "../health/check.ts";
import { WatchWindow } from "../health/facts/window.ts";
import type { HealthReport } from "../health/report.ts";
import { defineRule } from "../health/rule.ts";
import { RULES } from "../health/rules.ts";
import { readInfo } from "../info/read.ts";
import { sampleSteps } from "../sampling/steps.ts";
import { DEVICE_TRAITS, HOST_TRAITS, PORT_TRAITS, type Trait, type TraitOf } from "./traits.ts";

/** One trait of the host, of a device or of a port. `value` is absent where the capture does not show it. */
export interface TraitReading {
  trait: Trait;
  port?: number;
  value?: string;
  /** It is compared only with readings that agree in this. */
  among?: string;
}

/** How much the counters of one category grew on one port. */
export interface ErrorGrowth {
  port?: number;
  category: Category;
  perSecond: number;
  count: number;
  /** The counter that grew most. */
  counter?: string;
}

export interface DeviceProfile {
  name: string;
  pciAddress?: string;
  traits: TraitReading[];
  growth: ErrorGrowth[];
}

export interface HostProfile {
  host: string;
  traits: TraitReading[];
  devices: DeviceProfile[];
  /** What `check` says of it. */
  health: HealthReport;
}

export interface ProfileOptions {
  devices?: readonly string[];
  excluded?: readonly string[];
}

const INTERVAL_SECONDS = 1;

function readTraits<Subject>(
  traits: readonly TraitOf<Subject>[],
  subject: Subject,
  port?: number,
): TraitReading[] {
  return traits.flatMap((trait) => {
    const value = trait.read(subject);
    return value === null ? [] : [{ trait, port, value, among: trait.among?.(subject) }];
  });
}

/** Every category that was measured has a row, also if nothing grew: that is what others are held against. */
function growthOf({ port, counters }: TrackedPort): ErrorGrowth[] {
  const rows = new Map<Category, ErrorGrowth>();
  for (const { category, supersededBy, name, total, unit } of counters) {
    // Ticks and durations are no counts of events.
    const isCount = unit === "events" || unit === "packets" || unit === "messages";
    if (!isTrouble(category) || supersededBy || !isCount || total.seconds <= 0) continue;
    const count = Number(total.amount);
    if (count <= (rows.get(category)?.count ?? -1)) continue;
    const counter = count > 0 ? name : undefined;
    rows.set(category, { port: port ?? undefined, category, count, perSecond: count / total.seconds, counter });
  }
  return [...rows.values()];
}

async function profileDevice(
  source: Source,
  sample: DeviceSample,
  ports: readonly TrackedPort[],
): Promise<DeviceProfile> {
  // Representors come and go with virtual functions, and the counters of a whole device are no port.
  const links = sample.ports.filter(({ port, isRepresentor }) => port !== null && !isRepresentor);
  const info = await readInfo(source, { ...sample, ports: links });
  return {
    name: sample.name,
    pciAddress: info.pci_address,
    traits: [
      ...readTraits(DEVICE_TRAITS, info),
      ...info.ports.flatMap((port) => readTraits(PORT_TRAITS, port, port.port)),
    ],
    growth: ports.filter(({ device, isRepresentor }) => device === sample.name && !isRepresentor).flatMap(growthOf),
  };
}

/** Plays `source` to its end. Settings are taken from there, and growth and findings from all of the way. */
export async function readHostProfile(
  source: Source,
  host: string,
  options: ProfileOptions = {},
): Promise<HostProfile> {
  const { wants } = await selectDevices(source, options.devices ?? [], options.excluded);
  let ports: readonly TrackedPort[] = [];
  // It judges nothing, but takes the growth that the check has worked out anyway.
  const takeGrowth = defineRule({
    kinds: { errors_differ: {} },
    facts: { window: WatchWindow },
    judge({ window }) {
      ports = window.portsAndDevices;
      return { findings: [] };
    },
  });
  const check = new HealthCheck(source, {}, [...RULES, takeGrowth]);
  let sample: Sample | undefined;
  for await (const _step of sampleSteps(source, { interval: INTERVAL_SECONDS })) {
    sample = await samplePorts(source, { wants });
    await check.observe(sample);
  }
  const health = await check.report();
  const devices: DeviceProfile[] = [];
  for (const device of sample!.devices) devices.push(await profileDevice(source, device, ports));
  return { host, traits: readTraits(HOST_TRAITS, await source.host()), devices, health };
}
