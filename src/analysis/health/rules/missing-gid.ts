// RoCE ports that have no GID for an IP address, and so cannot reach beyond their own link.
import { portName } from "../../../base/text/port-name.ts";
import { isIpGid } from "../../info/gids.ts";
import { type Finding, placeOf } from "../../verdict/finding.ts";
import { type DetailedPort, DeviceDetails, whyMissing } from "../facts/device-details.ts";
import { ExpectedLinks } from "../facts/expected-links.ts";
import { activePorts, describeOthers, groupLikePorts } from "../like-cards.ts";
import { firstFew } from "../phrases.ts";
import { defineRule } from "../rule.ts";

function hasIpGid({ info }: DetailedPort): boolean {
  return info.gids?.some(isIpGid) ?? false;
}

function describeTable({ port, info }: DetailedPort): string {
  const netdev = port.netdev === undefined ? "" : ` (${port.netdev})`;
  return `The GID table of ${portName(port)}${netdev} ${
    info.gids!.length > 0 ? "has only link-local entries" : "is empty"
  }`;
}

function adviceFor({ port }: DetailedPort): string {
  return `Each IP address of the netdev gives the port a GID. See \`ip address show${
    port.netdev ? ` ${port.netdev}` : ""
  }\`, ` +
    "and why the network configuration or DHCP gave it none. In a container, the address must be in its namespace.";
}

function judgeGroup(group: readonly DetailedPort[], expected: ExpectedLinks): Finding[] {
  const others = group.filter(hasIpGid);
  if (others.length === 0) return [];
  const isOutvoted = others.length * 2 > group.length;
  return group.filter((each) => !hasIpGid(each)).map((odd) => ({
    // A virtual function that nobody uses has no address.
    severity: isOutvoted && !odd.device.isVirtualFunction && expected.has(odd.port) ? "warning" : "note",
    kind: "missing_gid",
    ...placeOf(odd.port),
    summary: "It has no GID for an IP address, and like cards have one.",
    evidence: [describeTable(odd), describeOthers(others, "one")],
    advice: adviceFor(odd),
  }));
}

export const missingGid = defineRule({
  kinds: { missing_gid: { explains: ["failed_connect", "gave_up", "timeout", "qp_error"] } },
  facts: { details: DeviceDetails, expected: ExpectedLinks },
  judge({ details, expected }) {
    const ports = activePorts(details.ports).filter(({ isRoce }) => isRoce);
    // Where no port shows any GID, the tables are hidden rather than empty.
    const showsGids = ports.some(({ info }) => info.gids?.length);
    const known = ports.filter(({ info }) => showsGids && info.gids !== undefined);
    const unknown = ports.filter((port) => !known.includes(port));
    const names = firstFew(unknown.map(({ port }) => portName(port)));
    const notChecked = unknown.length > 0 ? [`the GIDs of ${names}: ${whyMissing(unknown[0].device)}`] : [];
    if (known.length === 0 || known.some(hasIpGid)) {
      return { findings: groupLikePorts(known).flatMap((group) => judgeGroup(group, expected)), notChecked };
    }
    const finding: Finding = {
      severity: "note",
      kind: "missing_gid",
      summary: "No RoCE port has a GID for an IP address.",
      evidence: known.slice(0, 8).map(describeTable),
      advice: adviceFor(known[0]),
    };
    return { findings: [finding], notChecked };
  },
});
