import type { ContextDetail } from "../resources/context.ts";
import { h, prose } from "../widgets/dom.ts";
import { FieldTree } from "../widgets/field-tree.ts";
import { HexPane } from "../widgets/hex-pane.ts";

/** A raw context's fields beside its bytes. Selecting a field marks its bytes, and a click on a byte finds its field. */
export class ContextPanes {
  readonly #tree = new FieldTree("Fields of the context", ({ offset, length }) => this.#hex.mark(offset, length));
  readonly #hex: HexPane = new HexPane(
    "Raw context",
    (offset) => this.#tree.selectByte(offset),
  );

  panes({ bytes, tree, note }: ContextDetail): HTMLElement[] {
    const pane = (title: string, ...contents: HTMLElement[]): HTMLElement =>
      h("section", { class: "pane", "aria-label": title }, h("h2", {}, title), ...contents);
    const notes = note ? [h("p", { class: "quiet context-note" }, ...prose(note))] : [];
    const title = `Raw context, ${bytes.length} bytes`;
    if (tree.length === 0) return [pane(title, ...notes, this.#hex.element)];
    return [pane("Fields", this.#tree.element), pane(title, ...notes, this.#hex.element)];
  }

  /** Call this once the panes are on the page, since their lists draw only the rows that fit. */
  show({ bytes, tree }: ContextDetail): void {
    this.#hex.show(bytes);
    this.#tree.show(tree);
  }
}
