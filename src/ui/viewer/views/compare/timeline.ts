// What happened on all hosts, in one order of time.
import type { FleetReport, TimelineEntry } from "../../../../analysis/compare/report.ts";
import { printable } from "../../../../base/text/escape.ts";
import { portName } from "../../../../base/text/port-name.ts";
import { formatToSecond } from "../../../../base/time.ts";
import { formatClock } from "../../format.ts";
import { type Child, h } from "../../widgets/dom.ts";
import { badge, card, link, shortTable } from "../overview/card.ts";
import { SEVERITY_TONES } from "../verdict.ts";
import type { OpenHost } from "./hosts.ts";

const FEW_ENTRIES = 12;

export function timelineCard({ timeline }: FleetReport, open: OpenHost): HTMLElement | false {
  if (timeline.length === 0) return false;
  const first = timeline[0].time, span = timeline.at(-1)!.time - first;
  const cellsOf = (entry: TimelineEntry): Child[] => {
    const { time, host, severity, summary, in_common_stretch } = entry;
    const tone = SEVERITY_TONES[severity];
    return [
      h("span", { title: formatToSecond(time) }, formatClock(time, 0) + (in_common_stretch ? "" : " *")),
      h("span", { class: "quiet" }, `+${((time - first) / 1000).toFixed(1)} s`),
      h("span", { class: `moment minor ${tone}`, style: `--at: ${span > 0 ? (time - first) / span : 0}` }),
      badge(severity, tone),
      h(
        "span",
        {},
        link(printable(host), () => open(host), "Open this host"),
        printable(`${portName(entry) && ` ${portName(entry)}`}: ${summary}`),
      ),
    ];
  };
  const element = card(
    "Time line, by each host's own clock",
    shortTable(timeline, FEW_ENTRIES, cellsOf),
    timeline.some(({ in_common_stretch }) => !in_common_stretch) &&
      h("p", { class: "quiet" }, "* Not all hosts were being recorded then."),
  );
  element.classList.add("fleet-timeline");
  return element;
}
