// Finds the LIDs and ports that a node's name or GUID stands for.
import { RdmamonError } from "../../base/errors.ts";
import { didYouMean } from "../../base/text/suggest.ts";
import { isUp } from "../fabric/link-rate.ts";
import { type FabricNode, type FabricPort, lidOf, portsOf, type Sweep } from "../fabric/model.ts";
import { nameOf, type NodeNames, parseGuid } from "../fabric/names.ts";
import { parsePorts } from "./target.ts";

export interface NodePort {
  node: string;
  lid: number;
  port: number;
}

const ALL_PORTS = 255;
const MAX_LISTED = 5;

/** The first of these that matches anything counts: a GUID, the whole name, and the name's first word. */
function nodesCalled(word: string, { nodes }: Sweep, names: NodeNames): FabricNode[] {
  const guid = parseGuid(word);
  const lower = word.toLowerCase();
  const tests: ((node: FabricNode) => boolean)[] = [
    (node) => node.guid === guid,
    (node) => guid !== undefined && portsOf(node).some(({ endpoint }) => endpoint?.guid === guid),
    (node) => nameOf(node, names) === word,
    (node) => nameOf(node, names).toLowerCase() === lower || node.description?.toLowerCase() === lower,
    (node) => nameOf(node, names).toLowerCase().split(" ")[0] === lower,
  ];
  for (const test of tests) {
    const found = nodes.filter(test);
    if (found.length > 0) return found;
  }
  return [];
}

/** A port's GUID stands for that port, and any other word for all that have a link. */
function defaultPorts(node: FabricNode, word: string): number[] {
  const ports = portsOf(node).filter((port) => port.number > 0 && isUp(port));
  const own = ports.filter(({ endpoint }) =>
    endpoint && endpoint.guid !== node.guid && endpoint.guid === parseGuid(word)
  );
  return (own.length > 0 ? own : ports).map(({ number }) => number);
}

function addressOf(node: FabricNode, name: string, number: number): NodePort {
  const port: FabricPort | undefined = node.ports[node.type === "switch" && number === ALL_PORTS ? 0 : number];
  if (!port) {
    const why = number > node.portCount ? `has no port ${number}` : `has no link to this fabric on port ${number}`;
    throw new RdmamonError("not_found", `${name} ${why}. \`rdmamon fabric --links\` lists the links.`);
  }
  const lid = lidOf(port);
  if (lid !== undefined) return { node: name, lid, port: number };
  throw new RdmamonError("unavailable", `${name} has no LID, so it cannot be asked. Is the subnet manager running?`);
}

/** `word` can end in its ports, as `fabric` writes them: `leaf2/14`. */
export function findNodePorts(sweep: Sweep, names: NodeNames, word: string, ports?: readonly number[]): NodePort[] {
  const found = nodesCalled(word, sweep, names);
  const [, stem, suffix] = /^(.+)\/([\d,-]+)$/.exec(word) ?? [];
  if (found.length === 0 && stem !== undefined && !ports) return findNodePorts(sweep, names, stem, parsePorts(suffix));
  if (found.length === 0) {
    const hint = didYouMean(word, sweep.nodes.map((node) => nameOf(node, names)));
    throw new RdmamonError(
      "not_found",
      `No local device and no node of the fabric is called "${word}".${hint} \`rdmamon fabric --nodes\` lists the nodes.`,
    );
  }
  if (found.length > 1) {
    const listed = found.slice(0, MAX_LISTED).map((node) => `${nameOf(node, names)} (${node.guid})`).join(", ");
    const more = found.length > MAX_LISTED ? ` and ${found.length - MAX_LISTED} more` : "";
    throw new RdmamonError("invalid", `"${word}" can mean ${listed}${more}. Give a whole name, a GUID or a LID.`);
  }
  const [node] = found;
  const numbers = ports ?? defaultPorts(node, word);
  return (numbers.length > 0 ? numbers : [1]).map((number) => addressOf(node, nameOf(node, names), number));
}
