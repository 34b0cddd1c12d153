import { toHex } from "../../../base/text/escape.ts";
import { h } from "./dom.ts";
import { VirtualList } from "./virtual-list.ts";

/** In pixels. A narrower pane shows eight bytes a row. */
const MIN_WIDTH_FOR_16_BYTES = 560;

function asCharacter(byte: number): string {
  return byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : "·";
}

/** Bytes in hexadecimal and as characters, with one range marked. */
export class HexPane {
  readonly element: HTMLElement;
  readonly #list: VirtualList;
  #bytes: Uint8Array = new Uint8Array(0);
  #marked = { offset: 0, length: 0 };
  #perRow = 16;

  constructor(label: string, onPick?: (offset: number) => void) {
    this.#list = new VirtualList({ role: "group", label, render: (index) => this.#render(index) });
    this.element = this.#list.element;
    this.element.classList.add("hex");
    this.element.addEventListener("click", ({ target }) => {
      const { offset } = (target as HTMLElement).dataset;
      if (offset) onPick?.(Number(offset));
    });
    new ResizeObserver(() => {
      if (this.element.offsetWidth === 0) return;
      this.#perRow = this.element.offsetWidth < MIN_WIDTH_FOR_16_BYTES ? 8 : 16;
      this.#update();
    }).observe(this.element);
  }

  show(bytes: Uint8Array): void {
    this.#bytes = bytes;
    this.element.scrollTop = 0;
    this.mark(0, 0);
  }

  mark(offset: number, length: number): void {
    this.#marked = { offset, length };
    this.#update();
    if (length === 0) return;
    this.#list.reveal(Math.floor((offset + length - 1) / this.#perRow), 1);
    this.#list.reveal(Math.floor(offset / this.#perRow), 1);
  }

  #update(): void {
    this.#list.update(Math.ceil(this.#bytes.length / this.#perRow));
  }

  #render(index: number): HTMLElement {
    const start = index * this.#perRow, bytes = [...this.#bytes.subarray(start, start + this.#perRow)];
    const cells = (write: (byte: number) => string): HTMLElement[] =>
      bytes.map((byte, i) => {
        const within = start + i - this.#marked.offset, isMarked = within >= 0 && within < this.#marked.length;
        return h(isMarked ? "mark" : "span", { "data-offset": start + i, class: byte === 0 && "zero" }, write(byte));
      });
    return h(
      "div",
      { class: "row", style: `--bytes: ${this.#perRow}` },
      h("span", { class: "offset" }, start.toString(16).padStart(4, "0")),
      h("span", { class: "digits" }, ...cells((byte) => toHex(Uint8Array.of(byte)))),
      h("span", { class: "characters" }, ...cells(asCharacter)),
    );
  }
}
