import { h } from "./dom.ts";

/** As `--row` in the style sheet. */
const ROW_HEIGHT = 24;
const OVERSCAN_ROWS = 8;
/** Browsers cannot lay out much more. A longer list moves by more than a pixel for each pixel scrolled. */
const MAX_HEIGHT_PX = 8_000_000;

export interface ListOptions {
  role: string;
  label: string;
  /** One row that stays on top. */
  header?: HTMLElement;
  render(index: number): HTMLElement;
  /** Without it, rows cannot be selected and the keys scroll. */
  onSelect?(index: number): void;
}

let listCount = 0;

/** A list of any length that has elements only for the rows in view. */
export class VirtualList {
  readonly element: HTMLElement;
  selected = -1;
  readonly #options: ListOptions;
  readonly #body = h("div", { class: "list-body", role: "presentation" });
  readonly #drawn = new Map<number, HTMLElement>();
  readonly #id = `list${++listCount}`;
  #count = 0;

  constructor(options: ListOptions) {
    this.#options = options;
    this.element = h(
      "div",
      { class: "list", role: options.role, "aria-label": options.label, tabindex: 0, onscroll: () => this.#draw() },
      options.header,
      this.#body,
    );
    new ResizeObserver(() => this.#draw()).observe(this.element);
    if (!options.onSelect) return;
    this.element.addEventListener("keydown", (event) => this.#onKey(event));
    this.#body.addEventListener("mousedown", ({ target }) => {
      for (const [index, row] of this.#drawn) if (row.contains(target as Node)) return this.select(index);
    });
  }

  get count(): number {
    return this.#count;
  }

  /** Whether any row from `start` up to `end` is drawn. */
  shows(start: number, end: number): boolean {
    return [...this.#drawn.keys()].some((index) => index >= start && index < end);
  }

  /** Draws every row in view again. */
  update(count: number = this.#count): void {
    this.#count = count;
    this.#body.style.height = `${Math.min(count * ROW_HEIGHT, MAX_HEIGHT_PX)}px`;
    // A row that vanishes between the press and the release of a button would swallow the click.
    for (const [index, old] of this.#drawn) {
      if (index >= count) continue;
      const row = this.#render(index);
      row.style.top = old.style.top;
      if (row.isEqualNode(old)) continue;
      old.replaceWith(row);
      this.#drawn.set(index, row);
    }
    this.#draw();
  }

  select(index: number): void {
    if (this.#count === 0) return;
    this.mark(Math.max(0, Math.min(index, this.#count - 1)));
    this.reveal(this.selected);
    this.#options.onSelect?.(this.selected);
  }

  /** Moves the selection without calling `onSelect`; -1 clears it. */
  mark(index: number): void {
    this.#drawn.get(this.selected)?.setAttribute("aria-selected", "false");
    this.#drawn.get(index)?.setAttribute("aria-selected", "true");
    this.selected = index;
    if (index < 0) this.element.removeAttribute("aria-activedescendant");
    else this.element.setAttribute("aria-activedescendant", `${this.#id}-${index}`);
  }

  /** Scrolls as little as will show a near row with `margin` rows around it, and puts a far one in the middle. */
  reveal(index: number, margin: number = 0): void {
    const height = this.#height(), scale = this.#scale(), top = this.element.scrollTop * scale;
    const above = top - (index - margin) * ROW_HEIGHT, below = (index + margin + 1) * ROW_HEIGHT - top - height;
    if (Math.max(above, below) > height) this.element.scrollTop = (index * ROW_HEIGHT - height / 2) / scale;
    else if (above > 0) this.element.scrollTop = Math.floor((top - above) / scale);
    else if (below > 0) this.element.scrollTop = Math.ceil((top + below) / scale);
    this.#draw();
  }

  #height(): number {
    return Math.max(0, this.element.clientHeight - (this.#options.header ? ROW_HEIGHT : 0));
  }

  #scale(): number {
    const whole = this.#count * ROW_HEIGHT;
    return whole <= MAX_HEIGHT_PX ? 1 : (whole - this.#height()) / (MAX_HEIGHT_PX - this.#height());
  }

  #render(index: number): HTMLElement {
    const row = this.#options.render(index);
    row.id = `${this.#id}-${index}`;
    if (this.#options.onSelect) row.setAttribute("aria-selected", String(index === this.selected));
    return row;
  }

  #draw(): void {
    const { scrollTop } = this.element, top = scrollTop * this.#scale();
    const first = Math.max(0, Math.floor(top / ROW_HEIGHT) - OVERSCAN_ROWS);
    const end = Math.min(this.#count, Math.ceil((top + this.#height()) / ROW_HEIGHT) + OVERSCAN_ROWS);
    for (const [index, row] of this.#drawn) {
      if (index >= first && index < end) continue;
      row.remove();
      this.#drawn.delete(index);
    }
    for (let index = end - 1, next: HTMLElement | null = null; index >= first; index--) {
      const row: HTMLElement = this.#drawn.get(index) ?? this.#body.insertBefore(this.#render(index), next);
      row.style.top = `${Math.round(index * ROW_HEIGHT - top + scrollTop)}px`;
      this.#drawn.set(index, next = row);
    }
  }

  #onKey(event: KeyboardEvent): void {
    const page = Math.max(1, Math.floor(this.#height() / ROW_HEIGHT) - 1);
    const steps: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      Home: -Infinity,
      End: Infinity,
    };
    if (!(event.key in steps) || event.altKey) return;
    event.preventDefault();
    this.select(this.selected + steps[event.key]);
  }
}
