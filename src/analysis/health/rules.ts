import { WIRE_FINDING_KINDS } from "../flows/finding-kinds.ts";
import type { KindSpec, Rule } from "./rule.ts";
import { acs } from "./rules/acs.ts";
import { arpFlux } from "./rules/arp-flux.ts";
import { baselineGaps } from "./rules/baseline-gaps.ts";
import { blindSpots } from "./rules/blind-spots.ts";
import { cgroupLimit } from "./rules/cgroup-limit.ts";
import { connectHangs } from "./rules/connect-hangs.ts";
import { counterGrowth } from "./rules/counter-growth.ts";
import { counterReset } from "./rules/counter-reset.ts";
import { deviceChange } from "./rules/device-change.ts";
import { deviceLimit } from "./rules/device-limit.ts";
import { expectedPorts } from "./rules/expected-ports.ts";
import { firmwareMismatch } from "./rules/firmware-mismatch.ts";
import { gidChange } from "./rules/gid-change.ts";
import { gidIndex } from "./rules/gid-index.ts";
import { jobGidIndex } from "./rules/job-gid-index.ts";
import { leak } from "./rules/leak.ts";
import { limitedPkey } from "./rules/limited-pkey.ts";
import { lockedMemory } from "./rules/locked-memory.ts";
import { lossyPriority } from "./rules/lossy-priority.ts";
import { lostPeers } from "./rules/lost-peers.ts";
import { missingGid } from "./rules/missing-gid.ts";
import { mixedLinkLayers } from "./rules/mixed-link-layers.ts";
import { mtuMismatch } from "./rules/mtu-mismatch.ts";
import { noUverbs } from "./rules/no-uverbs.ts";
import { nodeGuid } from "./rules/node-guid.ts";
import { pastErrors } from "./rules/past-errors.ts";
import { pauseStorm } from "./rules/pause-storm.ts";
import { pauseTime } from "./rules/pause-time.ts";
import { pcieErrors } from "./rules/pcie-errors.ts";
import { pcieLink } from "./rules/pcie-link.ts";
import { pfcMismatch } from "./rules/pfc-mismatch.ts";
import { portDown } from "./rules/port-down.ts";
import { portRoutes } from "./rules/port-routes.ts";
import { portSlow } from "./rules/port-slow.ts";
import { qpError } from "./rules/qp-error.ts";
import { rateMismatch } from "./rules/rate-mismatch.ts";
import { saturated } from "./rules/saturated.ts";
import { unmeasured } from "./rules/unmeasured.ts";
import type { Threshold } from "./thresholds.ts";

/** Findings of one severity come in this order. */
export const RULES: readonly Rule[] = [
  // Counters and links.
  counterGrowth,
  counterReset,
  expectedPorts,
  portDown,
  portSlow,
  deviceChange,

  // Configuration.
  pcieLink,
  pcieErrors,
  rateMismatch,
  mtuMismatch,
  missingGid,
  gidChange,
  nodeGuid,
  gidIndex,
  limitedPkey,
  firmwareMismatch,
  mixedLinkLayers,
  acs,

  // The Ethernet side.
  arpFlux,
  portRoutes,
  lostPeers,
  pauseStorm,
  pauseTime,
  pfcMismatch,
  lossyPriority,

  // Jobs and their resources.
  noUverbs,
  lockedMemory,
  jobGidIndex,
  connectHangs,
  deviceLimit,
  qpError,
  cgroupLimit,
  leak,

  // The past.
  pastErrors,
  baselineGaps,

  // What cannot be seen.
  unmeasured,
  saturated,
  blindSpots,
];

export const FINDING_KINDS: ReadonlyMap<string, KindSpec> = new Map([
  ...RULES.flatMap(({ kinds }) => Object.entries(kinds)),
  ...WIRE_FINDING_KINDS.map((kind): [string, KindSpec] => [kind, {}]),
]);

function isShare({ name }: Threshold): boolean {
  return FINDING_KINDS.get(name)?.limit === "share";
}

/** In the order of `--print-thresholds`: rates and counts, then shares. */
export const DEFAULT_THRESHOLDS: readonly Threshold[] = RULES.flatMap(({ thresholds }) => thresholds ?? [])
  .sort((a, b) => Number(isShare(a)) - Number(isShare(b)));
