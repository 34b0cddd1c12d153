// A subnet needs exactly one master subnet manager.
import { groupBy } from "../../../base/group-by.ts";
import { plural } from "../../../base/text/plural.ts";
import { isActive } from "../link-rate.ts";
import { isMaster, managerPorts, managerState } from "../managers.ts";
import { type FabricPort, lidOf } from "../model.ts";
import { type FabricFacts, type FabricRule, firstFew, type RuleFinding } from "../rule.ts";
import type { Topology } from "../topology.ts";

const START_ONE = "Start one, such as opensm or a managed switch's own, or read the log of the one that should run.";
const KEEP_ONE = "Managers that cannot talk to each other, or that have different SM_Keys, reprogram the fabric in " +
  "turn. Stop all but one, or give them one key and different priorities.";

function describeManager(port: FabricPort, topology: Topology): string {
  const place = `${topology.portLabel(port)} (LID ${lidOf(port) ?? "none"})`;
  const state = managerState(port);
  if (state === undefined) return `The manager on ${place} does not answer`;
  return `The manager on ${place} is ${state}, with priority ${port.endpoint!.manager!.Priority}`;
}

function noMaster({ topology, comparisons }: FabricFacts, managers: readonly FabricPort[]): RuleFinding {
  const evidence = managers.length === 0
    ? ["No port that answered says that a manager runs on it"]
    : firstFew(managers, (port) => describeManager(port, topology));
  const finding = { kind: "no_subnet_manager", evidence, advice: START_ONE } as const;
  const waiting = topology.links.filter(({ ends }) => ends.some((port) => port.info && !isActive(port))).length;
  if (waiting > 0) {
    const links = `${plural(waiting, "link")} of ${topology.links.length} ${waiting === 1 ? "is" : "are"} not ACTIVE`;
    return { ...finding, severity: "critical", summary: `No subnet manager is running as master, and ${links}.` };
  }
  for (const { before, when } of comparisons) {
    const former = managerPorts(before).find(isMaster);
    if (!former) continue;
    const summary = `No subnet manager is running: the one on ${before.portLabel(former)} has stopped ${when}.`;
    return { ...finding, severity: "critical", summary };
  }
  if (managers.length > 0) return { ...finding, severity: "warning", summary: "No subnet manager is master." };
  // A manager can be run once on purpose, to leave the routes as they are.
  return {
    ...finding,
    severity: "note",
    summary: "No subnet manager is running, though one has configured the fabric.",
    advice: `Traffic flows, but a link that comes up stays unused, and path queries fail. ${START_ONE}`,
  };
}

/** Every active endpoint holds the LID of the manager that configured it last. */
function dividedPorts(topology: Topology): RuleFinding[] {
  const configured = topology.ports.filter((port) => port.endpoint && isActive(port) && port.info!.MasterSMLID !== 0);
  const followers = [...groupBy(configured, ({ info }) => info!.MasterSMLID)];
  if (followers.length < 2) return [];
  return [{
    severity: "warning",
    kind: "two_masters",
    summary: "The ports disagree on which subnet manager is their master.",
    evidence: firstFew(
      followers,
      ([lid, ports]) => `${plural(ports.length, "port")}, such as ${topology.portLabel(ports[0])}: LID ${lid}`,
    ),
    advice: `During a handover this passes, so sweep again. ${KEEP_ONE}`,
  }];
}

export const subnetManager: FabricRule = (facts) => {
  const { topology } = facts;
  if (topology.links.length === 0) return [];
  const managers = managerPorts(topology);
  const masters = managers.filter(isMaster);
  if (masters.length === 0) return [noMaster(facts, managers), ...dividedPorts(topology)];
  if (masters.length === 1) return dividedPorts(topology);
  return [{
    severity: "critical",
    kind: "two_masters",
    summary: `${masters.length} subnet managers are each running as master.`,
    evidence: firstFew(masters, (port) => describeManager(port, topology)),
    advice: KEEP_ONE,
    ports: masters,
  }];
};
