import { formatCount } from "../../../base/units.ts";
import { formatClock, formatOffset } from "../format.ts";
import type { History } from "../model/history.ts";
import { eventMark } from "./events.ts";
import type { Links } from "../page/view.ts";
import { parseMoment } from "../resources/typed-moment.ts";
import { explain } from "../rpc.ts";
import { button, h } from "../widgets/dom.ts";
import { portsOf } from "../model/places.ts";
import { TimeChart } from "../widgets/time-chart.ts";

/** Chooses a moment: on a chart of the resource counts, with a slider over the samples, or typed. */
export class MomentPicker {
  readonly element: HTMLElement;
  time: number;
  readonly #history: History;
  readonly #onPick: (time: number) => void;
  readonly #chart: TimeChart;
  readonly #slider: HTMLInputElement;
  readonly #clock = h("span", { class: "quiet range" });
  readonly #typed = h("input", {
    type: "text",
    class: "moment-text",
    "aria-label": "Moment, such as 12:00:05, +12s or an ISO 8601 time",
    onchange: () => this.#pickTyped(),
  });

  constructor(history: History, links: Links, closing: AbortSignal, onPick: (time: number) => void) {
    const { moments, range, resourceCounts } = this.#history = history;
    this.#onPick = onPick;
    this.time = range[1];
    this.#chart = new TimeChart({ height: 110, shows: "levels", onPick: (time) => this.pick(time) }, closing);
    const series = resourceCounts.filter(({ values }) => values.some((value) => value > 0));
    this.#chart.show({ title: "Resources in use", format: formatCount, series }, range);
    this.#slider = h("input", {
      type: "range",
      min: 0,
      max: moments.length - 1,
      "aria-label": "Sample",
      oninput: () => this.pick(moments[this.#slider.valueAsNumber]),
    });
    this.element = h(
      "div",
      {},
      h(
        "div",
        { class: "bar" },
        h("label", {}, "At", this.#typed),
        this.#clock,
        this.#slider,
        button("Messages", () => links.messagesAt(this.time), { class: "link", title: "From this moment" }),
      ),
      series.length > 0 && moments.length > 2 && h("div", { class: "charts minor" }, this.#chart.element),
    );
    this.#show();
  }

  pick(time: number): void {
    const [start, end] = this.#history.range;
    this.time = Math.max(start, Math.min(time, end));
    this.#show();
    this.#onPick(this.time);
  }

  /** Shows a moment without calling `onPick`. */
  revertTo(time: number): void {
    this.time = time;
    this.#show();
  }

  step(direction: 1 | -1): void {
    const { moments } = this.#history;
    const next = direction > 0
      ? moments.find((time) => time > this.time)
      : moments.findLast((time) => time < this.time);
    if (next !== undefined) this.pick(next);
  }

  #pickTyped(): void {
    try {
      this.pick(parseMoment(this.#typed.value, this.#history.range, this.time));
    } catch (error) {
      this.#typed.ariaInvalid = "true";
      this.#clock.textContent = explain(error);
    }
  }

  #show(): void {
    const { moments, range: [start], events } = this.#history, { time } = this;
    this.#typed.value = this.#slider.ariaValueText = formatOffset(time - start);
    this.#typed.ariaInvalid = null;
    this.#clock.textContent = `${formatClock(time)} UTC`;
    this.#slider.valueAsNumber = Math.max(0, moments.findLastIndex((moment) => moment <= time));
    this.#chart.setMarks([...events.map((event) => eventMark(event, portsOf(this.#history))), {
      kind: "moment",
      time,
      tone: "quiet",
      text: "The chosen moment",
    }]);
  }
}
