// What changed between two dumps of the same resources.
import { RdmamonError } from "../../base/errors.ts";
import { toHex } from "../../base/text/escape.ts";
import { type ContextField, FieldLookup } from "../../protocol/contexts/fields.ts";
import { type ContextQueue, indexDistance } from "../../protocol/contexts/meaning.ts";
import type { RawContext } from "../../protocol/contexts/read.ts";
import type { ListedContext } from "./listed.ts";

export interface QueueMovement extends ContextQueue {
  /** How far each index moved. An index wraps, so this is the least that it can have been. */
  produced: number;
  consumed: number;
  /** It had entries outstanding at both moments, and none was consumed. An idle receive queue does not count. */
  stalled: boolean;
}

export interface ContextDiff {
  status: "changed" | "unchanged" | "added" | "removed" | "unknown";
  before?: ListedContext;
  after?: ListedContext;
  /** Nothing in the contexts tells them apart, so the two were paired by their place in the dumps. */
  isPairedByPosition?: boolean;
  /** For `unknown`: why the two cannot be compared. */
  error?: string;
  changes: { before: ContextField; after: ContextField }[];
  queues: QueueMovement[];
}

/** For hns's contexts that have no number: the fields that stay fixed and that no two resources share. */
const IDENTIFYING_FIELDS = { qp: ["wqe_sge_ba_l", "wqe_sge_ba_h"], mr: ["lkey"], cq: ["cqn"], srq: ["srqn"] };

type Identity = (listed: ListedContext) => string | number | undefined;

/** The ways to tell one resource from another, best first. */
const IDENTITIES: readonly Identity[] = [
  // Every port has its own QP 0 and QP 1.
  ({ id, port }) => id === undefined ? undefined : `${id} ${id <= 1 ? port : ""}`,
  ({ context }) => context.meaning?.number,
  ({ context: { kind, fields = [] } }) => {
    const lookup = new FieldLookup(fields);
    const values = IDENTIFYING_FIELDS[kind].map((name) => lookup.number(name));
    return values.some(Boolean) ? values.join() : undefined;
  },
];

/** The contexts that `identity` tells apart from all others in the list. */
function byIdentity(list: Iterable<ListedContext>, identity: Identity): Map<string, ListedContext> {
  const unique = new Map<string, ListedContext>();
  const repeated = new Set<string>();
  for (const listed of list) {
    const value = identity(listed);
    if (value === undefined) continue;
    const key = `${listed.ifname} ${value}`;
    if (unique.has(key)) repeated.add(key);
    unique.set(key, listed);
  }
  for (const key of repeated) unique.delete(key);
  return unique;
}

function isSameValue({ value: before }: ContextField, { value: after }: ContextField): boolean {
  return before instanceof Uint8Array && after instanceof Uint8Array
    ? toHex(before) === toHex(after)
    : before === after;
}

function queueMovements(before: readonly ContextQueue[] = [], after: readonly ContextQueue[] = []): QueueMovement[] {
  return after.flatMap((now) => {
    const earlier = before.find(({ queue }) => queue === now.queue);
    if (!earlier) return [];
    const produced = indexDistance(now.queue, earlier.producer, now.producer);
    const consumed = indexDistance(now.queue, earlier.consumer, now.consumer);
    const stalled = now.queue !== "receive" && consumed === 0 && Boolean(earlier.outstanding && now.outstanding);
    return [{ ...now, produced, consumed, stalled }];
  });
}

function compareContexts(before: RawContext, after: RawContext): Omit<ContextDiff, "before" | "after"> {
  const nothing = { changes: [], queues: [] };
  if (before.error !== undefined || after.error !== undefined) {
    return { status: "unknown", error: after.error ?? before.error, ...nothing };
  }
  if (before.driver !== after.driver) {
    return {
      status: "unknown",
      error: `One is from ${before.driver}, and the other from ${after.driver}.`,
      ...nothing,
    };
  }
  // One driver's layouts share their names, so those of two kernels can be compared in the fields that both have.
  const earlier = new Map(before.fields.map((field) => [field.name, field]));
  const changes = after.fields.flatMap((field) => {
    const old = earlier.get(field.name);
    return old && !isSameValue(old, field) ? [{ before: old, after: field }] : [];
  });
  // Passing through RESET starts the indices again, so their distance would mean nothing.
  const wasReset = [before, after].some(({ meaning }) => meaning.state === "RESET");
  const isSameResource = before.meaning.number === after.meaning.number;
  const queues = wasReset || !isSameResource ? [] : queueMovements(before.meaning.queues, after.meaning.queues);
  return { status: changes.length > 0 ? "changed" : "unchanged", changes, queues };
}

function diffOf(before: ListedContext | undefined, after: ListedContext | undefined): ContextDiff {
  if (before && after) return { before, after, ...compareContexts(before.context, after.context) };
  return { status: after ? "added" : "removed", before, after, changes: [], queues: [] };
}

/** Pairs each context with its earlier self. Throws `invalid` if nothing tells which is which. */
export function diffContexts(before: readonly ListedContext[], after: readonly ListedContext[]): ContextDiff[] {
  const unpairedBefore = new Set(before);
  const unpairedAfter = new Set(after);
  const earlierSelves = new Map<ListedContext, ListedContext>();
  const identified = new Set<ListedContext>();
  for (const identity of IDENTITIES) {
    const earlier = byIdentity(unpairedBefore, identity);
    const later = byIdentity(unpairedAfter, identity);
    for (const [key, listed] of later) if (earlier.has(key)) earlierSelves.set(listed, earlier.get(key)!);
    for (const listed of [...earlier.values(), ...later.values()]) {
      identified.add(listed);
      unpairedBefore.delete(listed);
      unpairedAfter.delete(listed);
    }
  }
  // Two lone contexts are compared even if they are different resources, as a good QP and a bad one are.
  const isLonePair = before.length === 1 && after.length === 1 && earlierSelves.size === 0 && after[0].id === undefined;
  const restBefore = isLonePair ? before : [...unpairedBefore];
  const restAfter = isLonePair ? after : [...unpairedAfter];
  if (restBefore.length === restAfter.length) {
    for (const [i, listed] of restAfter.entries()) earlierSelves.set(listed, restBefore[i]);
  } else if (restBefore.length > 0 && restAfter.length > 0) {
    throw new RdmamonError(
      "invalid",
      `The dumps have ${restBefore.length} and ${restAfter.length} contexts that do not name their resource, so they ` +
        "cannot be paired. Dump one resource by its number, or use `rdmamon -r resource show KIND --diff`.",
    );
  }
  const paired = new Set(earlierSelves.values());
  const diffs = after.map((listed) => ({
    ...diffOf(earlierSelves.get(listed), listed),
    isPairedByPosition: earlierSelves.has(listed) && !identified.has(listed) && after.length > 1,
  }));
  return [...diffs, ...before.filter((listed) => !paired.has(listed)).map((listed) => diffOf(listed, undefined))];
}
