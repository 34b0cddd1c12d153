import type { NldevAttributes } from "../../protocol/generated/nldev.ts";
import type { Source } from "../../sources/source.ts";
import type { Processes } from "./rows/common.ts";

/** The processes that own these rows, each looked up once. */
export function ownersOf(source: Source, rows: readonly NldevAttributes[]): Promise<Processes> {
  const pids = new Set<number>();
  for (const { res_pid } of rows) if (res_pid !== undefined) pids.add(res_pid);
  return source.processes(pids);
}
