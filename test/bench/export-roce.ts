// A scrape of nine RoCE ports with their netdevs' counters, beside node_exporter's. It needs root.
import { fileURLToPath } from "node:url";
import { PMA_ROWS } from "../../src/protocol/schema/counters/standard.ts";
import { ROCE, withAdapterTree } from "../support/adapter-tree.ts";
import { DRIVER_COUNTERS } from "./busy-node.ts";
import { execute } from "./measure.ts";
import { findNodeExporter } from "./scrape/servers.ts";

const PORTS = 9;
const IN_NAMESPACE = fileURLToPath(new URL("scrape/in-namespace.ts", import.meta.url));
/** The made-up tree becomes /sys. With so many queues a veth has hundreds of driver strings, as an adapter does. */
const SET_UP = `
  ip link set lo up
  for i in $(seq 0 ${PORTS - 1}); do
    ip link add eth$i up numrxqueues 64 numtxqueues 64 type veth peer name peer$i
  done
  mount --bind "$1" /sys
  shift
  exec "$@"`;

function addPorts(tree) {
  const counters = [
    ...Object.keys(PMA_ROWS).map((name) => `counters/${name}`),
    ...DRIVER_COUNTERS.map((name) => `hw_counters/${name}`),
  ];
  tree.rails(PORTS, ROCE);
  for (let i = 0; i < PORTS; i++) tree.port(`mlx5_${i}`, Object.fromEntries(counters.map((path) => [path, 0])));
}

export function run() {
  return withAdapterTree(async (tree) => {
    addPorts(tree);
    const race = [Deno.execPath(), "run", "-A", IN_NAMESPACE, await findNodeExporter()];
    const { stdout } = execute(["unshare", "--net", "--mount", "sh", "-ec", SET_UP, "sh", tree.root, ...race], true);
    return JSON.parse(stdout);
  });
}
