import { printable } from "../../../../base/text/escape.ts";
import { plural } from "../../../../base/text/plural.ts";
import { formatClock, formatOffset } from "../../format.ts";
import type { History, PortHistory, TimelineEvent } from "../../model/history.ts";
import { portsAt, portsOf } from "../../model/places.ts";
import type { Links } from "../../page/view.ts";
import { h } from "../../widgets/dom.ts";
import { MARK_SYMBOLS, type Range } from "../../widgets/time-chart.ts";
import { card, link, shortTable, stateTone } from "./card.ts";
import { placeLabel } from "../events.ts";

/** A lane has this many places. What falls on one of them is drawn once. */
const SPAN_PLACES = 1000, EVENT_PLACES = 80;
const TICKS = 4, MAX_LINES = 8;

function lane(port: PortHistory, events: TimelineEvent[], [start, end]: Range, links: Links): HTMLElement[] {
  const share = (time: number): number => (time - start) / (end - start);
  const thinned = <Item>(
    items: Item[],
    placeOf: (item: Item) => string,
  ): Item[] => [...new Map(items.map((item) => [placeOf(item), item])).values()];
  const place = ([from, to]: Range): string =>
    `${Math.round(share(from) * SPAN_PLACES)} ${Math.round(share(to) * SPAN_PLACES)}`;
  const bar = (classes: string, [from, to]: Range, what: string, label?: string): HTMLElement =>
    h("span", {
      class: classes,
      style: `left: ${share(from) * 100}%; width: ${(share(to) - share(from)) * 100}%`,
      title: `${what} from ${formatClock(from)} to ${formatClock(to)}`,
    }, label && h("span", {}, label));
  const clusters = Map.groupBy(
    events,
    ({ time }) => Math.round(share(time) * EVENT_PLACES),
  );
  const marks = Array.from(clusters.values(), (cluster) => {
    const { time, readAt = time, tone } = cluster.find(({ tone }) => tone === "critical") ?? cluster[0];
    const title = cluster.slice(0, MAX_LINES).map(({ time, text }) => `${formatClock(time)} ${text}`).join("\n");
    // The list of events has the same links for the keyboard.
    return h("span", {
      class: `event ${tone}`,
      style: `left: ${share(time) * 100}%`,
      title,
      onclick: () => links.messagesAt(readAt),
    }, MARK_SYMBOLS.event);
  });
  return [
    link(port.label, () => links.countersOf({ portId: port.id }), "Its counters"),
    h(
      "div",
      { class: "lane" },
      ...thinned(port.states, ({ state, start, end }) => state + place([start, end])).map(({ state, start, end }) =>
        bar(`state ${stateTone(state)}`, [start, end], printable(state), printable(state))
      ),
      ...thinned(port.troubles, place).map((range) =>
        bar("trouble warning", range, "Error or congestion counters grew")
      ),
      ...marks,
    ),
  ];
}

export function timelineCard(history: History, links: Links): HTMLElement | false {
  const { range, moments, events } = history, [start, end] = range, allPorts = portsOf(history);
  const eventsOf = new Map(allPorts.map((port): [PortHistory, TimelineEvent[]] => [port, []]));
  for (const event of events) for (const port of portsAt(allPorts, event, event.time)) eventsOf.get(port)!.push(event);
  const ports = allPorts.filter((port) =>
    port.port !== null && (port.states.length > 0 || port.troubles.length > 0 || eventsOf.get(port)!.length > 0)
  );
  if (ports.length === 0 || (moments.length < 2 && events.length === 0)) return false;
  const ticks = Array.from(
    { length: TICKS + 1 },
    (_, i) =>
      h(
        "span",
        { class: i % 2 === 1 && "minor" },
        formatClock(start + (end - start) * i / TICKS, end - start < 10_000 ? 3 : 0),
      ),
  );
  const key = h(
    "span",
    { class: "key quiet" },
    `${MARK_SYMBOLS.event} event`,
    h("span", { class: "trouble warning" }),
    "errors grew",
  );
  return card(
    ["Time line", key],
    h(
      "div",
      { class: "timeline" },
      ...ports.flatMap((port) => lane(port, eventsOf.get(port)!, range, links)),
      h("span", { class: "quiet" }, "UTC"),
      h("div", { class: "ticks quiet" }, ...ticks),
    ),
  );
}

export function eventsCard(history: History, links: Links): HTMLElement | false {
  const { events, eventCount, range: [start] } = history, ports = portsOf(history);
  const title = eventCount > events.length
    ? `Events: the first ${events.length} of ${plural(eventCount, "event")}`
    : "Events";
  return events.length > 0 && card(
    title,
    shortTable(events, 12, (event) => [
      link(formatClock(event.time), () => links.messagesAt(event.readAt ?? event.time), "The message that shows it"),
      link(formatOffset(event.time - start), () => links.resourcesAt(event.time), "The resources at that moment"),
      placeLabel(event, ports, event.time),
      h("span", { class: `event-text ${event.tone}` }, event.text),
    ]),
  );
}
