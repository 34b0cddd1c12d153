// What a capture does not let the analysis see. Unseen is not OK, so each is said.
import { plural } from "../../base/text/plural.ts";
import { formatCount } from "../../base/units.ts";
import type { Totals } from "../../protocol/core/capture-decoder.ts";
import { isReliable } from "./describe.ts";
import type { Diagnosis } from "./diagnosis.ts";
import { MAX_FLOWS, Pairing } from "./tracking/flow-table.ts";

export interface BlindSpot {
  /** What cannot be judged, and why, without a full stop. */
  what: string;
  why: string;
  /** Whether it can hide a failed flow altogether, so that no verdict of OK is possible. */
  hidesFlows?: boolean;
}

/** A response takes microseconds, and most QPs would have retried within this time. */
const MAX_WAIT_NS = 1e9;

function isLeftWaiting(diagnosis: Diagnosis, flow: number): boolean {
  const { flows: { counts, times }, tracker: { reliable, end } } = diagnosis;
  return counts.responses[flow] > 0 && reliable.awaitsResponse(flow) && end - times.last[flow] > MAX_WAIT_NS &&
    diagnosis.problemsOf(flow).length === 0;
}

/** `flows` are those that are reported. */
export function findBlindSpots(diagnosis: Diagnosis, flows: Uint32Array, totals: Totals): BlindSpot[] {
  const { counts, ends } = diagnosis.flows;
  const { overLimit, unpaired, unknownOpcode, dc, cut, cutAcknowledgements } = diagnosis.tracker.leftOut;
  let unanswered = 0;
  let waiting = 0;
  let guessed = 0;
  let uncaptured = 0;
  for (const flow of flows) {
    if (!isReliable(diagnosis.flows, flow)) continue;
    if (counts.responses[flow] === 0 && counts.packets[flow] > 0) unanswered++;
    else uncaptured += counts.uncaptured[flow];
    if (isLeftWaiting(diagnosis, flow)) waiting++;
    if (ends.pairing[flow] === Pairing.Guess) guessed++;
  }
  const spots: (BlindSpot | false)[] = [
    overLimit > 0 && {
      what: `${plural(overLimit, "packet")} of further flows`,
      why: `at most ${formatCount(MAX_FLOWS)} flows are followed, so read the capture in parts, by time`,
      hidesFlows: true,
    },
    unanswered > 0 && {
      what: `the delivery of ${plural(unanswered, "flow")}`,
      why: "the capture holds their requests but no response, as when it has one direction only",
    },
    waiting > 0 && {
      what: `the last request of ${plural(waiting, "flow")}`,
      why: "it was neither answered nor retried, so either the capture dropped the response, or the peer is silent " +
        "and the QP has no timeout",
    },
    unpaired > 0 && { what: plural(unpaired, "response"), why: "the capture lacks their requests" },
    uncaptured > 0 && {
      what: `${plural(uncaptured, "packet")} that the capture itself dropped`,
      why: "they were acknowledged, so they are no loss, but the messages and bytes around them are estimates",
    },
    guessed > 0 && {
      what: `the source QPs of ${plural(guessed, "flow")}`,
      why: "several flows have the same PSNs and there is no connect, so their responses may be mixed up",
    },
    cut > 0 && {
      what: `the NAKs and lengths in ${plural(cut, "packet")}`,
      why: "the capture cut their transport headers, so keep at least 128 bytes of each packet, and more in a tunnel",
      hidesFlows: cutAcknowledgements > 0,
    },
    dc > 0 && {
      what: `the sequence of ${plural(dc, "packet")} of mlx5's DC transport`,
      why: "its headers are not published, so its requests are only counted",
    },
    unknownOpcode > 0 && { what: plural(unknownOpcode, "packet"), why: "their opcodes are unknown" },
    totals.transport.iwarp > 0 && { what: "the iWARP in this capture", why: "RDMA over TCP is not decoded" },
  ];
  return spots.filter((spot) => spot !== false);
}
