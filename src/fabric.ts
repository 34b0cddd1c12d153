/**
 * An InfiniBand fabric's nodes, links and verdict from a saved sweep, in any JavaScript runtime.
 *
 * @module
 */
export { type FabricOptions, readFabric, type SavedFabric } from "./analysis/fabric/read.ts";
export type {
  FabricFinding,
  FabricLinkEnd,
  FabricLinkReport,
  FabricManager,
  FabricNodeReport,
  FabricPortName,
  FabricReport,
} from "./analysis/fabric/report.ts";
