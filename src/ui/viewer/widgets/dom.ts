export type Child = Node | string | false | null | undefined;

type Attributes = Record<string, string | number | boolean | undefined | ((event: never) => void)>;

/** Makes an element. Strings become text nodes, so nothing from a capture can become markup. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value as EventListener);
    else if (value === undefined || value === false) continue;
    // The content security policy forbids the attribute, but not the property.
    else if (name === "style") element.style.cssText = String(value);
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...children);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...children.filter((child) => !!child) as (Node | string)[]);
}

export function button(label: Child, onclick: () => void, attributes: Attributes = {}): HTMLButtonElement {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

export function filterBox(label: string, examples: string, onChange: (text: string) => void): HTMLInputElement {
  const box = h("input", {
    type: "search",
    class: "filter",
    "aria-label": label,
    placeholder: `Filter: ${examples}`,
    spellcheck: "false",
    autocomplete: "off",
    oninput: () => onChange(box.value),
  });
  return box;
}

export function facts(pairs: [name: string, value: Child][]): HTMLElement {
  const known = pairs.filter(([, value]) => value);
  return h("dl", { class: "facts" }, ...known.flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));
}

export function emptyState(title: string, advice?: string | false): HTMLElement {
  return h("div", { class: "empty" }, h("strong", {}, title), advice && h("p", {}, ...prose(advice)));
}

/** A line would otherwise end at a date's hyphen. */
function withUnbrokenTimes(text: string): Child[] {
  return text.split(/(\d{4}-\d\d-\d\dT[\d:.]+Z)/).map((part, i) => i % 2 ? h("time", {}, part) : part);
}

/** A sentence of the CLI's, with what it puts in backticks set as code. */
export function prose(text: string): Child[] {
  return text.split(/`([^`]+)`/).flatMap((part, i) => i % 2 ? [h("code", {}, part)] : withUnbrokenTimes(part));
}
