// Puts the panes together: on a screen of a given size, or as plain text of any length.
import { isActive } from "../../analysis/sampling/changes.ts";
import { formatToSecond } from "../../base/time.ts";
import { plural } from "../../base/text/plural.ts";
import { bar } from "./grid.ts";
import { type Line, paint, span } from "./line.ts";
import type { Snapshot } from "./monitor.ts";
import { clockTime, countersPane, eventsPane, type PaneContent, portsPane, processesPane } from "./panes.ts";
import { INITIAL_VIEW, matchesFilter, PANES, selectedPort, shownPorts, type View } from "./view.ts";

export interface ScreenSize {
  columns: number;
  rows: number;
}

const NO_PORTS = "No RDMA port. One that is added will appear here.";
const HELP: readonly (readonly [string, string])[] = [
  ["Up Down j k", "Select a port; also PgUp, PgDn, Home and End"],
  ["s", "Sort ports by name, TX, RX or errors"],
  ["r", "Reverse the order"],
  ["/", "Filter by port, netdev or state; Esc clears it"],
  ["Tab", "Give the whole screen to each pane in turn"],
  ["Space p", "Pause, and go on"],
  ["? h", "This help; any key closes it"],
  ["q Ctrl-C", "Quit"],
  ["", ""],
  ["TX RX %", "Throughput, and its share of the link's speed"],
  ["ERR", "Errors since top started; congestion is not among them"],
  ["TX+RX", "Recent throughput, scaled to that port's own peak"],
  ["COUNTERS", "Every port's errors of the last minute, then the selected"],
  ["", "port's other counters"],
  ["(+12)", "Growth since the process was first seen"],
  ["(leak?)", "It keeps gaining resources and has freed none"],
  ["-", "Unknown, which is not zero"],
];

function titleLine({ hostname, ports, devices }: Snapshot, time: string): Line {
  const real = ports.filter(({ port }) => port !== null), active = real.filter(isActive).length;
  const failing = devices.filter(({ errors }) => errors.length > 0).length;
  return [
    span("rdmamon top", "title"),
    span(`  ${[hostname, time].filter(Boolean).join("  ")}  ${active} of ${plural(real.length, "port")} active`),
    span(failing > 0 ? `  ${plural(failing, "device")} unreadable` : "", "bad"),
  ];
}

function keysLine({ isTyping, filter, sort, isReversed, isPaused }: View, hasEnded: boolean): Line {
  if (isTyping) return [span(`/${filter}_`, "title"), span("  Enter keeps the filter, Esc clears it", "faint")];
  const keys = [
    ["q", "quit"],
    ["?", "help"],
    ["s", `sort: ${sort}${isReversed ? ", reversed" : ""}`],
    ["/", filter ? `filter: ${filter}` : "filter"],
    ["Space", isPaused ? "go on" : "pause"],
    ["Tab", "zoom"],
  ];
  const state = hasEnded ? "END OF CAPTURE  " : isPaused ? "PAUSED  " : "";
  return [span(state, "warning"), ...keys.flatMap(([key, does]) => [span(key, "title"), span(` ${does}  `)])];
}

/** Deals out `room` lines in turn to the panes that want more, with two a turn for the first. */
function share(panes: readonly PaneContent[], room: number): number[] {
  const heights = panes.map(() => 0), turns = [0, ...panes.keys()];
  for (let wanted = true; wanted && room > 0;) {
    wanted = false;
    for (const i of turns) {
      // A heading is of no use without a row.
      const more = heights[i] === 0 ? 2 : 1;
      if (heights[i] >= panes[i].height || more > room) continue;
      [heights[i], room, wanted] = [heights[i] + more, room - more, true];
    }
  }
  return heights;
}

function panesOf(snapshot: Snapshot, view: View, marks: string): PaneContent[] {
  const shown = shownPorts(snapshot, view), selected = selectedPort(shown, view);
  const device = snapshot.devices.find(({ name }) => name === selected?.device);
  const all = [
    portsPane(shown, selected, marks, view.filter ? `No port matches "${view.filter}". Esc clears it.` : NO_PORTS),
    countersPane(snapshot.ports.filter((port) => matchesFilter(port, view.filter)), (port) => port === selected),
    processesPane(device, snapshot.usage.get(device?.netlink?.index ?? NaN)),
    eventsPane(snapshot.events),
  ];
  return view.zoom ? [all[PANES.indexOf(view.zoom)]] : all;
}

function body(panes: readonly PaneContent[], width: number, room: number): Line[] {
  // Blank lines between panes are the first thing to go.
  const isAiry = room >= 28 || panes.reduce((sum, { height }) => sum + height + 1, 0) <= room;
  const heights = share(panes, isAiry ? room - panes.length : room);
  return panes.flatMap((pane, i) => heights[i] > 0 ? [...isAiry ? [[]] : [], ...pane.lines(width, heights[i])] : []);
}

/** Exactly `rows` lines. `marks` are the sparkline's, lowest first. */
export function screenFrame(
  snapshot: Snapshot,
  view: View,
  { columns, rows }: ScreenSize,
  { marks, hasEnded }: { marks: string; hasEnded: boolean },
): Line[] {
  const room = Math.max(0, rows - 2);
  const lines = view.showsHelp
    ? [bar("HELP", columns), ...HELP.map(([keys, does]) => [span(` ${keys.padEnd(14)}`, "title"), span(does)])]
    : body(panesOf(snapshot, view, marks), columns, room);
  const filled = Array.from({ length: room }, (_, i) => lines[i] ?? []);
  return [titleLine(snapshot, clockTime(snapshot.time)), ...filled, keysLine(view, hasEnded)].slice(0, rows);
}

/** Every port and counter, the processes of every device that has some, and `events`, with nothing cut. */
export function plainFrame(snapshot: Snapshot, events: Snapshot["events"], marks: string): string {
  const processes = snapshot.devices.flatMap((device) => {
    const usage = snapshot.usage.get(device.netlink?.index ?? NaN);
    const isUsed = usage?.owners.some(({ owner }) => owner !== "kernel") || device.errors.length > 0;
    return isUsed ? [processesPane(device, usage)] : [];
  });
  const panes = [
    portsPane(shownPorts(snapshot, INITIAL_VIEW), undefined, marks, NO_PORTS),
    ...snapshot.ports.some(({ growing }) => growing.length > 0) ? [countersPane(snapshot.ports, () => true)] : [],
    ...processes,
    ...events.length > 0 ? [eventsPane(events)] : [],
  ];
  const lines = panes.flatMap((pane) => [...pane.lines(Infinity, pane.height), []]);
  return [titleLine(snapshot, formatToSecond(snapshot.time)), ...lines]
    .map((line) => `${paint(line, Infinity, false)}\n`).join("");
}
