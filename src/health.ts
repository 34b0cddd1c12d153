/**
 * Judges a host and describes it, as `check`, `counters`, `info` and `ps` do. Each function takes a capture, in any
 * JavaScript runtime, or `thisHost()` from `rdmamon/live`.
 *
 * @module
 */
export type { HealthFinding } from "./analysis/health/report.ts";
export type { DeviceInfo, PortInfo } from "./analysis/info/read.ts";
export type { ListedUsage as OwnerUsage } from "./analysis/processes/listing.ts";
export { type ErrorCode, RdmamonError } from "./base/errors.ts";
export type { CounterData, PortData } from "./ui/counters/data.ts";
export { check, type CheckResult } from "./ui/library/check.ts";
export type { HealthInput } from "./ui/library/input.ts";
export type { CheckOptions, ReadOptions, WindowOptions } from "./ui/library/options.ts";
export {
  type CountersResult,
  type InfoResult,
  type OwnersResult,
  readCounters,
  readInfo,
  readOwners,
} from "./ui/library/readers.ts";
