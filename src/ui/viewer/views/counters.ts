import { formatBitRate, formatCount, formatPerSecond } from "../../../base/units.ts";
import { countOf, formatClock, formatInterval } from "../format.ts";
import type { History, PortHistory } from "../model/history.ts";
import { concerns, eventMark } from "./events.ts";
import type { Capture } from "../page/capture.ts";
import { exportButtons } from "../page/download.ts";
import type { Links, View } from "../page/view.ts";
import { whenReplayed } from "../page/when-replayed.ts";
import type { Sort } from "../table.ts";
import { button, emptyState, fill, filterBox, h } from "../widgets/dom.ts";
import { Grid } from "../widgets/grid.ts";
import { type ChartData, type Mark, MARK_SYMBOLS, type Range, TimeChart } from "../widgets/time-chart.ts";
import type { CounterCharts } from "../counters/report.ts";

const ALL_PORTS = "all";
/** Milliseconds. */
const NARROWEST = 10;

function formatBits(bitsPerSecond: number): string {
  return formatBitRate(bitsPerSecond / 8);
}

export class CountersView implements View {
  readonly element = h("div", { class: "view counters" });
  readonly #capture: Capture;
  readonly #port = h("select", { "aria-label": "Port", onchange: () => this.#showPort() });
  readonly #filter = filterBox("Filter counters", "retry  category=loss", () => this.#arrange());
  readonly #withIdle = h("input", { type: "checkbox", onchange: () => this.#arrange() });
  readonly #rangeText = h("span", { class: "quiet range", role: "status" });
  readonly #count = h("span", { class: "count" });
  readonly #nothing = h("div", { class: "overlay" });
  readonly #backToErrors = button("Back to errors", () => this.#showErrors(), { class: "link" });
  readonly #throughput: TimeChart;
  readonly #second: TimeChart;
  readonly #grid: Grid;
  #history: History | undefined;
  #charts: CounterCharts | undefined;
  #marks: Mark[] = [];
  #range: Range = [0, 1];
  #sort: Sort | undefined;

  constructor(capture: Capture, links: Links) {
    this.#capture = capture;
    const onZoom = (range?: Range): void => this.#zoomTo(range);
    const height = (share: number): number => Math.max(110, Math.round(innerHeight * share));
    this.#throughput = new TimeChart({ height: height(0.2), shows: "rates", onZoom }, capture.signal);
    this.#second = new TimeChart({ height: height(0.2), shows: "rates", onZoom }, capture.signal);
    this.#grid = new Grid({
      label: "Counters",
      fetch: (start, count) => capture.replay.counterRows(start, count),
      onSelect: ({ id }) => this.#showCounter(id),
      onSort: (sort) => {
        this.#sort = sort;
        this.#arrange();
      },
    });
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

  showPort(device: string, port?: number): void {
    this.#port.value = String(this.#ports().find((other) => concerns({ device, port }, other))?.id ?? ALL_PORTS);
    this.#showPort();
  }

  #ports(): PortHistory[] {
    return this.#history?.devices.flatMap(({ ports }) => ports) ?? [];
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
          class: "link",
          title: "From the start of this time",
        }),
        button("Resources", () => links.resourcesAt(this.#range[1]), {
          class: "link",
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
        this.#count,
        exportButtons(this.#capture, () => "counters", this.#capture.replay.exportCounters),
      ),
      h("div", { class: "table" }, this.#grid.element, this.#nothing),
    );
    this.#showPort();
  }

  async #showPort(): Promise<void> {
    if (!this.#history) return;
    const id = this.#portId(), port = this.#ports().find((port) => port.id === id);
    const charts = this.#charts = await this.#capture.replay.counterCharts(id, this.#history.range);
    const events = this.#history.events.filter((event) => !event.isOfCounters && (!port || concerns(event, port)));
    this.#marks = [...events.map(eventMark), ...charts.resets];
    this.#draw(this.#throughput, { title: "Throughput", format: formatBits, ...charts.throughput });
    this.#showErrors();
    await this.#arrange();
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
    const format = chart.isGauge ? formatCount : chart.unit === "bytes" ? formatBits : formatPerSecond;
    this.#draw(this.#second, { ...chart, title: "Selected counter", format, note: this.#backToErrors });
  }

  /** Keeps the range's width where it can, and stays within the capture. */
  #zoomTo(range: Range | undefined): void {
    if (!this.#history) return;
    const [first, last] = this.#history.range, [start, end] = range ?? [first, last];
    const width = Math.min(Math.max(end - start, NARROWEST), last - first);
    const from = Math.max(first, Math.min(start, last - width));
    this.#range = width === last - first ? [first, last] : [from, from + width];
    for (const chart of [this.#throughput, this.#second]) chart.setRange(this.#range);
    this.#arrange();
  }

  async #arrange(): Promise<void> {
    const [start, end] = this.#range, how = { filter: this.#filter.value, sort: this.#sort };
    const table = await this.#capture.replay.arrangeCounters(this.#portId(), this.#range, this.#withIdle.checked, how);
    this.#rangeText.textContent = `${formatClock(start)} to ${formatClock(end)} UTC (${formatInterval(end - start)})`;
    this.#count.textContent = countOf(table.matched, table.total, "counter");
    this.#grid.setColumns(table.columns, this.#sort);
    this.#grid.update(table.count, -1);
    fill(
      this.#nothing,
      table.count === 0 && emptyState(table.total > 0 ? "No counter matches" : "No counter changed in this time"),
    );
  }
}
