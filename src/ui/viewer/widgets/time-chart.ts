import uPlot from "uplot";
import { formatClock } from "../format.ts";
import type { Tone } from "../table.ts";
import { fill, h } from "./dom.ts";

/** Milliseconds since 1970. */
export type Range = [start: number, end: number];

export interface Series {
  label: string;
  times: Float64Array;
  /** NaN where it is unknown, which leaves a gap. */
  values: Float64Array;
}

export interface Mark {
  kind: "event" | "reset" | "saturated" | "moment";
  time: number;
  /** A mark with an end shades the time up to it. */
  end?: number;
  text: string;
  tone: Tone;
}

export interface ChartOptions {
  height: number;
  /** Rates hold for the time before their sample, levels for the time after it. */
  shows: "rates" | "levels";
  /** Without a range: back to the whole. */
  onZoom?(range?: Range): void;
  onPick?(time: number): void;
}

export interface ChartData {
  title: string;
  series: Series[];
  format(value: number): string;
  isLogarithmic?: boolean;
  /** Follows the legend, or says why there are no series. */
  note?: string | HTMLElement;
}

export const MARK_SYMBOLS: Readonly<Record<Mark["kind"], string>> = {
  event: "◆",
  reset: "↺",
  saturated: "▲",
  moment: "▼",
};
/** Marks that are closer than this many pixels become one. */
const MARK_SPACING = 14, MOST_MARK_LINES = 8;
const SERIES_COLOURS = 8;
/** uPlot's numbers for kinds of scale. The second is logarithmic, but has room for zero. */
const LINEAR = 1, ARCSINH = 4;

function colour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

function swatch(index: number): HTMLElement {
  const style = `border-top: 2px ${index % 2 ? "dashed" : "solid"} var(--series-${index % SERIES_COLOURS})`;
  return h("span", { class: "swatch", style });
}

function powersOfTen(most: number): number[] {
  const decades = Math.max(0, Math.floor(Math.log10(most))), step = Math.ceil((decades + 1) / 4);
  return [0, ...Array.from({ length: Math.floor(decades / step) + 1 }, (_, i) => 10 ** (i * step))];
}

function join(series: Series[]): uPlot.AlignedData {
  if (series.length === 0) return [[]];
  return uPlot.join(series.map(({ times, values }) => [
    Array.from(times),
    Array.from(values, (value) => Number.isNaN(value) ? null : value),
  ]));
}

/** Series over time, with marks. Charts of one page share their cursor. */
export class TimeChart {
  readonly element: HTMLElement;
  readonly #options: ChartOptions;
  readonly #title = h("h2");
  readonly #legend = h("span", { class: "legend" });
  readonly #canvas = h("div", { class: "plot", role: "img" });
  readonly #markLayer = h("div", { class: "marks" });
  readonly #readout = h("div", { class: "readout", hidden: true });
  #plot: uPlot | undefined;
  #marks: Mark[] = [];
  #range: Range = [0, 1];

  constructor(options: ChartOptions, closing: AbortSignal) {
    this.#options = options;
    this.element = h("figure", { class: "chart" }, h("figcaption", {}, this.#title, this.#legend), this.#canvas);
    new ResizeObserver(() => this.#canvas.clientWidth > 0 && this.#plot?.setSize(this.#size())).observe(this.#canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#plot?.redraw(true, true), {
      signal: closing,
    });
    closing.addEventListener("abort", () => this.#plot?.destroy());
  }

  show(data: ChartData, range: Range): void {
    const { title, series, note } = data;
    this.#plot?.destroy();
    this.#range = range;
    this.#title.textContent = title;
    this.#canvas.ariaLabel = `${title}: ${series.map(({ label }) => label).join(", ")}`;
    const keys = series.map(({ label }, i) => {
      const onclick = (): void => {
        const show = key.ariaPressed !== "true";
        key.ariaPressed = String(show);
        this.#plot?.setSeries(i + 1, { show });
      };
      const key = h("button", { type: "button", "aria-pressed": "true", onclick }, swatch(i), label);
      return key;
    });
    fill(this.#legend, ...keys, note && h("span", { class: "quiet" }, note));
    this.#canvas.hidden = series.length === 0;
    this.#plot = series.length ? new uPlot(this.#configure(data), join(series), this.#canvas) : undefined;
    this.#plot?.over.append(this.#markLayer, this.#readout);
  }

  setMarks(marks: Mark[]): void {
    this.#marks = marks;
    this.#drawMarks();
  }

  setRange(range: Range): void {
    this.#range = range;
    this.#plot?.setScale("x", { min: range[0], max: range[1] });
  }

  #size(): { width: number; height: number } {
    return { width: this.#canvas.clientWidth || 800, height: this.#options.height };
  }

  #configure(data: ChartData): uPlot.Options {
    const { series, format, isLogarithmic } = data;
    const { shows, onZoom, onPick } = this.#options;
    const line = { stroke: () => colour("faint-line"), width: 1 };
    const axis = {
      stroke: () => colour("quiet"),
      font: "11px system-ui, sans-serif",
      grid: line,
      ticks: { ...line, size: 4 },
    };
    return {
      ...this.#size(),
      ms: 1,
      tzDate: (time) => uPlot.tzDate(new Date(time), "UTC"),
      padding: [14, 28, 0, 0],
      legend: { show: false },
      cursor: {
        y: false,
        points: { show: false },
        drag: { x: !!onZoom, setScale: false, dist: 4 },
        sync: { key: shows },
        bind: { dblclick: () => () => (onZoom?.(), null) },
      },
      scales: {
        x: { range: () => this.#range },
        y: {
          distr: isLogarithmic ? ARCSINH : LINEAR,
          range: (_plot, _least, most) => [0, most > 0 ? most * (isLogarithmic ? 1.4 : 1.08) : 1],
        },
      },
      axes: [
        {
          ...axis,
          size: 24,
          gap: 2,
          space: 100,
          values: (_plot, ticks, _axis, _space, step) => ticks.map((time) => formatClock(time, step < 1000 ? 3 : 0)),
        },
        {
          ...axis,
          size: 76,
          space: 26,
          ...isLogarithmic &&
            { splits: (_plot, _axis, _least, most) => powersOfTen(most), filter: (_plot, ticks) => ticks },
          values: (_plot, ticks) => ticks.map((value) => shows === "levels" && value % 1 ? "" : format(value)),
        },
      ],
      series: [
        {},
        ...series.map(({ times }, i) => ({
          stroke: () => colour(`series-${i % SERIES_COLOURS}`),
          fill: series.length > 2 ? undefined : () => `${colour(`series-${i % SERIES_COLOURS}`)}14`,
          // What one port sends another receives, so lines often lie on top of each other.
          dash: i % 2 ? [5 * devicePixelRatio, 4 * devicePixelRatio] : [],
          width: 1.5,
          paths: uPlot.paths.stepped!({ align: shows === "rates" ? -1 : 1 }),
          points: { show: times.length === 1 },
        })),
      ],
      hooks: {
        ready: [
          (plot) =>
            plot.over.addEventListener(
              "click",
              ({ clientX }) => onPick?.(plot.posToVal(clientX - plot.over.getBoundingClientRect().left, "x")),
            ),
        ],
        draw: [() => this.#drawMarks()],
        setSelect: [(plot) => {
          const { left, width } = plot.select;
          if (width > 0) onZoom?.([plot.posToVal(left, "x"), plot.posToVal(left + width, "x")]);
          plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
        }],
        setCursor: [(plot) => this.#drawReadout(plot, data)],
      },
    };
  }

  #drawReadout(plot: uPlot, { series, format }: ChartData): void {
    const { left = -1 } = plot.cursor, time = plot.posToVal(left, "x"), width = plot.over.clientWidth;
    this.#readout.hidden = left < 0;
    if (left < 0) return;
    const lines = series.flatMap(({ label, times, values }, i) => {
      const step = this.#options.shows === "rates"
        ? times.findIndex((t) => t >= time)
        : times.findLastIndex((t) => t <= time);
      const isKnown = Number.isFinite(values[step]) && time >= times[0],
        value = isKnown ? format(values[step]) : "unknown";
      return plot.series[i + 1].show ? [h("div", {}, swatch(i), label, h("strong", {}, value))] : [];
    });
    fill(this.#readout, h("span", { class: "quiet" }, formatClock(time)), ...lines);
    this.#readout.style.cssText = left < width / 2 ? `left: ${left + 12}px` : `right: ${width - left + 12}px`;
  }

  #drawMarks(): void {
    const [start, end] = this.#range, width = this.#plot?.over.clientWidth ?? 0;
    const share = (time: number): number => Math.max(0, Math.min(1, (time - start) / (end - start)));
    const inView = this.#marks.filter((mark) => mark.time <= end && (mark.end ?? mark.time) >= start);
    const clusters = Map.groupBy(
      inView,
      ({ kind, time }) => `${kind} ${Math.round(share(time) * width / MARK_SPACING)}`,
    );
    fill(
      this.#markLayer,
      ...[...clusters.values()].map((marks) => {
        const [{ kind, time, end: until = time, tone }] = marks;
        const lines = marks.slice(0, MOST_MARK_LINES).map(({ time, text }) => `${formatClock(time)} ${text}`);
        if (marks.length > lines.length) lines.push(`and ${marks.length - lines.length} more`);
        const style = `left: ${share(time) * 100}%; width: ${(share(until) - share(time)) * 100}%`;
        return h(
          "div",
          { class: `mark ${kind} ${tone}`, style },
          h("span", { title: lines.join("\n") }, MARK_SYMBOLS[kind]),
        );
      }),
    );
  }
}
