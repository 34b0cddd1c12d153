// The PerfMgt replies that a capture holds.
import { RdmamonError } from "../../base/errors.ts";
import {
  announcedCounters,
  COUNTER_ATTRIBUTES,
  counterNames,
  type PerfCapabilities,
} from "../../protocol/mad/perf-counters.ts";
import { attributeNumber, MAD_ENUMS } from "../../protocol/schema/mad.ts";
import type { PerfSample, Reading, Source } from "../../sources/source.ts";
import type { NodePort } from "./find-node.ts";
import { readSysfs } from "./local-counters.ts";
import { addCounters, type PerfReading } from "./reading.ts";
import { nameOfRemote, type Target } from "./target.ts";

const MAX_LISTED = 5;

/** By the agent's address, where the capture has its ClassPortInfo. */
function capabilitiesIn(samples: readonly Reading<PerfSample>[]): Map<string, PerfCapabilities> {
  const capabilities = new Map<string, PerfCapabilities>();
  for (const { value: { address, attribute, fields } } of samples) {
    if (attribute !== MAD_ENUMS.CommonAttribute.ClassPortInfo) continue;
    capabilities.set(address, { mask: Number(fields.CapabilityMask), mask2: Number(fields.CapabilityMask2) });
  }
  return capabilities;
}

/** The latest replies of each port that answered. */
async function readReplies(source: Source, basic: boolean): Promise<PerfReading[]> {
  const samples = await source.perfSamples();
  const agents = capabilitiesIn(samples);
  const readings = new Map<string, PerfReading>();
  for (const name of COUNTER_ATTRIBUTES.filter((name) => !basic || name !== "PortCountersExtended")) {
    for (const { value: { address, port, attribute, fields }, time, clock } of samples) {
      if (attribute !== attributeNumber("PerfMgt", name)) continue;
      const key = `${address} ${port}`;
      const reading = readings.get(key) ?? { origin: "capture", address, port, time, counters: new Map() };
      readings.set(key, reading);
      reading.time = Math.max(reading.time, time);
      const capabilities = agents.get(address);
      addCounters(
        reading,
        name,
        capabilities ? announcedCounters(name, capabilities) : counterNames(name),
        fields,
        clock,
      );
    }
  }
  return [...readings.values()];
}

function select(readings: PerfReading[], { remote, ports }: Target, nodePorts?: readonly NodePort[]): PerfReading[] {
  if (nodePorts) {
    return nodePorts.flatMap(({ node, lid, port }) => {
      const reading = readings.find((each) => each.address === nameOfRemote({ lid }) && each.port === port);
      return reading ? [{ ...reading, node }] : [];
    });
  }
  if (!remote) return readings;
  return readings.filter(({ address, port }) => address === nameOfRemote(remote) && (ports?.includes(port) ?? true));
}

/** What a capture holds of the target, whose node is at `nodePorts`; of every port, if none was named. */
export async function readCaptured(
  source: Source,
  target: Target,
  basic: boolean,
  nodePorts?: readonly NodePort[],
): Promise<PerfReading[]> {
  const isLocal = !target.remote && !nodePorts && target.local.device !== undefined;
  if (isLocal) return [await readSysfs(source, target.local)];
  const readings = await readReplies(source, basic);
  const wanted = select(readings, target, nodePorts);
  if (wanted.length > 0) return wanted;
  const others = readings.slice(0, MAX_LISTED).map(({ address, port }) => `${address} port ${port}`).join(", ");
  const ending = readings.length > MAX_LISTED ? "…" : ".";
  throw new RdmamonError(
    "not_recorded",
    others
      ? `The capture has no PerfMgt counters of that port. It has those of ${others}${ending}`
      : "The capture has no PerfMgt counters up to that time. For recorded sysfs values, name a DEV/PORT.",
  );
}
