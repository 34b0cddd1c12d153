// GUIDs and LIDs that more than one node has.
import { groupBy } from "../../../base/group-by.ts";
import type { FabricNode, FabricPort } from "../model.ts";
import { type FabricRule, firstFew, type RuleFinding } from "../rule.ts";
import type { Topology } from "../topology.ts";

/** Namesakes are told apart by what they are plugged into. */
function whereIs(port: FabricPort, topology: Topology): string {
  const cabled = port.peer ? port : port.node.ports.find((other) => other?.peer);
  return topology.label(cabled ? topology.endsAt(cabled) : [port]);
}

function describeOwners(ports: readonly FabricPort[], topology: Topology): string {
  const [first, second] = ports.map(({ node }) => topology.name(node));
  return ports.length === 2 ? `${first} and ${second}` : `${first} and ${ports.length - 1} others`;
}

function guidFinding(what: string, ports: readonly FabricPort[], topology: Topology): RuleFinding {
  return {
    severity: "critical",
    kind: "duplicate_guid",
    summary: `${describeOwners(ports, topology)} have a duplicate ${what}.`,
    evidence: firstFew(ports, (port) => whereIs(port, topology)),
    advice: "The subnet manager can route to only one of them. A cloned firmware image or virtual machine is the " +
      "usual cause: give one a GUID of its own.",
    ports,
  };
}

function duplicateGuids(endpoints: readonly FabricPort[], topology: Topology): RuleFinding[] {
  const findings: RuleFinding[] = [];
  const reported = new Set<FabricNode>();
  for (const [guid, nodes] of groupBy(topology.nodes, ({ guid }) => guid)) {
    if (nodes.length < 2) continue;
    for (const node of nodes) reported.add(node);
    const ports = nodes.map((node) => node.ports.find((port) => port?.endpoint)!);
    findings.push(guidFinding(`node GUID, ${guid}`, ports, topology));
  }
  for (const [guid, ports] of groupBy(endpoints, ({ endpoint }) => endpoint!.guid)) {
    if (ports.length < 2 || ports.every(({ node }) => reported.has(node))) continue;
    findings.push(guidFinding(`port GUID, ${guid}`, ports, topology));
  }
  return findings;
}

/** A port with an LMC has a range of LIDs, so ranges are compared. */
function duplicateLids(endpoints: readonly FabricPort[], topology: Topology): RuleFinding[] {
  const addressed = endpoints.filter(({ info }) => info?.LID).sort((a, b) => a.info!.LID - b.info!.LID);
  const overlaps: FabricPort[][] = [];
  let rangeEnd = 0;
  for (const port of addressed) {
    const { LID, LMC } = port.info!;
    if (LID < rangeEnd) overlaps.at(-1)!.push(port);
    else overlaps.push([port]);
    rangeEnd = Math.max(rangeEnd, LID + 2 ** LMC);
  }
  return overlaps.filter((ports) => ports.length > 1).map((ports) => ({
    severity: "critical",
    kind: "duplicate_lid",
    summary: `${describeOwners(ports, topology)} have a duplicate LID, ${ports[1].info!.LID}.`,
    evidence: firstFew(ports, (port) => `LID ${port.info!.LID}, LMC ${port.info!.LMC}: ${whereIs(port, topology)}`),
    advice: "Packets for one reach the other. Two subnets that were joined, or two subnet managers, cause this. " +
      "Have the manager assign LIDs afresh (`opensm -r`).",
    ports,
  }));
}

export const duplicates: FabricRule = ({ topology }) => {
  const endpoints = topology.ports.filter(({ endpoint }) => endpoint);
  return [...duplicateGuids(endpoints, topology), ...duplicateLids(endpoints, topology)];
};
