// The switches in tiers, with their hosts folded in and the bad links marked.
import { printable } from "../../../../base/text/escape.ts";
import { plural } from "../../../../base/text/plural.ts";
import { formatCount } from "../../../../base/units.ts";
import type { FabricPlan, SwitchPlan, TrunkPlan } from "../../fabric/plan.ts";
import { button, fill, h } from "../../widgets/dom.ts";

const SVG = "http://www.w3.org/2000/svg";
/** With more lines than this, none of them can be followed. */
const MAX_LINES = 160;
/** Where a tier has several rows, lines lie over its tiles, and more than this would hide the names. */
const MAX_BAD_LINES = 16;
/** A larger tier gets small tiles, and those with trouble come first, where they are seen without scrolling. */
const LARGE_TIER = 24;
const MAX_NAME_LENGTH = 28;

function tierName(tier: number, top: number): string {
  if (top === 1) return "One tier";
  return ["Leaves", "Spines", "Cores"][tier - 1] ?? `Tier ${tier}`;
}

function describe({ name, guid, hosts, badLinks, trouble }: SwitchPlan): string {
  const state = badLinks > 0 ? plural(badLinks, "bad link") : trouble;
  return [`${printable(name)} (${guid})`, hosts > 0 && plural(hosts, "host"), state].filter(Boolean).join(", ");
}

export class FabricMap {
  readonly element = h("div", { class: "fabric-map", role: "group", "aria-label": "Switches" });
  readonly #lines = document.createElementNS(SVG, "svg");
  readonly #note = h("p", { class: "quiet" });
  readonly #tiles = new Map<number, HTMLElement>();
  readonly #tiers: HTMLElement[] = [];
  readonly #trunks: readonly TrunkPlan[];
  #chosen: number | undefined;

  /** `onChoose` gets a switch's node, or undefined when the chosen one is pressed again. */
  constructor({ switches, trunks }: FabricPlan, signal: AbortSignal, onChoose: (node: number | undefined) => void) {
    this.#trunks = trunks;
    const tiers = [...Map.groupBy(switches, ({ tier }) => tier)].sort(([a], [b]) => b - a);
    this.#lines.ariaHidden = "true";
    fill(
      this.element,
      this.#lines,
      this.#note,
      h(
        "div",
        { class: "tiers" },
        ...tiers.map(([tier, members]) => this.#tier(tierName(tier, tiers[0][0]), members, onChoose)),
      ),
    );
    this.element.addEventListener("keydown", (event) => this.#onKey(event));
    const observer = new ResizeObserver(() => this.#drawLines());
    observer.observe(this.element);
    signal.addEventListener("abort", () => observer.disconnect());
  }

  choose(node: number | undefined): void {
    this.#chosen = node;
    const near = new Set(this.#trunks.filter(({ nodes }) => nodes.includes(node!)).flatMap(({ nodes }) => nodes));
    for (const [other, tile] of this.#tiles) {
      tile.ariaPressed = String(other === node);
      tile.classList.toggle("near", near.has(other));
    }
    this.#tiles.get(node!)?.scrollIntoView({ block: "nearest" });
    this.#drawLines();
  }

  #tier(name: string, members: SwitchPlan[], onChoose: (node: number | undefined) => void): HTMLElement {
    const isLarge = members.length > LARGE_TIER;
    const troubled = members.filter(({ trouble }) => trouble);
    const ordered = isLarge ? new Set([...troubled, ...members]) : members;
    const tiles = [...ordered].map((plan) => {
      const { node, hosts, badLinks, trouble } = plan;
      const mark = trouble === "unknown" ? "?" : `⚠${badLinks > 0 ? formatCount(badLinks) : ""}`;
      const tile = button("", () => onChoose(node === this.#chosen ? undefined : node), {
        class: `switch ${trouble ?? ""}`,
        title: describe(plan),
        "aria-label": describe(plan),
        "aria-pressed": "false",
        // One stop for the Tab key, since there can be hundreds. The arrows go on from there.
        tabindex: this.#tiles.size === 0 ? 0 : -1,
      });
      fill(
        tile,
        h(
          "span",
          { class: "label" },
          h("span", { class: "name" }, printable(plan.name)),
          trouble && h("strong", {}, mark),
        ),
        hosts > 0 && h("span", { class: "hosts" }, isLarge ? formatCount(hosts) : plural(hosts, "host")),
      );
      this.#tiles.set(node, tile);
      return tile;
    });
    const longest = members.reduce((most, each) => Math.max(most, each.name.length), 0);
    const hosts = members.reduce((sum, each) => sum + each.hosts, 0);
    const facts = [
      plural(members.length, "switch", "switches"),
      hosts > 0 && plural(hosts, "host"),
      troubled.length > 0 && `${formatCount(troubled.length)} marked`,
    ];
    const row = h("div", { class: `tiles ${isLarge ? "small" : ""}` }, ...tiles);
    row.style.setProperty("--name", `${Math.min(MAX_NAME_LENGTH, longest) + (isLarge && hosts > 0 ? 3 : 0)}ch`);
    this.#tiers.push(row);
    return h(
      "section",
      { class: "tier" },
      h("h2", {}, name, " ", h("span", { class: "quiet" }, facts.filter(Boolean).join(", "))),
      row,
    );
  }

  #onKey(event: KeyboardEvent): void {
    const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    if (!step) return;
    const tiles = [...this.#tiles.values()];
    tiles[tiles.indexOf(event.target as HTMLElement) + step]?.focus();
    event.preventDefault();
  }

  /** Lines to a second row of tiles would cross the first, so all are drawn only while each tier has one row. */
  #fitsAllLines(): boolean {
    const isOneRow = ({ firstElementChild: first, lastElementChild: last }: HTMLElement): boolean =>
      (first as HTMLElement).offsetTop === (last as HTMLElement).offsetTop;
    return this.#trunks.length <= MAX_LINES && this.#tiers.every(isOneRow);
  }

  #drawLines(): void {
    const isChosen = ({ nodes }: TrunkPlan): boolean => nodes.includes(this.#chosen!);
    const isBad = ({ trouble }: TrunkPlan): boolean => trouble === "warning" || trouble === "critical";
    const showsAll = this.#fitsAllLines();
    const bad = this.#trunks.filter(isBad);
    const drawn = showsAll ? this.#trunks : bad.length <= MAX_BAD_LINES ? bad : bad.filter(isChosen);
    const which = bad.length <= MAX_BAD_LINES ? "the bad links" : "the chosen switch's bad links";
    // The note moves the tiles, so it comes before they are measured.
    this.#note.textContent = `${showsAll ? "" : `Only ${which} are drawn. `}Choose a switch to list its links.`;
    this.#lines.classList.toggle("on-top", !showsAll);
    const origin = this.element.getBoundingClientRect();
    // The bad ones come last, and so lie on top.
    const lines = drawn.toSorted((a, b) => Number(isBad(a)) - Number(isBad(b))).map((trunk) => {
      const line = document.createElementNS(SVG, "path");
      const classes = [isBad(trunk) && `bad ${trunk.trouble}`, isChosen(trunk) && "chosen", trunk.cables > 1 && "many"];
      line.setAttribute("class", classes.filter(Boolean).join(" "));
      line.setAttribute("d", this.#pathOf(trunk, origin));
      return line;
    });
    this.#lines.replaceChildren(...lines);
  }

  #pathOf({ nodes }: TrunkPlan, origin: DOMRect): string {
    const [lower, upper] = nodes.map((node) => this.#tiles.get(node)!.getBoundingClientRect());
    const [fromX, toX] = [lower, upper].map(({ x, width }) => x + width / 2 - origin.x);
    const fromY = lower.top - origin.y;
    // Between two switches of one row it arches over the others.
    if (lower.top === upper.top) return `M${fromX} ${fromY}Q${(fromX + toX) / 2} ${fromY - 36} ${toX} ${fromY}`;
    return `M${fromX} ${fromY}L${toX} ${upper.bottom - origin.y}`;
  }
}
