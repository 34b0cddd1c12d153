// The report of a saved sweep, for the library and the viewer.
import { RdmamonError } from "../../base/errors.ts";
import type { CaptureInput } from "../../capture/chunks.ts";
import { withDamage } from "../verdict/damage.ts";
import { chooseSweeps } from "./capture.ts";
import { judgeSweep } from "./judge.ts";
import { NO_NAMES, parseNodeNameMap } from "./names.ts";
import { type FabricReport, FabricReporter } from "./report.ts";

export interface FabricOptions {
  /** A capture of an earlier sweep. What has changed since its end is judged too. */
  baseline?: CaptureInput;
  /** The text of infiniband-diags' node name map, with lines such as `0x0002c90300001491 "leaf2"`. */
  nodeNameMap?: string;
}

export interface SavedFabric extends FabricReport {
  /** Set if the file is cut short or damaged. The report then tells of what came before. */
  damage: RdmamonError | undefined;
}

/**
 * Builds the report that `rdmamon fabric --from` gives. It describes the capture's last sweep, and where there are
 * several, judges what happened since the first. A capture without a sweep throws `not_recorded`.
 *
 * @example
 * ```ts
 * const { status, findings, links } = await readFabric(file);
 * for (const { severity, summary } of findings) console.log(severity, summary);
 * ```
 */
export async function readFabric(input: CaptureInput, options: FabricOptions = {}): Promise<SavedFabric> {
  if (typeof options !== "object" || options === null || typeof (options.nodeNameMap ?? "") !== "string") {
    throw new RdmamonError("invalid", "The options must be an object, and its nodeNameMap a string.");
  }
  const names = options.nodeNameMap === undefined ? NO_NAMES : parseNodeNameMap(options.nodeNameMap);
  const baseline = options.baseline === undefined ? undefined : await chooseSweeps([options.baseline]);
  if (baseline?.damage) throw baseline.damage;
  const { first, last, damage } = await chooseSweeps([input]);
  const judgement = judgeSweep(last, { first, baseline: baseline?.last, names });
  return { ...new FabricReporter(withDamage(judgement, damage)).report(), damage };
}
