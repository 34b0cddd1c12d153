/**
 * Tells from a RoCE or InfiniBand capture which QP failed, and why, in any JavaScript runtime.
 *
 * @module
 */
export { analyzeFlows } from "./analysis/flows/report.ts";
export type {
  Connect,
  Flow,
  FlowCause,
  FlowEvent,
  FlowOptions,
  FlowProblem,
  FlowReport,
  PauseSource,
  SuspectPath,
} from "./analysis/flows/types.ts";
export { type ErrorCode, RdmamonError } from "./base/errors.ts";
export type { CaptureInput } from "./capture/chunks.ts";
