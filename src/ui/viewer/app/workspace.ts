import { CountersView } from "../views/counters.ts";
import { toHostTime } from "../model/clock.ts";
import { FabricView } from "../views/fabric/view.ts";
import { FlowsView } from "../views/flows/view.ts";
import { MessagesView } from "../views/messages.ts";
import { OverviewView } from "../views/overview/view.ts";
import { ResourcesView } from "../views/resources.ts";
import { button, h } from "../widgets/dom.ts";
import type { Capture } from "../page/capture.ts";
import { type Links, type View, VIEW_NAMES, type ViewName } from "../page/view.ts";

const SCROLL_KEYS = ["PageDown", "PageUp", "ArrowDown", "ArrowUp", "Home", "End"];

/** The views of one capture, and the tabs that choose among them. */
export class Workspace {
  readonly tabs: HTMLElement;
  readonly panels: HTMLElement[];
  readonly #views: Record<ViewName, View>;
  readonly #buttons: HTMLElement[];
  #current: ViewName = "overview";
  /** A view has been chosen since the capture was opened. */
  #hasChosen = false;

  constructor(capture: Capture) {
    const links: Links = {
      messagesAt: (time) => this.#follow("messages", () => messages.showTime(toHostTime(capture.history!.jumps, time))),
      messagesFrom: (frame) => this.#follow("messages", () => messages.showFrame(frame)),
      messagesMatching: (filter) => this.#follow("messages", () => messages.showMatches(filter)),
      resourcesAt: (time, filter) => this.#follow("resources", () => resources.showTime(time, filter)),
      flowsMatching: (filter) => this.#follow("flows", () => flows.showMatches(filter)),
      countersOf: (target) => this.#follow("counters", () => counters.showTarget(target)),
    };
    const messages = new MessagesView(capture), flows = new FlowsView(capture);
    const resources = new ResourcesView(capture, links), counters = new CountersView(capture, links);
    this.#views = {
      overview: new OverviewView(capture, links),
      counters,
      resources,
      messages,
      flows,
      fabric: new FabricView(capture),
    };
    this.#buttons = VIEW_NAMES.map((name) =>
      button(name[0].toUpperCase() + name.slice(1), () => this.#choose(name), {
        role: "tab",
        id: `${name}-tab`,
        hidden: this.#views[name].applies !== undefined,
        "aria-controls": `${name}-panel`,
      })
    );
    this.tabs = h(
      "div",
      { role: "tablist", onkeydown: (event: KeyboardEvent) => this.#onTabKey(event) },
      ...this.#buttons,
    );
    this.panels = VIEW_NAMES.map((name) =>
      h(
        "section",
        { role: "tabpanel", id: `${name}-panel`, "aria-labelledby": `${name}-tab` },
        this.#views[name].element,
      )
    );
    for (const { element } of Object.values(this.#views)) element.tabIndex = -1;
    this.#numberTabs();
    for (const name of VIEW_NAMES) this.#views[name].applies?.then(({ leads }) => this.#offer(name, leads));
  }

  show(name: ViewName): void {
    this.#current = name;
    for (const [i, other] of VIEW_NAMES.entries()) {
      this.#buttons[i].ariaSelected = String(other === name);
      this.#buttons[i].tabIndex = other === name ? 0 : -1;
      this.panels[i].hidden = other !== name;
    }
    this.#views[name].onShow?.();
  }

  /** Returns whether the key's usual action must be prevented. */
  onKey(key: string): boolean {
    const name = this.#offered()[Number(key) - 1];
    if (name) this.#follow(name);
    else if (key === "/") this.#find(".filter")?.focus();
    else if (SCROLL_KEYS.includes(key)) this.#focusForScrolling();
    else this.#views[this.#current].onKey?.(key);
    return key === "/";
  }

  /** The browser scrolls what has the focus, which is the tab or nothing until something in the view is clicked. */
  #focusForScrolling(): void {
    const { element } = this.#views[this.#current];
    if (element.contains(document.activeElement)) return;
    (element.scrollHeight > element.clientHeight ? element : this.#find(".grid"))?.focus();
  }

  #offered(): ViewName[] {
    return VIEW_NAMES.filter((_, i) => !this.#buttons[i].hidden);
  }

  #tabOf(name: ViewName): HTMLElement {
    return this.#buttons[VIEW_NAMES.indexOf(name)];
  }

  #numberTabs(): void {
    for (const [i, name] of this.#offered().entries()) this.#tabOf(name).title = `Key: ${i + 1}`;
  }

  #offer(name: ViewName, leads: boolean): void {
    this.#tabOf(name).hidden = false;
    this.#numberTabs();
    const hasFocus = this.#views[this.#current].element.contains(document.activeElement);
    if (leads && !this.#hasChosen && !hasFocus) this.#choose(name);
  }

  #choose(name: ViewName): void {
    this.#hasChosen = true;
    this.show(name);
  }

  #find(selector: string): HTMLElement | null {
    return this.#views[this.#current].element.querySelector(selector);
  }

  /** Takes the focus along, since it may have been in the view that is now hidden. */
  #follow(name: ViewName, then?: () => void): void {
    this.#choose(name);
    (this.#find(".grid") ?? this.#tabOf(name)).focus({ preventScroll: true });
    then?.();
  }

  #onTabKey({ key }: KeyboardEvent): void {
    if (key !== "ArrowLeft" && key !== "ArrowRight") return;
    const offered = this.#offered();
    const name = offered.at((offered.indexOf(this.#current) + (key === "ArrowRight" ? 1 : -1)) % offered.length)!;
    this.#choose(name);
    this.#tabOf(name).focus();
  }
}
