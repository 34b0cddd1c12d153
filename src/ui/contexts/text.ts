// The text of `context` and of `resource show -r --fields`.
import type { ContextDiff, QueueMovement } from "../../analysis/contexts/diff.ts";
import { CONTEXT_IDS } from "../../analysis/contexts/fetch.ts";
import type { ListedContext } from "../../analysis/contexts/listed.ts";
import { printable } from "../../base/text/escape.ts";
import { plural } from "../../base/text/plural.ts";
import { formatTable } from "../../base/text/table.ts";
import { formatCount } from "../../base/units.ts";
import { type ContextField, isZero } from "../../protocol/contexts/fields.ts";
import { hexDumpLines } from "./hex-dump.ts";
import { formatField, formatQueue, meaningLines } from "./phrases.ts";

const INDENT = "    ";

/** `link hns_0/1 lqpn 7 (hns QP)`. It starts as `rdma`'s rows do. */
function heading({ ifname, port, id, context: { kind, driver } }: ListedContext): string {
  const place = port === undefined ? `dev ${ifname}` : `link ${ifname}/${port}`;
  const number = `${CONTEXT_IDS[kind].replace("res_", "")} ${id}`;
  const origin = [ifname !== undefined && place, id !== undefined && number].filter(Boolean).join(" ");
  const what = [driver, kind.toUpperCase()].filter(Boolean).join(" ");
  return printable(origin ? `${origin} (${what})` : what);
}

function indented(lines: readonly string[]): string {
  return lines.map((line) => `${INDENT}${printable(line)}\n`).join("");
}

function fieldTable(title: string, fields: readonly ContextField[]): string {
  const rows = fields.map((field) => [field.name, formatField(field)]);
  return `${INDENT}${title}\n${formatTable(rows, "ll", INDENT + "  ")}`;
}

/** With `showsAll`, also the fields that are zero and the framing. */
export function formatContext(listed: ListedContext, showsAll: boolean): string {
  const { context } = listed;
  const title = `${heading(listed)}\n`;
  if (context.error !== undefined) {
    return title + indented([`Not decoded. ${context.error}`, ...hexDumpLines(context.bytes)]);
  }
  const { meaning, fields, segments = [], layout } = context;
  const lead = title + formatTable(meaningLines(meaning), "ll", INDENT);
  const shownSegments = segments.filter(({ name }) => showsAll || name === "unknown");
  const framing = shownSegments.map(({ name, offset, fields }) =>
    fieldTable(`${name} segment at byte ${offset}:`, fields)
  ).join("");
  if (showsAll) return lead + fieldTable(`all fields of ${layout.name}:`, fields) + framing;
  const nonzero = fields.filter((field) => !isZero(field));
  return lead +
    fieldTable(`${nonzero.length} of the ${fields.length} fields of ${layout.name} are not zero:`, nonzero) + framing;
}

function formatMovement(movement: QueueMovement): string {
  const { produced, consumed, stalled, outstanding, depth } = movement;
  const fill = outstanding === undefined
    ? formatQueue(movement)
    : `${formatCount(outstanding)} of ${formatCount(depth)} outstanding`;
  return `${stalled ? "STALLED: " : ""}${formatCount(produced)} produced, ${formatCount(consumed)} consumed; ${fill}`;
}

/** `5 -> 9 (+4)`. Only a plain number has a difference that means something. */
function formatChange({ before, after }: ContextDiff["changes"][number]): string {
  const change = `${formatField(before)} -> ${formatField(after)}`;
  if (after.format || typeof before.value !== "number" || typeof after.value !== "number") return change;
  return `${change} (${after.value > before.value ? "+" : ""}${after.value - before.value})`;
}

/** The number and the state always, and any other line of the meaning that changed. */
function meaningChanges({ before, after }: ContextDiff): [string, string][] {
  const [earlier, later] = [before, after].map((listed) =>
    new Map(meaningLines({ ...listed!.context.meaning, queues: undefined }))
  );
  return [...new Set([...later.keys(), ...earlier.keys()])].flatMap((label): [string, string][] => {
    const [old, now] = [earlier.get(label) ?? "-", later.get(label) ?? "-"];
    if (old !== now) return [[label, `${old} -> ${now}`]];
    return ["number", "state", "peer"].includes(label) ? [[label, now]] : [];
  });
}

export function formatDiff(diff: ContextDiff, seconds: number | undefined): string {
  const { status, before, after, changes, queues } = diff;
  const listed = (after ?? before)!;
  const title = `${heading(listed)}${diff.isPairedByPosition ? ", paired by its place in the dumps" : ""}: `;
  if (status === "unknown") {
    const dumps = [before!, after!].map(({ context }) => hexDumpLines(context.bytes));
    return `${title}not compared\n${indented([diff.error!, "Before:", ...dumps[0], "After:", ...dumps[1]])}`;
  }
  if (status === "added" || status === "removed") {
    const { meaning, error } = listed.context;
    const body = meaning ? formatTable(meaningLines(meaning), "ll", INDENT) : indented([`Not decoded. ${error}`]);
    return `${title}only in the ${after ? "second" : "first"} dump\n${body}`;
  }
  const lead = [...meaningChanges(diff), ...queues.map((queue) => [`${queue.queue} queue`, formatMovement(queue)])];
  const rows = changes.map((change) => [change.after.name, formatChange(change)]);
  const period = seconds === undefined ? "" : ` in ${seconds.toFixed(seconds < 1 ? 3 : 1)} s`;
  return `${title}${changes.length === 0 ? "no field" : plural(changes.length, "field")} changed${period}\n` +
    formatTable(lead, "ll", INDENT) + (rows.length > 0 ? `${INDENT}fields:\n` : "") +
    formatTable(rows, "ll", INDENT + "  ");
}
