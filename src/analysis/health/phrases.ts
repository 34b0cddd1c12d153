// Wording that several rules share.
import type { TrackedPort } from "../counters/tracker.ts";
import { describeOwner, type Owner } from "../processes/owners.ts";
import { describeWorkload } from "../processes/workload.ts";
import { type Finding, placeOf } from "../verdict/finding.ts";

const MAX_LISTED = 5;

export const SLOW_LINK_ADVICE =
  "A link that trains to fewer lanes or a lower speed most often has a bad or badly seated cable. " +
  "Reseat it, and compare the speed that the switch port is set to. `rdmamon info` shows the width.";

/** `trainer (pid 7) in slurm 4241.0`. */
export function nameOfOwner(owner: Owner): string {
  return [describeOwner(owner), describeWorkload(owner.workload)].filter(Boolean).join(" in ");
}

/** `1, 2, 3, 4, 5, ...`. */
export function firstFew(items: readonly unknown[], most: number = MAX_LISTED): string {
  return items.slice(0, most).join(", ") + (items.length > most ? ", ..." : "");
}

/** `state DOWN, physical state POLLING`. */
export function describeState({ state, physicalState }: TrackedPort): string {
  return `state ${state}${physicalState ? `, physical state ${physicalState}` : ""}`;
}

export function adviceForInactivePort({ state, physicalState, linkLayer, netdev }: TrackedPort): string {
  if (state === "INIT" || state === "ARMED") {
    return "The link is up, but no subnet manager has configured the port. Check that one runs: `sminfo`.";
  }
  if (linkLayer === "Ethernet") {
    return `See whether its interface is up and has a carrier: \`ip link show${netdev ? ` ${netdev}` : ""}\`. Then ` +
      "check the cable and the switch port.";
  }
  return physicalState === "DISABLED"
    ? "The port is switched off. Enable it with `ibportstate`, and look in `dmesg` for a fault of the adapter or cable."
    : "The port finds nothing at the other end. Check the cable, and that the switch port is enabled.";
}

/** The finding for a port that cannot be held to --expect-ports or --expect-rate. */
export function unknownStateOrSpeed(port: TrackedPort, what: "state" | "speed"): Finding {
  return {
    severity: "unknown",
    kind: "unmeasured",
    ...placeOf(port),
    summary: `Its ${what} is not known, so it cannot be held to --expect-${what === "state" ? "ports" : "rate"}.`,
    evidence: [],
    advice: "See what `rdmamon info` shows. A capture has it if `rdmamon record` made it.",
  };
}

/** The members of a finding that say when something happened, if it did in the window. */
export function seenAt(event: { time: number } | undefined): Pick<Finding, "first" | "last"> {
  return event ? { first: event.time, last: event.time } : {};
}
