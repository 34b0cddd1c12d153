// in-namespace.ts NODE_EXPORTER: races the two exporters on this namespace's /sys and netdevs, and prints the figures.
import { fileURLToPath } from "node:url";
import { againstNodeExporter, serve } from "./servers.ts";

const WITH_MLX5_STRINGS = fileURLToPath(new URL("with-mlx5-strings.ts", import.meta.url));
/** About as many series of each netdev as rdmamon gives. */
const ETHTOOL_FLAGS = ["--collector.ethtool", "--collector.ethtool.metrics-include=rx_queue_[0-4]_"];

const ours = await serve(
  (address) => [Deno.execPath(), "run", "-A", WITH_MLX5_STRINGS, "export", "--listen", address],
  'priority="3"',
);
try {
  const [nodeExporter] = Deno.args;
  const [own, ...alone] = await againstNodeExporter(ours, nodeExporter, [], "node_infiniband_info");
  const [, ...withEthtool] = await againstNodeExporter(
    ours,
    nodeExporter,
    ETHTOOL_FLAGS,
    "node_ethtool_received_queue",
  );
  const figures = [
    own,
    ...alone,
    ...withEthtool.map((figure) => ({ ...figure, what: `${figure.what}, with ethtool` })),
  ];
  console.log(JSON.stringify(figures));
} finally {
  ours.stop();
}
