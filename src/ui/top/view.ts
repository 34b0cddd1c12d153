// What the user has chosen to see, and how keys change it.
import { portName } from "../../base/text/port-name.ts";
import type { Snapshot, WatchedPort } from "./monitor.ts";

const SORT_VALUES = {
  name: () => 0,
  tx: ({ traffic }) => traffic.transmit_bytes.last.rate,
  rx: ({ traffic }) => traffic.receive_bytes.last.rate,
  errors: ({ errors }) => errors,
} satisfies Record<string, (port: WatchedPort) => number | undefined>;

export type SortKey = keyof typeof SORT_VALUES;
const SORT_KEYS = Object.keys(SORT_VALUES) as SortKey[];
export const PANES = ["ports", "counters", "processes", "events"] as const;
export type Pane = (typeof PANES)[number];

export interface View {
  /** The `id` of a port, which follows it through sorting and renames. */
  selected?: number;
  sort: SortKey;
  isReversed: boolean;
  filter: string;
  isTyping: boolean;
  isPaused: boolean;
  showsHelp: boolean;
  /** The pane that has the screen to itself. */
  zoom?: Pane;
}

export const INITIAL_VIEW: View = {
  sort: "name",
  isReversed: false,
  filter: "",
  isTyping: false,
  isPaused: false,
  showsHelp: false,
};

export function matchesFilter(port: WatchedPort, filter: string): boolean {
  return [portName(port), port.netdev, port.state].some((text) => text?.toLowerCase().includes(filter.toLowerCase()));
}

const byName = new Intl.Collator("en", { numeric: true }).compare;

/** The rows of the ports pane, in order. */
export function shownPorts({ ports }: Snapshot, { sort, isReversed, filter }: View): WatchedPort[] {
  const value = (port: WatchedPort): number => SORT_VALUES[sort](port) ?? -1;
  const shown = ports.filter((port) => port.port !== null && matchesFilter(port, filter))
    .sort((a, b) => value(b) - value(a) || byName(a.device, b.device) || a.port! - b.port!);
  return isReversed ? shown.reverse() : shown;
}

/** The first port stands in for one that has gone or is filtered out. */
export function selectedPort(shown: readonly WatchedPort[], { selected }: View): WatchedPort | undefined {
  return shown.find(({ id }) => id === selected) ?? shown[0];
}

const PAGE = 10;
const MOVES: ReadonlyMap<string, number> = new Map(Object.entries({
  ...{ up: -1, k: -1, down: 1, j: 1 },
  ...{ "page-up": -PAGE, "page-down": PAGE },
  ...{ home: -Infinity, g: -Infinity, end: Infinity, G: Infinity },
}));

function typed(view: View, key: string): Partial<View> {
  if (key === "enter") return { isTyping: false };
  if (key === "escape") return { isTyping: false, filter: "" };
  if (key === "backspace") return { filter: [...view.filter].slice(0, -1).join("") };
  return [...key].length === 1 ? { filter: view.filter + key } : {};
}

function commanded(view: View, key: string): Partial<View> {
  switch (key) {
    case "s":
      return { sort: SORT_KEYS[(SORT_KEYS.indexOf(view.sort) + 1) % SORT_KEYS.length], isReversed: false };
    case "r":
      return { isReversed: !view.isReversed };
    case "/":
      return { isTyping: true };
    case "escape":
      return { filter: "", zoom: undefined };
    case " ":
    case "p":
      return { isPaused: !view.isPaused };
    case "tab":
      return { zoom: PANES[PANES.indexOf(view.zoom!) + 1] };
    case "?":
    case "h":
    case "f1":
      return { showsHelp: true };
    default:
      return {};
  }
}

/** The view after a key from `parseKeys`, or undefined to quit. */
export function press(view: View, key: string, snapshot: Snapshot): View | undefined {
  if (key === "ctrl-c" || (key === "q" && !view.isTyping && !view.showsHelp)) return undefined;
  if (view.showsHelp) return { ...view, showsHelp: false };
  const move = view.isTyping && key.length === 1 ? undefined : MOVES.get(key);
  if (move === undefined) return { ...view, ...view.isTyping ? typed(view, key) : commanded(view, key) };
  const shown = shownPorts(snapshot, view), index = shown.indexOf(selectedPort(shown, view)!) + move;
  return { ...view, selected: shown[Math.max(0, Math.min(index, shown.length - 1))]?.id };
}
