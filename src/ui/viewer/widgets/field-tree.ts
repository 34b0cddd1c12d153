import type { Field } from "../../../protocol/core/layout.ts";
import { h } from "./dom.ts";
import { VirtualList } from "./virtual-list.ts";

/** A list with more entries than this starts with each of them closed, on one line. */
const FEW = 2;
const PREVIEWED_FIELDS = 16;
const COMMON_PREFIX = /^(res_summary_entry_|stat_hwcounter_entry_|res_)/;

interface Line {
  field: Field;
  parent: Line | undefined;
  depth: number;
}

function preview({ children }: Field): string {
  return children.slice(0, PREVIEWED_FIELDS).map(({ label }) => label.replace(COMMON_PREFIX, "").replace(": ", "="))
    .join(" ");
}

/** The fields from the top down to the first one without children that passes the test. */
function pathTo(fields: Field[], isWanted: (field: Field) => boolean): Field[] | undefined {
  for (const field of fields) {
    const below = field.children.length > 0 ? pathTo(field.children, isWanted) : isWanted(field) ? [] : undefined;
    if (below) return [field, ...below];
  }
}

/** A message's fields, with the keys of the ARIA tree pattern. */
export class FieldTree {
  readonly element: HTMLElement;
  readonly #list: VirtualList;
  readonly #open = new Set<Field>();
  #fields: Field[] = [];
  #lines: Line[] = [];

  constructor(label: string, onSelect: (field: Field) => void) {
    this.#list = new VirtualList({
      role: "tree",
      label,
      render: (index) => this.#render(this.#lines[index]),
      onSelect: (index) => onSelect(this.#lines[index].field),
    });
    this.element = this.#list.element;
    this.element.classList.add("tree");
    this.element.addEventListener("keydown", (event) => this.#onKey(event));
    this.element.addEventListener("click", ({ target }) => {
      if ((target as Element).closest(".row")) this.#toggle(this.#lines[this.#list.selected].field);
    });
  }

  show(fields: Field[]): void {
    this.#fields = fields;
    this.#open.clear();
    const open = (field: Field): void => {
      this.#open.add(field);
      const branches = field.children.filter(({ children }) => children.length > 0);
      if (branches.length <= FEW) branches.forEach(open);
    };
    // Headers are much alike, and would push the contents out of view.
    fields.filter(({ label }) => label !== "header" || fields.length === 1).forEach(open);
    this.#list.mark(-1);
    this.element.scrollTop = 0;
    this.#update();
  }

  /** Opens the way to the first field that passes the test, and selects it. */
  find(isWanted: (field: Field) => boolean): void {
    const path = pathTo(this.#fields, isWanted);
    if (!path) return;
    for (const field of path) this.#open.add(field);
    this.#update();
    this.#list.select(this.#lines.findIndex(({ field }) => field === path.at(-1)));
    this.#list.reveal(this.#list.selected, 2);
  }

  #update(): void {
    this.#lines = [];
    const add = (field: Field, parent: Line | undefined): void => {
      const line = { field, parent, depth: parent ? parent.depth + 1 : 0 };
      this.#lines.push(line);
      if (this.#open.has(field)) field.children.forEach((child) => add(child, line));
    };
    for (const field of this.#fields) add(field, undefined);
    this.#list.update(this.#lines.length);
  }

  #toggle(field: Field): void {
    if (!this.#open.delete(field)) this.#open.add(field);
    this.#update();
  }

  #onKey(event: KeyboardEvent): void {
    const line = this.#lines[this.#list.selected];
    if (!line || !["ArrowRight", "ArrowLeft", "Enter", " "].includes(event.key)) return;
    event.preventDefault();
    const isBranch = line.field.children.length > 0, isOpen = isBranch && this.#open.has(line.field);
    if (event.key === "ArrowLeft" && !isOpen) {
      if (line.parent) this.#list.select(this.#lines.indexOf(line.parent));
    } else if (event.key === "ArrowRight" && isOpen) this.#list.select(this.#list.selected + 1);
    else if (isBranch) this.#toggle(line.field);
  }

  #render({ field, depth }: Line): HTMLElement {
    const isBranch = field.children.length > 0, isOpen = this.#open.has(field);
    const [, name, value] = /^(.*?: )(.*)$/s.exec(field.label) ?? ["", field.label];
    return h(
      "div",
      {
        class: "row",
        role: "treeitem",
        "aria-level": depth + 1,
        "aria-expanded": isBranch && String(isOpen),
        style: `--depth: ${depth}`,
      },
      h("span", { class: "name" }, name),
      value && h("span", { class: "value" }, value),
      isBranch && !isOpen && h("span", { class: "preview" }, preview(field)),
    );
  }
}
