import { judgeSweep } from "../../../src/analysis/fabric/judge.ts";
import { FabricReporter } from "../../../src/analysis/fabric/report.ts";
import { fatTree } from "../../support/cabling.ts";
import { MadeUpFabric } from "../../support/made-up-fabric.ts";

export const madeUp = (cabling = fatTree()) => new MadeUpFabric(cabling);

export const reportOf = (sweep, options) => new FabricReporter(judgeSweep(sweep, options)).report();

export async function judged(fabric, options) {
  return reportOf((await fabric.sweep()).sweep, options);
}

/** The findings that are more than notes, as `severity kind: summary`. */
export function faults({ findings }) {
  return findings.filter(({ severity }) => severity !== "note")
    .map(({ severity, kind, summary }) => `${severity} ${kind}: ${summary}`);
}

export const notes = ({ findings }) => findings.filter(({ severity }) => severity === "note").map(({ kind }) => kind);
