// The report of a fabric as plain data: what `fabric -j` prints, the library returns and the viewer shows.
import { compareSeverity, type Finding, type Severity } from "../verdict/finding.ts";
import type { Verdict } from "../verdict/verdict.ts";
import { counterValues, saturatedCounters } from "./counters.ts";
import type { Judgement } from "./judge.ts";
import { isActive, stateName } from "./link-rate.ts";
import { managerPorts, managerState } from "./managers.ts";
import { type FabricPort, lidOf, type NodeType, portsOf } from "./model.ts";
import type { FabricFindingKind, RuleFinding } from "./rule.ts";
import type { Link } from "./topology.ts";

export interface FabricPortName {
  /** The node's name: its entry in the node name map, or else its description, or else its GUID. */
  name: string;
  /** The node's GUID, as `0x` and 16 hexadecimal digits. */
  guid: string;
  port: number;
}

export interface FabricFinding extends Finding<FabricFindingKind> {
  /** The ports that it is about, such as a link's two ends. */
  ports?: FabricPortName[];
}

export interface FabricNodeReport {
  name: string;
  guid: string;
  type: NodeType;
  /** What the node calls itself, or null if it did not say. */
  description: string | null;
  /** A switch's LID, or that of another node's first port. It is null where none is assigned. */
  lid: number | null;
  /** 0 for a host, 1 for a leaf, 2 for a spine, and so on. */
  tier: number;
  ports: number;
  /** How many of its ports have a link. */
  links: number;
  vendor_id: number;
  device_id: number;
  /** The worst of the findings about its ports. */
  severity?: Severity;
}

export interface FabricLinkEnd extends FabricPortName {
  /** The index of its node in the report's `nodes`. */
  node: number;
  lid: number | null;
  /** Totals by perfquery's names, with data in words of four bytes. It is null where none could be read. */
  counters: Record<string, bigint> | null;
  /** The counters that have stopped at all ones. */
  saturated: string[];
  /** For the counters that grew in the window, or else since the baseline: by at least how much. */
  growth?: Record<string, bigint>;
}

export interface FabricLinkReport {
  /** Such as `4X`, or null where it is not known. So are the next three. */
  width: string | null;
  /** Such as `HDR`. */
  speed: string | null;
  gbps: number | null;
  /** `ACTIVE`, or the state of the end that is not. */
  state: string | null;
  /** The worst of the findings about it. */
  severity?: Severity;
  /** The kinds of those findings. */
  problems: FabricFindingKind[];
  /** A switch comes before its host, and a leaf before its spine. */
  ends: [FabricLinkEnd, FabricLinkEnd];
}

export interface FabricManager extends FabricPortName {
  lid: number | null;
  /** Such as `MASTER` or `STANDBY`, or null if it did not answer. */
  state: string | null;
  priority: number | null;
}

export interface FabricReport extends Verdict<FabricFinding> {
  /** From the first reply of the window's first sweep to the last reply, in milliseconds since 1970. */
  start: number;
  end: number;
  /** The port that the sweep was sent from. */
  local: FabricPortName;
  managers: FabricManager[];
  /** The switches from the leaves up, then the other nodes. */
  nodes: FabricNodeReport[];
  links: FabricLinkReport[];
}

function worst(findings: readonly RuleFinding[]): Severity | undefined {
  return findings.map(({ severity }) => severity).sort(compareSeverity)[0];
}

/** Turns a judgement into plain data, a part at a time, since a summary needs no links. */
export class FabricReporter {
  readonly #judgement: Judgement;
  readonly #findingsAt: Map<FabricPort, RuleFinding[]> = new Map();

  constructor(judgement: Judgement) {
    this.#judgement = judgement;
    for (const finding of judgement.findings) {
      for (const port of finding.ports ?? []) {
        this.#findingsAt.set(port, [...this.#findingsAt.get(port) ?? [], finding]);
      }
    }
  }

  /** All but the nodes and the links. */
  overview(): Omit<FabricReport, "nodes" | "links"> {
    const { status, findings, not_checked, topology, comparisons } = this.#judgement;
    const first = comparisons.find(({ kind }) => kind === "window")?.before ?? topology;
    return {
      status,
      findings: findings.map(({ ports, ...finding }) =>
        ports ? { ...finding, ports: ports.map((port) => this.#name(port)) } : finding
      ),
      not_checked,
      start: first.sweep.start,
      end: topology.sweep.end,
      local: this.#name(topology.sweep.local),
      managers: managerPorts(topology).map((port) => ({
        ...this.#name(port),
        lid: lidOf(port) ?? null,
        state: managerState(port) ?? null,
        priority: port.endpoint!.manager?.Priority ?? null,
      })),
    };
  }

  nodes(): FabricNodeReport[] {
    const { topology } = this.#judgement;
    return topology.nodes.map((node) => {
      const ports = portsOf(node);
      return {
        name: topology.name(node),
        guid: node.guid,
        type: node.type,
        description: node.description ?? null,
        lid: lidOf(ports[0]) ?? null,
        tier: topology.tier(node),
        ports: node.portCount,
        links: ports.filter(({ peer }) => peer).length,
        vendor_id: node.vendorId,
        device_id: node.deviceId,
        severity: worst(this.#findingsAbout(ports)),
      };
    });
  }

  link({ ends, rate }: Link): FabricLinkReport {
    const findings = this.#findingsAbout(ends);
    const known = ends.filter(({ info }) => info);
    const deciding = known.find((port) => !isActive(port)) ?? known[0];
    return {
      width: rate?.width ?? null,
      speed: rate?.speed ?? null,
      gbps: rate?.gbps ?? null,
      state: deciding ? stateName(deciding)! : null,
      severity: worst(findings),
      problems: [...new Set(findings.map(({ kind }) => kind))],
      ends: [this.#end(ends[0]), this.#end(ends[1])],
    };
  }

  /** One at a time, so that a large fabric can be printed in little memory. */
  *links(): Generator<FabricLinkReport> {
    for (const link of this.#judgement.topology.links) yield this.link(link);
  }

  report(): FabricReport {
    return { ...this.overview(), nodes: this.nodes(), links: [...this.links()] };
  }

  #findingsAbout(ports: readonly FabricPort[]): RuleFinding[] {
    return this.#findingsAt.size === 0 ? [] : ports.flatMap((port) => this.#findingsAt.get(port) ?? []);
  }

  #name({ node, number }: FabricPort): FabricPortName {
    return { name: this.#judgement.topology.name(node), guid: node.guid, port: number };
  }

  #end(port: FabricPort): FabricLinkEnd {
    const { node, counters } = port;
    const growth = this.#judgement.comparisons[0]?.growth.get(port);
    const grown = growth && [...growth].filter(([, { amount }]) => amount > 0n);
    return {
      name: this.#judgement.topology.name(node),
      guid: node.guid,
      port: port.number,
      node: this.#judgement.topology.indexOf(node),
      lid: lidOf(port) ?? null,
      counters: counters?.basic || counters?.extended ? counterValues(counters) : null,
      saturated: counters ? saturatedCounters(counters) : [],
      growth: grown && Object.fromEntries(grown.map(([name, { amount }]) => [name, amount])),
    };
  }
}
