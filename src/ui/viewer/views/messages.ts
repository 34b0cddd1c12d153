import { formatTime } from "../../../base/time.ts";
import { formatCount } from "../../../base/units.ts";
import { countOf, formatInterval } from "../format.ts";
import type { HostTime } from "../model/clock.ts";
import type { Capture } from "../page/capture.ts";
import { exportButtons } from "../page/download.ts";
import type { View } from "../page/view.ts";
import { button, emptyState, fill, filterBox, h } from "../widgets/dom.ts";
import { FieldTree } from "../widgets/field-tree.ts";
import { Grid } from "../widgets/grid.ts";
import { HexPane } from "../widgets/hex-pane.ts";
import { splitter } from "../widgets/splitter.ts";
import type { MessageDetail } from "../messages/service.ts";

export class MessagesView implements View {
  readonly element: HTMLElement;
  readonly #capture: Capture;
  readonly #grid: Grid;
  readonly #filter = filterBox("Filter messages", "RES_QP_GET  lqpn=17  -DONE  errno!=0", () => this.#applyFilter());
  readonly #count = h("span", { class: "count", role: "status" });
  readonly #nothing = h("div", { class: "overlay" });
  readonly #title = h("div", { class: "bar detail-title" });
  readonly #range = h("span", { class: "count" });
  readonly #tree = new FieldTree("Fields", ({ offset, length }) => {
    this.#hex.mark(offset, length);
    this.#range.textContent = `offset ${offset}, length ${length}`;
  });
  readonly #hex: HexPane = new HexPane(
    "Bytes",
    (offset) => this.#tree.selectByte(offset),
  );
  readonly #detailPane: HTMLElement;
  #selected = -1;
  #detail: MessageDetail | undefined;

  constructor(capture: Capture) {
    this.#capture = capture;
    this.#grid = new Grid({
      label: "Messages",
      fetch: (start, count) => capture.messages.rows(start, count),
      onSelect: ({ id }) => this.#showDetail(id),
      onActivate: () => this.#tree.element.focus(),
    });
    const panes = h("div", { class: "panes" }, this.#tree.element, this.#hex.element);
    this.#detailPane = h("div", { class: "detail", hidden: true }, this.#title, panes);
    this.element = h(
      "div",
      { class: "view messages" },
      h(
        "div",
        { class: "bar" },
        this.#filter,
        this.#count,
        exportButtons(capture, () => "messages", capture.messages.export),
      ),
      h("div", { class: "table" }, this.#grid.element, this.#nothing),
      splitter(this.#detailPane),
      this.#detailPane,
    );
    capture.on("list", () => this.#update());
  }

  onKey(key: string): void {
    if (key === "r") this.#jumpToPartner();
  }

  async showTime(time: HostTime): Promise<void> {
    await this.#jumpTo(await this.#capture.messages.indexAt(time));
  }

  async showFrame(frame: number): Promise<void> {
    await this.#jumpTo(await this.#capture.messages.indexOfFrame(frame));
  }

  showMatches(filter: string): Promise<void> {
    this.#filter.value = filter;
    return this.#applyFilter();
  }

  async #applyFilter(): Promise<void> {
    const text = this.#filter.value;
    await this.#capture.messages.setFilter(text);
    if (text !== this.#filter.value) return;
    this.#grid.select(Math.max(0, await this.#positionOfSelected()));
  }

  /** It asks again if the selection moves meanwhile, since the old answer would move it back. */
  async #positionOfSelected(): Promise<number> {
    for (;;) {
      const { selecting } = this.#grid;
      await selecting;
      const position = this.#selected < 0 ? -1 : await this.#capture.messages.positionOf(this.#selected);
      if (selecting === this.#grid.selecting) return position;
    }
  }

  async #update(): Promise<void> {
    const position = await this.#positionOfSelected();
    const { shown, total, isSearching, progress, columns } = this.#capture.list;
    this.#grid.setColumns(columns);
    this.#grid.update(shown, position);
    if (this.#selected < 0) this.#grid.select(0);
    this.#count.textContent = countOf(shown, total, "message") + (isSearching ? ", searching…" : "");
    const isEmpty = shown === 0 && !isSearching && progress === 1;
    const advice = total > 0 && "All terms must hold for one entry, and key=value must match a whole value.";
    fill(this.#nothing, isEmpty && emptyState(total > 0 ? "No message matches" : "No messages", advice));
    this.#detailPane.hidden = shown === 0 || !this.#detail;
  }

  async #showDetail(index: number): Promise<void> {
    this.#selected = index;
    const detail = await this.#capture.messages.detail(index);
    if (index !== this.#selected) return;
    const { frame, time, bytes, fields, match, partner, label } = this.#detail = detail;
    const delay = partner && !Number.isNaN(partner.milliseconds) &&
      `${formatInterval(partner.milliseconds)} ${partner.isRequest ? "earlier" : "later"}`;
    this.#range.textContent = "";
    fill(
      this.#title,
      h("strong", {}, `Frame ${frame}`),
      h("span", {}, `${label.command} ${label.direction}`),
      h(
        "span",
        { class: "quiet minor" },
        `${Number.isNaN(time) ? "" : `${formatTime(time)}, `}${formatCount(bytes.length)} bytes`,
      ),
      partner && button(
        `${partner.isRequest ? "↑ Request" : "↓ Reply"} in frame ${partner.frame}`,
        () => this.#jumpToPartner(),
        { title: "Key: r", "aria-keyshortcuts": "r" },
      ),
      h("span", { class: "quiet minor" }, delay || !partner && label.direction === "request" && "no reply"),
      this.#range,
    );
    this.#detailPane.hidden = false;
    this.#hex.show(bytes);
    this.#tree.show(fields);
    if (match) this.#tree.select(match);
  }

  async #jumpToPartner(): Promise<void> {
    if (!this.#detail?.partner) return;
    await this.#jumpTo(this.#detail.partner.index);
    this.#grid.element.focus();
  }

  /** Clears a filter that hides the message. */
  async #jumpTo(index: number): Promise<void> {
    const position = await this.#capture.messages.positionOf(index);
    if (position >= 0) return this.#grid.select(position);
    this.#selected = index;
    await this.showMatches("");
  }
}
