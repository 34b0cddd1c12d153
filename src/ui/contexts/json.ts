// The JSON of `context` and of `resource show -r --fields`.
import type { ContextDiff } from "../../analysis/contexts/diff.ts";
import { CONTEXT_IDS } from "../../analysis/contexts/fetch.ts";
import type { ListedContext } from "../../analysis/contexts/listed.ts";
import { toPlainContext } from "../../protocol/contexts/decode.ts";

/** `rdma`'s keys for the resource, and its number. */
function identityOf({ ifindex, ifname, port, id, context: { kind, driver, meaning } }: ListedContext): object {
  return {
    ifindex,
    ifname,
    port,
    [CONTEXT_IDS[kind].replace("res_", "")]: id,
    driver: driver ?? null,
    kind,
    // Only a QP has the same number in netlink as in the adapter.
    number: meaning?.number ?? (kind === "qp" ? id : undefined),
  };
}

export function contextForJson(listed: ListedContext): object {
  return { ...identityOf(listed), ...toPlainContext(listed.context) };
}

/** `seconds` is the time between the two dumps, if that is known. */
export function diffForJson(diff: ContextDiff, seconds: number | undefined): object {
  const { status, before, after, error, changes, queues, isPairedByPosition } = diff;
  const listed = (after ?? before)!;
  const isCompared = status === "changed" || status === "unchanged";
  const pairs = changes.map(({ before, after }) => [after.name, { before: before.value, after: after.value }]);
  return {
    ...identityOf(listed),
    status,
    error: error ?? listed.context.error,
    seconds,
    paired_by_position: isPairedByPosition || undefined,
    state: listed.context.meaning?.state,
    previous_state: after && before?.context.meaning?.state,
    ...isCompared && { queues, changes: Object.fromEntries(pairs) },
  };
}
