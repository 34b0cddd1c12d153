import { formatBitRate, formatCount, formatPerSecond } from "../../../base/units.ts";
import { countOf, formatClock, formatInterval } from "../format.ts";
import type { CounterKey, CounterTarget, History, PortHistory } from "../model/history.ts";
import { sampledRange } from "../model/moments.ts";
import { portsAt, portsOf } from "../model/places.ts";
import { eventMark } from "./events.ts";
import type { Capture } from "../page/capture.ts";
import { exportButtons } from "../page/download.ts";
import type { Links, View } from "../page/view.ts";
import { whenReplayed } from "../page/when-replayed.ts";
import type { Sort } from "../table.ts";
import { button, emptyState, fill, filterBox, h } from "../widgets/dom.ts";
import { Grid } from "../widgets/grid.ts";
import { type ChartData, type Mark, MARK_SYMBOLS, type Range, TimeChart } from "../widgets/time-chart.ts";
import type { CounterCharts } from "../counters/report.ts";
import { formatRate } from "../counters/units.ts";

const ALL_PORTS = "all";
/** Milliseconds. */
const NARROWEST = 10;
/** Pixels, as in the style sheets. */
const NARROW_WINDOW = 720;

function formatBits(bitsPerSecond: number): string {
  return formatBitRate(bitsPerSecond / 8);
}

export class CountersView implements View {
  readonly element = h("div", { class: "view counters" });
  readonly #capture: Capture;
  readonly #port = h("select", { "aria-label": "Port", onchange: () => this.#showPort(undefined) });
  readonly #filter = filterBox("Filter counters", "retry  category=loss", () => this.#arrange());
  readonly #withIdle = h("input", { type: "checkbox", onchange: () => this.#arrange() });
  readonly #rangeText = h("span", { class: "quiet range", role: "status" });
  readonly #sampledText = h("span", { class: "quiet sampled minor" });
  readonly #count = h("span", { class: "count" });
  readonly #nothing = h("div", { class: "overlay" });
  readonly #backToErrors = button("Back to errors", () => this.#deselect(), { class: "link" });
  readonly #throughput: TimeChart;
  readonly #second: TimeChart;
  readonly #grid: Grid;
  #history: History | undefined;
  #charts: CounterCharts | undefined;
  #marks: Mark[] = [];
  #range: Range = [0, 1];
  #sort: Sort | undefined;
  #selected: CounterKey | undefined;

  constructor(capture: Capture, links: Links) {
    this.#capture = capture;
    const onZoom = (range?: Range): void => this.#zoomTo(range);
    const height = Math.max(100, Math.round(innerHeight * (innerWidth > NARROW_WINDOW ? 0.2 : 0.15)));
    this.#throughput = new TimeChart({ height, shows: "rates", onZoom }, capture.signal);
    this.#second = new TimeChart({ height, shows: "rates", onZoom }, capture.signal);
    this.#grid = new Grid({
      label: "Counters",
      fetch: (start, count) => capture.replay.counterRows(start, count),
      onSelect: ({ id }) => this.#showCounter(id),
      onSort: (sort) => {
        this.#sort = sort;
        this.#arrange();
      },
    });
    // A chart's caption can take another line, and push the selected row out of view.
    new ResizeObserver(() => this.#grid.revealSelected()).observe(this.#grid.element);
    whenReplayed(capture, this.element, (history) => this.#build(history, links));
  }

  onKey(key: string): void {
    const [start, end] = this.#range, width = end - start;
    const moves: Record<string, Range | undefined> = {
      "+": [start + width / 4, end - width / 4],
      "-": [start - width / 2, end + width / 2],
      "[": [start - width / 4, end - width / 4],
      "]": [start + width / 4, end + width / 4],
      "0": undefined,
    };
    moves["="] = moves["+"];
    if (key in moves) this.#zoomTo(moves[key]);
  }

  /** Whatever was zoomed to or filtered before is dropped, since it could hide the target. */
  showTarget({ portId, range, counter }: CounterTarget): void {
    if (!this.#history) return;
    this.#port.value = String(portId ?? ALL_PORTS);
    this.#filter.value = "";
    this.#range = this.#withinCapture(range);
    this.#showPort(counter);
  }

  #ports(): PortHistory[] {
    return this.#history ? portsOf(this.#history) : [];
  }

  #portId(): number | undefined {
    return this.#port.value === ALL_PORTS ? undefined : Number(this.#port.value);
  }

  #build(history: History, links: Links): void {
    if (!history.hasCounters) {
      const advice = "`rdmamon record FILE` samples them; so does `rdmamon counters --write FILE`.";
      return fill(this.element, emptyState("This capture has no counters", advice));
    }
    this.#history = history;
    this.#range = history.range;
    const options = this.#ports().map(({ id, label }) => h("option", { value: id }, label));
    fill(this.#port, h("option", { value: ALL_PORTS }, "All ports"), ...options);
    const zoom = (label: string, name: string, key: string): HTMLElement =>
      button(label, () => this.onKey(key), { "aria-label": name, title: `${name}. Key: ${key}` });
    const { event, reset, saturated } = MARK_SYMBOLS;
    fill(
      this.element,
      h(
        "div",
        { class: "bar" },
        this.#port,
        h(
          "span",
          { class: "buttons" },
          zoom("+", "Zoom in", "+"),
          zoom("−", "Zoom out", "-"),
          zoom("Whole", "Whole capture", "0"),
        ),
        this.#rangeText,
        button("Messages", () => links.messagesAt(this.#range[0]), {
          class: "link minor",
          title: "From the start of this time",
        }),
        button("Resources", () => links.resourcesAt(this.#range[1]), {
          class: "link minor",
          title: "At the end of this time",
        }),
        h(
          "span",
          { class: "count minor" },
          `Drag to zoom\u2003${event} event\u2003${reset} reset\u2003${saturated} saturated`,
        ),
      ),
      h("div", { class: "charts" }, this.#throughput.element, this.#second.element),
      h(
        "div",
        { class: "bar" },
        this.#filter,
        h("label", {}, this.#withIdle, "Unchanged too"),
        this.#sampledText,
        this.#count,
        exportButtons(this.#capture, () => this.#exportName(), this.#capture.replay.exportCounters),
      ),
      h("div", { class: "table" }, this.#grid.element, this.#nothing),
    );
    this.#showPort(undefined);
  }

  async #showPort(selected: CounterKey | undefined): Promise<void> {
    const id = this.#portId(), ports = this.#ports();
    this.#selected = selected;
    const charts = this.#charts = await this.#capture.replay.counterCharts(id);
    const events = this.#history!.events.filter((event) =>
      !event.isOfCounters && (id === undefined || portsAt(ports, event, event.time).some((port) => port.id === id))
    );
    this.#marks = [...events.map((event) => eventMark(event, ports)), ...charts.resets];
    this.#draw(this.#throughput, { title: "Throughput", format: formatBits, ...charts.throughput });
    this.#showErrors();
    const position = await this.#arrange();
    if (position >= 0) this.#grid.select(position);
  }

  /** The button that does this goes away, so the focus moves to the table. */
  #deselect(): void {
    this.#selected = undefined;
    this.#grid.element.focus();
    this.#showErrors();
    this.#arrange();
  }

  #draw(chart: TimeChart, data: ChartData & { saturations: Mark[] }): void {
    chart.show(data, this.#range);
    chart.setMarks([...this.#marks, ...data.saturations]);
  }

  #showErrors(): void {
    // One link going down matters as much as a thousand repeated packets, and must not vanish beside them.
    const { errors } = this.#charts!, isLogarithmic = errors.series.length > 1;
    const title = `Errors and congestion${isLogarithmic ? ", log scale" : ""}`;
    this.#draw(this.#second, { title, format: formatPerSecond, isLogarithmic, ...errors });
  }

  async #showCounter(row: number): Promise<void> {
    const chart = await this.#capture.replay.counterChart(row);
    this.#selected = chart.key;
    const { series: [{ isLevel }], unit } = chart;
    const format = isLevel ? formatCount : unit === "bytes" ? formatBits : (rate: number) => formatRate(rate, unit);
    this.#draw(this.#second, { ...chart, title: "Selected", format, note: this.#backToErrors });
  }

  /** Keeps the range's width where it can. */
  #withinCapture(range: Range | undefined): Range {
    const [first, last] = this.#history!.range, [start, end] = range ?? [first, last];
    const width = Math.min(Math.max(end - start, NARROWEST), last - first);
    const from = Math.max(first, Math.min(start, last - width));
    return width === last - first ? [first, last] : [from, from + width];
  }

  #zoomTo(range: Range | undefined): void {
    if (!this.#history) return;
    this.#range = this.#withinCapture(range);
    for (const chart of [this.#throughput, this.#second]) chart.setRange(this.#range);
    this.#arrange();
  }

  #sampledRange(): Range {
    return sampledRange(this.#history!.moments, this.#range);
  }

  /** An export of a part of the capture says which. */
  #exportName(): string {
    const isWhole = this.#range.every((time, i) => time === this.#history!.range[i]);
    const times = isWhole ? [] : this.#sampledRange().map((time) => formatClock(time).replaceAll(":", ""));
    return ["counters", ...times].join("-");
  }

  /** Returns the position of the selected counter, or -1. */
  async #arrange(): Promise<number> {
    const range = this.#range, [start, end] = range, [first, last] = this.#sampledRange();
    const table = await this.#capture.replay.arrangeCounters(
      { portId: this.#portId(), range, withIdle: this.#withIdle.checked, selected: this.#selected },
      { filter: this.#filter.value, sort: this.#sort },
    );
    this.#rangeText.textContent = `${formatClock(start)} to ${formatClock(end)} UTC (${formatInterval(end - start)})`;
    this.#sampledText.textContent = first < last
      ? `Samples of ${formatClock(first)} to ${formatClock(last)}`
      : `One sample, at ${formatClock(last)}`;
    this.#count.textContent = countOf(table.matched, table.total, "counter");
    this.#grid.setColumns(table.columns, this.#sort);
    this.#grid.update(table.count, table.selected);
    fill(
      this.#nothing,
      table.count === 0 && emptyState(table.total > 0 ? "No counter matches" : "No counter changed in this time"),
    );
    return table.selected;
  }
}
