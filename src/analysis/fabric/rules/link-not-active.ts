// A cable that is plugged in, but whose link carries no data. An unused port is no fault.
import { SUBNET_ENUMS } from "../../../protocol/schema/subnet.ts";
import { isActive, isUp, physicalStateName, stateName } from "../link-rate.ts";
import type { FabricPort } from "../model.ts";
import { CABLE_ADVICE, type FabricRule, type RuleFinding } from "../rule.ts";
import type { Topology } from "../topology.ts";

const { TRAINING, LINK_ERROR_RECOVERY } = SUBNET_ENUMS.PhysicalState;

function describeState(port: FabricPort, topology: Topology): string {
  return `${topology.portLabel(port)} is ${stateName(port)}, and physically ${physicalStateName(port)}`;
}

function isShortOfActive(port: FabricPort): boolean {
  return port.info !== undefined && !isActive(port);
}

function stuckLinks(topology: Topology): RuleFinding[] {
  // Then the missing subnet manager is the one finding.
  if (!topology.links.some(({ ends }) => ends.some(isActive))) return [];
  return topology.links.filter(({ ends }) => ends.some(isShortOfActive)).map(({ ends }) => ({
    severity: "critical",
    kind: "link_not_active",
    summary: `${topology.label(ends)} is stuck in ${stateName(ends.find(isShortOfActive)!)}, short of ACTIVE.`,
    evidence: ends.filter(({ info }) => info).map((port) => describeState(port, topology)),
    advice: "The link is trained, but no subnet manager has activated it. Check that one is running, and read its " +
      "log. A link that has only just come up can be caught like this, so sweep again.",
    ports: ends,
  }));
}

function untrainedPorts(topology: Topology): RuleFinding[] {
  const isTraining = ({ info }: FabricPort): boolean =>
    info?.PortPhysicalState === TRAINING || info?.PortPhysicalState === LINK_ERROR_RECOVERY;
  const ports = topology.ports.filter((port) => isTraining(port) && port.number > 0 && !port.peer && !isUp(port));
  return ports.map((port) => ({
    severity: "warning",
    kind: "link_not_active",
    summary: `${topology.portLabel(port)} has something plugged in, but its link does not come up.`,
    evidence: [describeState(port, topology)],
    advice: `A host that is starting can be caught like this, so sweep again. ${CABLE_ADVICE}`,
    ports: [port],
  }));
}

function localPortDown(topology: Topology): RuleFinding[] {
  const { local } = topology.sweep;
  if (local.node.type === "switch" || !local.info || isUp(local)) return [];
  return [{
    severity: "critical",
    kind: "link_not_active",
    summary: `The local port ${topology.portLabel(local)} is down, so nothing else can be seen.`,
    evidence: [describeState(local, topology)],
    advice: "Check its cable and its switch, or sweep from another port: `rdmamon fabric DEV/PORT`.",
    ports: [local],
  }];
}

export const linkNotActive: FabricRule = ({ topology }) => [
  ...localPortDown(topology),
  ...stuckLinks(topology),
  ...untrainedPorts(topology),
];
