// A port that has its RoCE v2 GID at another index than like cards. A job names one index for all its ports.
import { isIpGid } from "../../info/gids.ts";
import { type Finding, placeOf } from "../../verdict/finding.ts";
import { type DetailedPort, DeviceDetails } from "../facts/device-details.ts";
import { activePorts, describeOthers, type OddOneOut, oddOnesOut } from "../like-cards.ts";
import { defineRule } from "../rule.ts";

/** The index that a job would be given: that of the first IPv4 address, or else of the first IPv6 one. */
function usableIndex({ info }: DetailedPort): number | undefined {
  const usable = info.gids?.filter((gid) => isIpGid(gid) && gid.type === "RoCE v2") ?? [];
  return (usable.find(({ address }) => address!.includes(".")) ?? usable.at(0))?.index;
}

function findingFor({ odd: { port, info }, value, usual, others }: OddOneOut<number>): Finding {
  const there = info.gids!.find(({ index }) => index === usual);
  return {
    severity: "note",
    kind: "gid_index_mismatch",
    ...placeOf(port),
    summary: `Its RoCE v2 GID is at index ${value}, and that of like cards at ${usual}.`,
    evidence: [
      `Its index ${usual} ${there ? `holds ${there.address ?? there.gid} (${there.type})` : "is empty"}`,
      describeOthers(others, `that GID at index ${usual}`),
    ],
    advice: "A job that names one index for every port, as NCCL_IB_GID_INDEX does, fails on this one. Let the " +
      "library choose the index, or remove the port's addresses and add them in the same order as on the others.",
  };
}

export const gidIndex = defineRule({
  kinds: { gid_index_mismatch: {} },
  facts: { details: DeviceDetails },
  judge: ({ details }) => ({
    findings: oddOnesOut(activePorts(details.ports), usableIndex, (a, b) => b - a).map(findingFor),
  }),
});
