// Most programs use the P_Key at index 0. If it is a limited member's, they cannot reach other limited members.
import { portName } from "../../../base/text/port-name.ts";
import { type Finding, placeOf } from "../../verdict/finding.ts";
import { type DetailedPort, DeviceDetails, whyMissing } from "../facts/device-details.ts";
import { activePorts } from "../like-cards.ts";
import { firstFew } from "../phrases.ts";
import { defineRule } from "../rule.ts";

function judgePort({ port, info: { pkeys = [] } }: DetailedPort): Finding[] {
  const first = pkeys.find(({ index }) => index === 0);
  if (first?.membership !== "limited") return [];
  const full = pkeys.filter(({ membership }) => membership === "full").map((key) =>
    `${key.pkey} at index ${key.index}`
  );
  return [{
    severity: "note",
    kind: "limited_pkey",
    ...placeOf(port),
    summary: `The P_Key at index 0, ${first.pkey}, is a limited member's.`,
    evidence: [full.length > 0 ? `It is a full member with ${firstFew(full)}` : "It is a full member of no partition"],
    advice: "Two limited members cannot talk, and their QPs run out of retries. " +
      (full.length > 0
        ? "Give jobs the index of a full key, as with NCCL_IB_PKEY, or the key itself with UCX_IB_PKEY."
        : "Have the subnet manager make this port a full member of the jobs' partition."),
  }];
}

export const limitedPkey = defineRule({
  kinds: { limited_pkey: { explains: ["gave_up", "timeout", "error"] } },
  facts: { details: DeviceDetails },
  judge({ details }) {
    const ports = activePorts(details.ports)
      .filter(({ port, device }) => port.linkLayer === "InfiniBand" && device.identity.driver !== "efa");
    const unknown = ports.filter(({ info }) => !info.pkeys);
    const names = firstFew(unknown.map(({ port }) => portName(port)));
    return {
      findings: ports.flatMap(judgePort),
      notChecked: unknown.length > 0 ? [`the P_Keys of ${names}: ${whyMissing(unknown[0].device)}`] : [],
    };
  },
});
