import type { TreeField } from "../table.ts";
import { h } from "./dom.ts";
import { VirtualList } from "./virtual-list.ts";

/** A list with more entries than this starts with each of them closed, on one line. */
const MAX_OPEN_ENTRIES = 2;
const PREVIEWED_FIELDS = 16;
const COMMON_PREFIX = /^(res_summary_entry_|stat_hwcounter_entry_|res_)/;

interface Line {
  field: TreeField;
  parent: Line | undefined;
  depth: number;
}

function preview({ children }: TreeField): string {
  return children.slice(0, PREVIEWED_FIELDS).map(({ label }) => label.replace(COMMON_PREFIX, "").replace(": ", "="))
    .join(" ");
}

/** Each field at any depth, behind the fields that hold it. */
function* pathsIn(fields: TreeField[], above: TreeField[] = []): Generator<TreeField[]> {
  for (const field of fields) {
    const path = [...above, field];
    yield path;
    yield* pathsIn(field.children, path);
  }
}

/** A message's fields, with the keys of the ARIA tree pattern. */
export class FieldTree {
  readonly element: HTMLElement;
  readonly #list: VirtualList;
  readonly #open = new Set<TreeField>();
  #fields: TreeField[] = [];
  #lines: Line[] = [];

  constructor(label: string, onSelect: (field: TreeField) => void) {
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

  show(fields: TreeField[]): void {
    this.#fields = fields;
    this.#open.clear();
    const open = (field: TreeField): void => {
      this.#open.add(field);
      const branches = field.children.filter(({ children }) => children.length > 0);
      if (branches.length <= MAX_OPEN_ENTRIES) branches.forEach(open);
    };
    // Headers are much alike, and would push the contents out of view.
    fields.filter(({ label }) => label !== "header" || fields.length === 1).forEach(open);
    this.#list.mark(-1);
    this.element.scrollTop = 0;
    this.#update();
  }

  /** Opens the branches that hold a field, and selects it. */
  select(field: TreeField): void {
    for (const path of pathsIn(this.#fields)) if (path.at(-1) === field) return this.#selectLast(path);
  }

  /** Selects the narrowest field that covers a byte. A byte of a nest's own header selects the nest. */
  selectByte(at: number): void {
    let best: TreeField[] | undefined;
    for (const path of pathsIn(this.#fields)) {
      const { offset, length } = path.at(-1)!, other = best?.at(-1);
      if (at < offset || at >= offset + length) continue;
      if (!other || length < other.length || path.includes(other)) best = path;
    }
    if (best) this.#selectLast(best);
  }

  #selectLast(path: TreeField[]): void {
    for (const field of path) this.#open.add(field);
    this.#update();
    this.#list.select(this.#lines.findIndex(({ field }) => field === path.at(-1)));
    this.#list.reveal(this.#list.selected, 2);
  }

  #update(): void {
    this.#lines = [];
    const add = (field: TreeField, parent: Line | undefined): void => {
      const line = { field, parent, depth: parent ? parent.depth + 1 : 0 };
      this.#lines.push(line);
      if (this.#open.has(field)) field.children.forEach((child) => add(child, line));
    };
    for (const field of this.#fields) add(field, undefined);
    this.#list.update(this.#lines.length);
  }

  #toggle(field: TreeField): void {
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
      field.warning && h("span", { class: "field-warning" }, `▲ ${field.warning}`),
      isBranch && !isOpen && h("span", { class: "preview" }, preview(field)),
    );
  }
}
