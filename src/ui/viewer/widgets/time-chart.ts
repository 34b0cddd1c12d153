import uPlot from "uplot";
import { formatClock } from "../format.ts";
import type { Tone } from "../table.ts";
import { fill, h } from "./dom.ts";
import { highest, type Range, type Series, stepPaths, valueAt } from "./step-line.ts";

export type { Range, Series };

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
  /** Charts that show the same share their cursor. */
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
const MARK_SPACING = 14, MAX_MARK_LINES = 8;
const SERIES_COLOURS = 8;
/** Pixels: what the marks and the times take of a chart, and what a label needs. */
const AXES_HEIGHT = 38, LABEL_HEIGHT = 12;
/** uPlot's numbers for kinds of scale. The second is logarithmic, but has room for zero. */
const LINEAR = 1, ARCSINH = 4;

function colour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

function swatch(index: number): HTMLElement {
  const style = `border-top: 2px ${index % 2 ? "dashed" : "solid"} var(--series-${index % SERIES_COLOURS})`;
  return h("span", { class: "swatch", style });
}

/** The ticks of a logarithmic axis. Zero is left out where it would touch 1. */
function powersOfTen(plot: uPlot, most: number): number[] {
  const decades = Math.max(0, Math.floor(Math.log10(most))), step = Math.ceil((decades + 1) / 4);
  const powers = Array.from({ length: Math.floor(decades / step) + 1 }, (_, i) => 10 ** (i * step));
  return Math.asinh(1) / Math.asinh(most) * (plot.height - AXES_HEIGHT) < LABEL_HEIGHT ? powers : [0, ...powers];
}

/** uPlot draws the axes and the cursor, and gets only the corners of the plot. The lines come from `stepPaths`. */
function corners(series: Series[], range: Range): uPlot.AlignedData {
  return [range, ...series.map((one) => [0, highest(one, range)])];
}

/** Series over time, with marks. Charts of one page share their cursor. */
export class TimeChart {
  readonly element: HTMLElement;
  readonly #options: ChartOptions;
  readonly #title = h("h2");
  readonly #note = h("span", { class: "note quiet" });
  readonly #legend = h("span", { class: "legend" });
  readonly #canvas = h("div", { class: "plot", role: "img" });
  readonly #markLayer = h("div", { class: "marks" });
  readonly #readout = h("div", { class: "readout", hidden: true });
  #plot: uPlot | undefined;
  #series: Series[] = [];
  #marks: Mark[] = [];
  #range: Range = [0, 1];

  constructor(options: ChartOptions, closing: AbortSignal) {
    this.#options = options;
    this.element = h(
      "figure",
      { class: "chart" },
      h("figcaption", {}, this.#title, this.#note, this.#legend),
      this.#canvas,
    );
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
    this.#series = series;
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
    fill(this.#legend, ...keys);
    fill(this.#note, note);
    this.#canvas.hidden = series.length === 0;
    this.#plot = series.length ? new uPlot(this.#configure(data), corners(series, range), this.#canvas) : undefined;
    this.#plot?.over.append(this.#markLayer, this.#readout);
  }

  setMarks(marks: Mark[]): void {
    this.#marks = marks;
    this.#drawMarks();
  }

  setRange(range: Range): void {
    this.#range = range;
    this.#plot?.setData(corners(this.#series, range));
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
            { splits: (plot, _axis, _least, most) => powersOfTen(plot, most), filter: (_plot, ticks) => ticks },
          values: (_plot, ticks) => ticks.map((value) => series[0].isLevel && value % 1 ? "" : format(value)),
        },
      ],
      series: [
        {},
        ...series.map((one, i) => ({
          stroke: () => colour(`series-${i % SERIES_COLOURS}`),
          fill: series.length > 2 ? undefined : () => `${colour(`series-${i % SERIES_COLOURS}`)}14`,
          // What one port sends another receives, so lines often lie on top of each other.
          dash: i % 2 ? [5 * devicePixelRatio, 4 * devicePixelRatio] : [],
          width: 1.5,
          paths: (plot: uPlot) =>
            stepPaths(one, this.#range, {
              x: (time) => plot.valToPos(time, "x", true),
              y: (value) => Math.round(plot.valToPos(value, "y", true)),
            }),
          points: { show: false },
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
    const lines = series.flatMap((one, i) => {
      const value = valueAt(one, time), text = Number.isFinite(value) ? format(value) : "unknown";
      return plot.series[i + 1].show ? [h("div", {}, swatch(i), one.label, h("strong", {}, text))] : [];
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
        const lines = marks.slice(0, MAX_MARK_LINES).map(({ time, text }) => `${formatClock(time)} ${text}`);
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
