import type { Tone } from "../../table.ts";
import { button, type Child, h } from "../../widgets/dom.ts";

export function card(title: string | Child[], ...contents: Child[]): HTMLElement {
  return h("section", { class: "card" }, h("h2", {}, ...[title].flat()), ...contents);
}

export function badge(text: string, tone: Tone): HTMLElement {
  return h("span", { class: `badge ${tone}` }, text);
}

export function link(text: string, onclick: () => void, title?: string): HTMLElement {
  return button(text, onclick, { class: "link", title });
}

export function stateTone(state: string): Tone {
  return state === "ACTIVE" ? "good" : state === "DOWN" ? "critical" : state === "REMOVED" ? "quiet" : "warning";
}

/** A table that starts with `few` rows, and has a button for more. */
export function shortTable<Item>(items: readonly Item[], few: number, cellsOf: (item: Item) => Child[]): HTMLElement {
  const body = h("tbody"), more = link("", () => add(200));
  function add(count: number): void {
    const rows = items.slice(body.rows.length, body.rows.length + count);
    body.append(...rows.map((item) => h("tr", {}, ...cellsOf(item).map((cell) => h("td", {}, cell)))));
    more.hidden = body.rows.length === items.length;
    more.textContent = `${items.length - body.rows.length} more`;
  }
  add(items.length > few + 2 ? few : items.length);
  return h("div", { class: "short-table" }, h("table", {}, body), more);
}
