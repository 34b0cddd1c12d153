// One flow: its causes, its chart, its story, and the packet that was chosen in any of them.
import { flowName } from "../../../../analysis/flows/findings.ts";
import type { FlowCause, FlowEvent } from "../../../../analysis/flows/types.ts";
import type { Period } from "../../flows/sequence.ts";
import type { FlowService, FlowTrace } from "../../flows/service.ts";
import type { Remote } from "../../rpc.ts";
import type { Column, TableRow, Tone } from "../../table.ts";
import { fill, h, prose } from "../../widgets/dom.ts";
import { FieldTree } from "../../widgets/field-tree.ts";
import { Grid } from "../../widgets/grid.ts";
import { HexPane } from "../../widgets/hex-pane.ts";
import { badge, link } from "../overview/card.ts";
import { SequenceChart } from "./sequence-chart.ts";

const EVENT_COLUMNS: Column[] = [
  { title: "frame", width: 8, isNumeric: true },
  { title: "time (UTC)", width: 15, isMinor: true },
  { title: "event", width: 120 },
];
const EVENT_TONES: Readonly<Record<string, Tone | undefined>> = {
  nak: "critical",
  psn_reused: "critical",
  too_big: "critical",
  gap: "warning",
  retransmission: "warning",
  stall: "warning",
};

function eventRow({ frame, time, event, summary }: FlowEvent): TableRow {
  return { id: frame, cells: [String(frame), time?.slice(11, 26) ?? "", summary], tone: EVENT_TONES[event] };
}

export class FlowDetail {
  readonly element: HTMLElement;
  readonly #service: Remote<FlowService>;
  readonly #causes = h("div", { class: "causes" });
  readonly #chart: SequenceChart;
  readonly #story = new Grid({
    label: "Events",
    fetch: (start, count) => Promise.resolve(this.#trace?.events.slice(start, start + count).map(eventRow) ?? []),
    onSelect: ({ id }) => this.#showPacket(id),
  });
  readonly #packetTitle = h("div", { class: "bar detail-title packet-title" });
  readonly #tree = new FieldTree("Fields", ({ offset, length }) => this.#hex.mark(offset, length));
  readonly #hex: HexPane = new HexPane("Bytes", (offset) => this.#tree.selectByte(offset));
  #row = -1;
  #trace: FlowTrace | undefined;

  constructor(service: Remote<FlowService>, closing: AbortSignal) {
    this.#service = service;
    this.#chart = new SequenceChart(
      { onPick: (frame) => this.#showPacket(frame), onZoom: (period) => this.#zoom(period) },
      closing,
    );
    this.#story.setColumns(EVENT_COLUMNS);
    const panes = h("div", { class: "panes" }, this.#tree.element, this.#hex.element);
    this.element = h(
      "div",
      { class: "detail", hidden: true },
      this.#causes,
      h("div", { class: "charts" }, this.#chart.element),
      h("div", { class: "story" }, this.#story.element, h("div", { class: "packet" }, this.#packetTitle, panes)),
    );
  }

  async show(row: number): Promise<void> {
    this.element.hidden = false;
    if (row === this.#row) return;
    this.#row = row;
    const flow = await this.#service.flow(row);
    if (row !== this.#row) return;
    const causes = flow.causes.map((cause) => this.#cause(cause));
    fill(
      this.#causes,
      h("h2", {}, flowName(flow)),
      causes.length === 0 && h("p", {}, "No problem was found."),
      ...causes,
    );
    this.#chart.clear();
    this.#setTrace(undefined);
    this.#showPacket(flow.causes[0]?.frame ?? flow.first_frame);
    const trace = await this.#service.trace(row);
    if (!trace || row !== this.#row) return;
    this.#setTrace(trace);
    await this.#zoom();
  }

  #setTrace(trace: FlowTrace | undefined): void {
    this.#trace = trace;
    this.#story.update(trace?.events.length ?? 0, -1);
  }

  #cause({ problem, severity, summary, frame, advice }: FlowCause): HTMLElement {
    return h(
      "p",
      {},
      badge(problem, severity === "note" ? "quiet" : severity),
      ` ${summary} `,
      link(`Frame ${frame}`, () => this.#showPacket(frame)),
      h("span", { class: "quiet advice" }, ...prose(advice)),
    );
  }

  async #zoom(period?: Period): Promise<void> {
    const whole = this.#trace;
    if (!whole) return;
    const shown = period && whole.isThinned ? await this.#service.trace(this.#row, period) : whole;
    if (!shown || whole !== this.#trace) return;
    const origin = Math.min(...Object.values(whole.points).map(([first]) => first?.time ?? Infinity));
    this.#chart.show(shown, Number.isFinite(origin) ? origin : 0, period);
  }

  async #showPacket(frame: number): Promise<void> {
    this.#chart.select(frame);
    const packet = await this.#service.packet(frame);
    if (!packet) return;
    // The headline starts with the frame, the time and the protocol.
    const what = packet.headline.split(" ").slice(3).join(" ");
    fill(this.#packetTitle, h("strong", {}, `Frame ${frame}`), h("span", {}, what));
    this.#hex.show(packet.bytes);
    this.#tree.show(packet.fields);
  }
}
