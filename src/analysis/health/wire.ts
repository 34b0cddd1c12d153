// Adds what wire captures show to the verdict on a host, or makes a verdict of them alone.
import { timeOf } from "../../base/time.ts";
import type { FlowAnalysis } from "../flows/analysis.ts";
import { judgeFlows } from "../flows/findings.ts";
import type { Finding } from "../verdict/finding.ts";
import { verdictOf } from "../verdict/verdict.ts";
import { applyOverrides } from "./overrides.ts";
import type { HealthReport } from "./report.ts";
import type { Threshold } from "./thresholds.ts";

/** What `check` keeps of one wire capture. Its flows are not kept, since a folder can hold many captures. */
export interface WireResult {
  findings: Finding[];
  notChecked: string[];
  flows: number;
  /** Of its first and last packet, in milliseconds since 1970. */
  times: number[];
}

/** Undefined for a capture without data packets, pauses or connects. `name` is given where there are several. */
export function judgeWire(analysis: FlowAnalysis, name?: string): WireResult | undefined {
  const { totals: { transport, first, last }, connects, order, diagnosis, clock } = analysis;
  const hasTraffic = transport.opcodes.length > 0 || transport.pauses > 0 || transport.iwarp > 0;
  if (!hasTraffic && connects.list.length === 0) return undefined;
  const { findings, notChecked } = judgeFlows(analysis);
  const trafficTimes = [diagnosis.tracker.start, diagnosis.tracker.end].flatMap((time) =>
    clock.milliseconds(time) ?? []
  );
  const inFile = (finding: Finding): Finding => ({ ...finding, evidence: [`In ${name}`, ...finding.evidence] });
  return {
    findings: name === undefined ? findings : findings.map(inFile),
    notChecked,
    flows: order.length,
    times: trafficTimes.length > 0 ? trafficTimes : [first, last].flatMap((time) => time === null ? [] : timeOf(time)),
  };
}

function reportWithoutHost(results: readonly WireResult[]): HealthReport {
  const times = results.flatMap(({ times }) => times).sort((a, b) => a - b);
  const start = times[0] ?? 0;
  const end = times.at(-1) ?? 0;
  const { status, findings, not_checked } = verdictOf([], [
    "ports, counters and resources: this is a capture of the wire",
  ]);
  return { status, start, end, seconds: (end - start) / 1000, ports: 0, active_ports: 0, findings, not_checked };
}

/** `host` is the report on what else the captures hold, if they hold anything else. */
export function withWireResults(
  host: HealthReport | undefined,
  results: readonly WireResult[],
  thresholds: readonly Threshold[],
): HealthReport {
  const report = host ?? reportWithoutHost(results);
  const verdict = verdictOf(
    [...report.findings, ...applyOverrides(results.flatMap(({ findings }) => findings), thresholds)],
    [...report.not_checked, ...results.flatMap(({ notChecked }) => notChecked)],
  );
  return { ...report, ...verdict, flows: results.reduce((sum, { flows }) => sum + flows, 0) };
}
