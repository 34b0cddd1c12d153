// What a port's driver, or the container that this runs in, gives no way to see. It yields no finding.
import { portName } from "../../../base/text/port-name.ts";
import type { TrackedPort } from "../../counters/tracker.ts";
import type { DeviceSample } from "../../counters/types.ts";
import { isInactive } from "../../sampling/changes.ts";
import { Coverage, isReadable } from "../facts/coverage.ts";
import { WatchWindow } from "../facts/window.ts";
import { firstFew } from "../phrases.ts";
import { defineRule } from "../rule.ts";

interface BlindSpot {
  what: string;
  why: string;
  /** `family` is the driver whose counters the port has. */
  appliesTo(port: TrackedPort, device: Pick<DeviceSample, "family" | "files">): boolean;
}

const BLIND_SPOTS: readonly BlindSpot[] = [
  {
    what: "link errors",
    why: "there is no counter of symbol or CRC errors, as in a pod or on a driver without a PMA",
    // A driver's own counter of bad ICRCs sees only a part of them.
    appliesTo: ({ counters }) =>
      !counters.some((counter) =>
        counter.category === "link_error" && counter.group !== "driver" && isReadable(counter)
      ),
  },
  {
    what: "flaps between two samples",
    why: "neither the driver nor a netdev counts them here",
    // bnxt_re has the file link_downed, and never fills it.
    appliesTo: ({ counters }, { family }) =>
      !counters.some((counter) =>
        counter.category === "flap" && isReadable(counter) && !(family === "bnxt_re" && counter.name === "link_downed")
      ),
  },
  {
    what: "flaps of a bond's single members",
    why: "the port's counters follow the whole bond, or only one member",
    appliesTo: ({ port }, { files }) => `ports/${port}/bond` in files,
  },
  {
    what: "failed connects",
    why: "the connection manager's counters are not in sysfs, as in a pod or on iWARP",
    // EFA has no connection manager.
    appliesTo: ({ counters }, { family }) => family !== "efa" && !counters.some(({ group }) => group === "cm"),
  },
  { what: "the link's state", why: "EFA always reports ACTIVE", appliesTo: (_, { family }) => family === "efa" },
  { what: "the link's state", why: "it could not be read", appliesTo: ({ state }) => state === undefined },
];

export const blindSpots = defineRule({
  kinds: { unmeasured: {} },
  facts: { window: WatchWindow, coverage: Coverage },
  judge({ window, coverage }) {
    const devices = new Map(window.devices.map((device) => [device.name, device]));
    // A port that was not measured at all has a finding of its own.
    const ports = window.ports.filter((port) => {
      const { isMeasured, worseSamples } = coverage.ports.get(port.id)!;
      return !isInactive(port) && !port.isRepresentor && isMeasured && worseSamples === 0;
    });
    const notChecked = BLIND_SPOTS.flatMap(({ what, why, appliesTo }) => {
      const names = ports.filter((port) => appliesTo(port, devices.get(port.device) ?? { files: {} })).map(portName);
      return names.length > 0 ? [`${what} on ${firstFew(names)}: ${why}`] : [];
    });
    return { findings: [], notChecked };
  },
});
