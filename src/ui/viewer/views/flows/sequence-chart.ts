// A flow's PSNs against time. uPlot draws the axes and takes the drag; the points are drawn here, a shape for each kind.
import uPlot from "uplot";
import { type Period, POINT_KINDS, type PointKind, type Sequence, type SequencePoint } from "../../flows/sequence.ts";
import { button, fill, h } from "../../widgets/dom.ts";

const HEIGHT = 190;
/** In pixels: how near a click must be to a point. */
const REACH = 12;

const STYLES: Readonly<Record<PointKind, { label: string; symbol: string; colour: string; size: number }>> = {
  request: { label: "requests", symbol: "●", colour: "series-0", size: 7 },
  response: { label: "responses", symbol: "○", colour: "series-1", size: 8 },
  congestion: { label: "marked", symbol: "◆", colour: "series-3", size: 11 },
  retransmission: { label: "retransmitted", symbol: "▲", colour: "series-2", size: 10 },
  nak: { label: "NAKs", symbol: "✕", colour: "critical", size: 14 },
  stall: { label: "stalls", symbol: "▒", colour: "warning", size: 0 },
};
const PACKET_KINDS = POINT_KINDS.filter((kind) => kind !== "stall");

const colour = (name: string): string => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

function extentOf(values: number[]): Period {
  return values.reduce<Period>(([low, high], n) => [Math.min(low, n), Math.max(high, n)], [Infinity, -Infinity]);
}

function widened([least, most]: Period, atLeast: number): Period {
  const margin = Math.max((most - least) * 0.03, atLeast);
  return least <= most ? [least - margin, most + margin] : [0, 1];
}

export interface SequenceChartOptions {
  onPick(frame: number): void;
  /** Without a period: back to the whole. */
  onZoom(period?: Period): void;
}

export class SequenceChart {
  readonly element: HTMLElement;
  readonly #options: SequenceChartOptions;
  readonly #legend = h("span", { class: "symbols" });
  readonly #canvas = h("div", { class: "plot", role: "img" });
  #plot: uPlot | undefined;
  #points: Sequence["points"] | undefined;
  #selectedFrame = 0;

  constructor(options: SequenceChartOptions, closing: AbortSignal) {
    this.#options = options;
    const caption = h("figcaption", {}, h("h2", {}, "PSN against time"), this.#legend);
    this.element = h("figure", { class: "chart" }, caption, this.#canvas);
    new ResizeObserver(() => this.#canvas.clientWidth > 0 && this.#plot?.setSize(this.#size())).observe(this.#canvas);
    const scheme = matchMedia("(prefers-color-scheme: dark)");
    scheme.addEventListener("change", () => this.#plot?.redraw(true, true), { signal: closing });
    closing.addEventListener("abort", () => this.#plot?.destroy());
  }

  clear(): void {
    this.#plot?.destroy();
    this.#plot = undefined;
    this.#canvas.ariaLabel = null;
    fill(this.#legend, h("span", { class: "quiet" }, "Reading the flow's packets…"));
  }

  /** Times are shown from `origin`. */
  show({ points, isThinned }: Sequence, origin: number, period?: Period): void {
    const [start, end] = period ?? [-Infinity, Infinity];
    const within = (kind: PointKind): SequencePoint[] =>
      points[kind].filter(({ time, since = time }) => time >= start && since <= end);
    const shown = PACKET_KINDS.flatMap(within), kinds = POINT_KINDS.filter((kind) => within(kind).length > 0);
    this.clear();
    this.#points = points;
    this.#canvas.ariaLabel = `PSN against time: ${kinds.map((kind) => STYLES[kind].label).join(", ")}`;
    fill(
      this.#legend,
      ...kinds.map((kind) => {
        const { symbol, colour, label } = STYLES[kind];
        return h(
          "span",
          {},
          h("span", { style: `color: var(--${colour})`, "aria-hidden": "true" }, symbol),
          ` ${label}`,
        );
      }),
      h("span", { class: "quiet" }, isThinned ? "Thinned out: drag to see every packet." : "Click a packet, or drag."),
      period && button("Show all", () => this.#options.onZoom()),
    );
    const times = period ?? widened(extentOf(shown.map(({ time }) => time)), 1000);
    const psns = widened(extentOf(shown.map(({ psn }) => psn)), 1);
    this.#plot = new uPlot(this.#configure(times, psns, origin), [times, psns], this.#canvas);
  }

  select(frame: number): void {
    this.#selectedFrame = frame;
    this.#plot?.redraw(false);
  }

  #size(): { width: number; height: number } {
    return { width: this.#canvas.clientWidth || 800, height: HEIGHT };
  }

  #configure(times: Period, psns: Period, origin: number): uPlot.Options {
    const line = { stroke: () => colour("faint-line"), width: 1 };
    const axis = { stroke: () => colour("quiet"), font: "11px system-ui, sans-serif", grid: line, ticks: line };
    const { onZoom } = this.#options;
    return {
      ...this.#size(),
      padding: [8, 28, 0, 0],
      legend: { show: false },
      cursor: {
        points: { show: false },
        drag: { setScale: false, dist: 4 },
        bind: { dblclick: () => () => (onZoom(), null) },
      },
      scales: { x: { time: false, range: times }, y: { range: psns } },
      axes: [
        {
          ...axis,
          size: 30,
          space: 100,
          splits: (_plot, _axis, least, most, step) => ticksFrom(origin, least, most, step),
          values: (_plot, ticks) => ticks.map((time) => formatTick(time - origin, times[1] - origin)),
        },
        { ...axis, size: 76, space: 26, values: (_plot, ticks) => ticks.map((n) => n % 1 ? "" : `${n & 0xffffff}`) },
      ],
      series: [{}, { paths: () => null, points: { show: false } }],
      hooks: {
        ready: [(plot) => plot.over.addEventListener("click", (event) => this.#pick(plot, event))],
        draw: [(plot) => this.#draw(plot)],
        setSelect: [(plot) => {
          const { left, width } = plot.select,
            period: Period = [plot.posToVal(left, "x"), plot.posToVal(left + width, "x")];
          // uPlot goes on to use the plot, which the zoom replaces.
          if (width > 0) setTimeout(() => onZoom([period[0], Math.max(period[1], period[0] + 100)]));
        }],
      },
    };
  }

  #draw(plot: uPlot): void {
    const { ctx, bbox } = plot, points = this.#points!;
    const x = (time: number): number => plot.valToPos(time, "x", true);
    ctx.save();
    ctx.beginPath();
    ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
    ctx.clip();
    ctx.fillStyle = `${colour(STYLES.stall.colour)}30`;
    // A stall is reported at each retry, and one path keeps the overlaps from getting darker.
    ctx.beginPath();
    for (const { since = 0, time } of points.stall) {
      ctx.rect(x(since), bbox.top, Math.max(1, x(time) - x(since)), bbox.height);
    }
    ctx.fill();
    ctx.textAlign = "center";
    ctx.textBaseline = "middle";
    ctx.strokeStyle = colour("text");
    ctx.lineWidth = 1.5 * devicePixelRatio;
    for (const kind of PACKET_KINDS) {
      ctx.fillStyle = colour(STYLES[kind].colour);
      ctx.font = `${STYLES[kind].size * devicePixelRatio}px system-ui, sans-serif`;
      for (const { time, psn, frame } of points[kind]) {
        const left = x(time), top = plot.valToPos(psn, "y", true);
        ctx.fillText(STYLES[kind].symbol, left, top);
        if (frame !== this.#selectedFrame) continue;
        ctx.beginPath();
        ctx.arc(left, top, 8 * devicePixelRatio, 0, 2 * Math.PI);
        ctx.stroke();
      }
    }
    ctx.restore();
  }

  #pick(plot: uPlot, { clientX, clientY }: MouseEvent): void {
    const { left, top } = plot.over.getBoundingClientRect();
    let nearest = { distance: REACH, frame: 0 };
    for (const { time, psn, frame } of PACKET_KINDS.flatMap((kind) => this.#points![kind])) {
      const distance = Math.hypot(left + plot.valToPos(time, "x") - clientX, top + plot.valToPos(psn, "y") - clientY);
      if (distance <= nearest.distance) nearest = { distance, frame };
    }
    if (nearest.frame > 0) this.#options.onPick(nearest.frame);
  }
}

function ticksFrom(origin: number, least: number, most: number, step: number): number[] {
  const first = origin + Math.max(0, Math.ceil((least - origin) / step)) * step;
  return Array.from({ length: Math.max(0, Math.floor((most - first) / step) + 1) }, (_, i) => first + i * step);
}

/** In the unit that suits `latest`, and with every digit, since the ticks of a short period differ only in their last. */
function formatTick(nanoseconds: number, latest: number): string {
  const [divisor, unit] = latest >= 1e9 ? [1e9, "s"] : latest >= 1e6 ? [1e6, "ms"] : [1e3, "µs"];
  return `+${Math.round(nanoseconds) / divisor} ${unit}`;
}
