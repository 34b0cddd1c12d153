import { analyzeFlows } from "../../../src/flows.ts";
import { captureOf } from "../../support/made-up-traffic.ts";

/** The report on a capture's bytes or on made-up packets, with its flows as an array. */
export async function reportOn(input, options) {
  const report = await analyzeFlows(Array.isArray(input) ? captureOf(input, options) : input, options);
  return { ...report, flows: [...report.flows] };
}

/** Of `actual`, the members that `expected` has. */
export function membersLike(expected, actual) {
  return Object.fromEntries(Object.keys(expected).map((key) => [key, actual?.[key]]));
}
