import { plural } from "../../../../base/text/plural.ts";
import { printable } from "../../../../base/text/escape.ts";
import { formatTime, timeOf } from "../../../../base/time.ts";
import { formatBytes } from "../../../../base/units.ts";
import { formatInterval } from "../../format.ts";
import type { History } from "../../model/history.ts";
import type { Capture } from "../../page/capture.ts";
import type { Links, View } from "../../page/view.ts";
import { whenReplayed } from "../../page/when-replayed.ts";
import { type Child, emptyState, facts, fill, h } from "../../widgets/dom.ts";
import { card } from "./card.ts";
import { contentsCards } from "./contents.ts";
import { deviceCard } from "./devices.ts";
import { findingsCard } from "./findings.ts";
import { eventsCard, timelineCard } from "./timeline.ts";

/** The replay sees only netlink and PerfMgt, but only it can tell how long a capture took whose clock was set. */
function spanOf({ range, jumps, summary: { first, last } }: History): string | undefined {
  if (!first || !last) return undefined;
  const [start, end] = jumps.length > 0 ? range : [timeOf(first), timeOf(last)];
  const began = `${formatTime(start).slice(0, 19).replace("T", " ")} UTC`;
  return end > start ? `${began}, for ${formatInterval(end - start)}` : began;
}

function headline(capture: Capture, history: History): HTMLElement {
  const { host, summary: { packets, messages } } = history;
  const size = `${messages > 0 ? `${plural(messages, "message")} in ` : ""}${plural(packets, "packet")}, ${
    formatBytes(capture.file.size)
  }`;
  const parts = [host.kernel && `Linux ${printable(host.kernel)}`, spanOf(history), size];
  return h(
    "div",
    { class: "headline" },
    h("h1", {}, host.hostname ? printable(host.hostname) : capture.name),
    ...parts.map((part) => part && h("span", { class: "quiet" }, part)),
  );
}

export class OverviewView implements View {
  readonly element = h("div", { class: "view overview" });

  constructor(capture: Capture, links: Links) {
    whenReplayed(capture, this.element, (history) => {
      const { summary, health } = history;
      if (summary.messages === 0 && summary.transport.packets === 0 && history.devices.length === 0) {
        return fill(this.element, emptyState("Nothing to show", "Drop another capture here, or press o."));
      }
      const column = (...cards: Child[]): HTMLElement => h("div", { class: "column" }, ...cards);
      const hasVerdict = history.devices.length > 0 || typeof health !== "string";
      const contents = contentsCards(summary, links);
      fill(
        this.element,
        headline(capture, history),
        timelineCard(history, links),
        h(
          "div",
          { class: "columns" },
          column(
            hasVerdict && findingsCard(history, links),
            ...contents.fabric,
            eventsCard(history, links),
          ),
          column(
            ...history.devices.map((device) => deviceCard(device, links)),
            history.system.length > 0 && card("System", facts(history.system)),
            ...contents.counts,
          ),
        ),
      );
    });
  }
}
