// A message as the filter sees it: the list's columns, and the fields of its tree.
import { formatTime } from "../../../base/time.ts";
import type { FilterEntry, FilterField, FilterValue, Query } from "../query.ts";
import type { TreeField } from "../table.ts";
import { describeFault, layoutOf, treeOf } from "./render.ts";
import type { StoredMessage } from "./store.ts";

interface MessageField extends FilterField {
  /** The line of the tree that shows it. */
  line?: TreeField;
}

type Entry = Required<FilterEntry<MessageField>>;

/** These make fields that the layout's text does not spell out. */
const DERIVED_FROM = /min_range|res_(src|dst)_addr/;
const HEADER_WORDS = "header length type flags request multi ack dump seq port_id";

function plain(key: string, value: string | number, text: string = String(value)): MessageField {
  return { key, values: value === "" ? [] : [value], text };
}

/** A time is equal to itself cut to the second or the millisecond, with or without its date. */
function timeField(time: number): MessageField {
  if (Number.isNaN(time)) return plain("time", "");
  const full = formatTime(time), clock = full.slice(full.indexOf("T") + 1, -1);
  const values = [clock, clock.slice(0, -3), clock.slice(0, -7), full, `${full.slice(0, -8)}Z`];
  return { key: "time", values, text: clock };
}

function columnFields({ frame, time, bytes, fault, label }: StoredMessage): MessageField[] {
  const { protocol, command, direction, place, status } = label;
  const fields = [
    plain("frame", frame),
    timeField(time),
    plain("protocol", protocol),
    plain("command", command),
    plain("direction", direction),
    plain("where", place),
    plain("bytes", bytes.length),
  ];
  if (fault) fields.push(plain("error", fault.code, describeFault(fault)));
  if (status) fields.push({ key: "status", values: status, text: status[0] === 0 ? "" : status.join(" ") });
  if (protocol !== "mad" || !place) return fields;
  const [source, destination] = place.split(" > ");
  return [...fields, plain("source", source), plain("destination", destination)];
}

function splitLabel({ label }: TreeField): [key: string, value?: string] {
  const colon = label.indexOf(": ");
  return colon < 0 ? [label] : [label.slice(0, colon), label.slice(colon + 2)];
}

/** A branch's leaves by their keys. */
function leavesOf({ children }: TreeField): Map<string, { line: TreeField; value?: string }> {
  return new Map(children.map((line) => {
    const [key, value] = splitLabel(line);
    return [key, { line, value }];
  }));
}

/** The fields of the Resources view that a message spreads over several attributes. */
function derivedFields(branch: TreeField): MessageField[] {
  const derived = (key: string, values: FilterValue[], line: TreeField): MessageField[] => [
    { key, values, text: "", line },
  ];
  const [, side] = /^res_(src|dst)_addr$/.exec(branch.label) ?? [];
  if (side) {
    const leaves = leavesOf(branch), address = leaves.get("address"), port = leaves.get("port");
    if (!address?.value) return [];
    if (!port?.value) return derived(branch.label, [address.value], address.line);
    return [
      ...derived(branch.label, [address.value, `${address.value}:${port.value}`], address.line),
      ...derived(`res_${side}_port`, [port.value], port.line),
    ];
  }
  if (branch.label === "res_qp_entry") {
    const leaves = leavesOf(branch), from = leaves.get("min_range"), to = leaves.get("max_range");
    return from && to ? derived("res_lqpn", [{ from: Number(from.value), to: Number(to.value) }], branch) : [];
  }
  if (branch.label !== "stat_hwcounter_entry") return [];
  const leaves = leavesOf(branch);
  const name = leaves.get("stat_hwcounter_entry_name"), count = leaves.get("stat_hwcounter_entry_value");
  return name?.value && count?.value ? derived(name.value, [count.value], count.line) : [];
}

/** The QPs of an SRQ or a counter are one list of numbers, as in the Resources view. */
function isQpNumber({ label, children }: TreeField): boolean {
  return label === "res_qp_entry" && children.every((leaf) => /^(res_lqpn|min_range|max_range):/.test(leaf.label));
}

/** A branch such as `saturated` or a set of flags, whose lines are values without keys. */
function isBareList({ children }: TreeField): boolean {
  return children.every((line) => line.children.length === 0 && !line.label.includes(": "));
}

/** A branch that repeats is an entry of its own. Any other adds its fields to the entry that holds it. */
function addLines(entry: Entry, lines: TreeField[], prefix: string): void {
  const branches = Map.groupBy(lines.filter(({ children }) => children.length > 0), ({ label }) => label);
  for (const line of lines) {
    const [key, value] = splitLabel(line), path = prefix + key;
    if (line.children.length === 0) {
      const values = line.values ?? (value === undefined ? [] : [value]);
      entry.fields.push({ key, path, values, text: line.values ? `${key}: ${values[0]}` : line.label, line });
    } else if (isBareList(line)) {
      for (const element of line.children) {
        entry.fields.push({ key, path, values: [element.label], text: `${key}: ${element.label}`, line: element });
      }
    } else {
      const isEntry = branches.get(line.label)!.length > 1 && !(prefix.includes("_entry.") && isQpNumber(line));
      const inner: Entry = isEntry ? { fields: [], entries: [] } : entry;
      if (isEntry) entry.entries.push(inner);
      for (const field of derivedFields(line)) entry.fields.push({ ...field, path: prefix + field.key });
      inner.fields.push({ key: "", values: [], text: line.label, line });
      addLines(inner, line.children, `${path}.`);
    }
  }
}

/** What the core writes on a message's first line, and the tree does not repeat. */
function headlineFields(layout: string): MessageField[] {
  const headline = layout.slice(0, layout.indexOf("\n"));
  return [...headline.matchAll(/ (family|client|operation|big_endian|payload)=(\S+)/g)].map(([, key, value]) => (
    { ...plain(key, value), path: `header.${key}` }
  ));
}

function entryOf(message: StoredMessage, columns: MessageField[], layout: string, tree: TreeField[]): Entry {
  const entry: Entry = { fields: headlineFields(layout), entries: [] };
  addLines(entry, tree, "");
  const { protocol, command } = message.label;
  const names = protocol === "mad" ? command.split(" ") : [];
  for (const field of entry.fields) {
    // A column always wins its key, which `Query.decideBy` relies on.
    if (columns.some(({ key }) => key === (field.path ?? field.key).toLowerCase())) field.path = `fields.${field.key}`;
    const name = names[["header.class", "header.method", "header.attribute"].indexOf(field.path!)];
    if (name) field.values = [...field.values, name];
  }
  // In nldev `type` is a QP's. The header's is the command, which has a column.
  const fields = entry.fields.filter(({ path }) => protocol !== "nldev" || path !== "header.type");
  return { fields: [...columns, ...fields], entries: entry.entries };
}

/** The header's numbers that the layout's text lacks. */
function headerText({ bytes, label }: StoredMessage): string {
  if (label.protocol === "mad" || bytes.length < 16) return "";
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const numbers = [true, false].map((isLittleEndian) =>
    `${view.getUint32(0, isLittleEndian)} 0x${view.getUint16(4, isLittleEndian).toString(16)} ` +
    view.getUint32(12, isLittleEndian)
  );
  return `${HEADER_WORDS} ${numbers.join(" ")}`;
}

function columnText(columns: MessageField[]): string {
  return columns.map(({ key, values, text }) => `${key} ${values.join(" ")} ${text}`).join(" ");
}

export function matches(message: StoredMessage, query: Query): boolean {
  const columns = columnFields(message), answer = query.decideBy(columns);
  if (answer !== undefined) return answer;
  const layout = layoutOf(message);
  const quickAnswer = DERIVED_FROM.test(layout)
    ? undefined
    : query.decideBy(columns, `${columnText(columns)} ${headerText(message)} ${layout}`);
  return quickAnswer ?? query.match(entryOf(message, columns, layout, treeOf(message, layout))) !== undefined;
}

/** The line of `tree` that shows why the message matches. */
export function matchingLine(message: StoredMessage, tree: TreeField[], query: Query): TreeField | undefined {
  const fields = query.match(entryOf(message, columnFields(message), layoutOf(message), tree));
  const line = fields?.find(({ line }) => line)?.line;
  if (line) return line;
  // Two columns repeat a line of the tree.
  const hasMatched = (column: string): boolean => fields?.some(({ key }) => key === column) ?? false;
  if (message.fault && hasMatched("error")) return tree.find(({ label }) => label === describeFault(message.fault!));
  if (!hasMatched("status")) return undefined;
  return tree.find(({ label }) => label === "header")?.children.find(({ label }) => label.startsWith("status: "));
}
