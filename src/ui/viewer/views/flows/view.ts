import { formatCount } from "../../../../base/units.ts";
import type { FlowService } from "../../flows/service.ts";
import { countOf } from "../../format.ts";
import type { Capture } from "../../page/capture.ts";
import { exportButtons } from "../../page/download.ts";
import { LARGE_FILE, type View } from "../../page/view.ts";
import { explain, type Remote } from "../../rpc.ts";
import type { Sort } from "../../table.ts";
import { emptyState, fill, filterBox, h, prose } from "../../widgets/dom.ts";
import { Grid } from "../../widgets/grid.ts";
import { splitter } from "../../widgets/splitter.ts";
import { FlowDetail } from "./detail.ts";

/** Resolves once the capture is known to hold data packets, and never for another. */
function whenTrafficIsFound(capture: Capture): Promise<void> {
  return new Promise((resolve) =>
    capture.on("status", () => {
      if (capture.contents?.totals.transport.opcodes.length && !capture.isCancelled) resolve();
    })
  );
}

/** Each QP's traffic in a capture of the wire, as `flows` tells it. */
export class FlowsView implements View {
  readonly element = h("div", { class: "view flows" });
  readonly applies: Promise<{ leads: boolean }>;
  readonly #filter = filterBox("Filter flows", "problems=loss  qp=109  host=192.0.2.1", () => this.#arrange?.());
  /** Undefined until the flows are known. */
  #arrange: (() => Promise<void>) | undefined;

  constructor(capture: Capture) {
    fill(this.element, emptyState("Following the flows…"));
    this.applies = whenTrafficIsFound(capture).then(() => {
      this.#build(capture, capture.startService<FlowService>("flows"))
        .catch((error) => fill(this.element, emptyState("Nothing to show", explain(error))));
      // A large file has opened on Messages, which lists no data packets.
      return { leads: capture.file.size > LARGE_FILE && !capture.contents!.totals.families.length };
    });
  }

  showMatches(filter: string): void {
    this.#filter.value = filter;
    this.#arrange?.();
  }

  async #build(capture: Capture, service: Remote<FlowService>): Promise<void> {
    const { troubled, notes } = await service.read(capture.file);
    const detail = new FlowDetail(service, capture.signal);
    const count = h("span", { class: "count", role: "status" }), nothing = h("div", { class: "overlay" });
    let sort: Sort | undefined;
    const grid = new Grid({
      label: "Flows",
      fetch: (start, count) => service.rows(start, count),
      onSelect: ({ id }) => detail.show(id),
      onSort: (chosen) => {
        sort = chosen;
        arrange();
      },
    });
    const arrange = this.#arrange = async (): Promise<void> => {
      const { columns, matched, total } = await service.arrange({ filter: this.#filter.value, sort });
      grid.setColumns(columns, sort);
      grid.update(matched, -1);
      count.textContent = `${countOf(matched, total, "flow")}, ${formatCount(troubled)} troubled`;
      fill(nothing, matched === 0 && emptyState(total > 0 ? "No flow matches" : "No flows"));
      if (matched > 0) grid.select(0);
      else detail.element.hidden = true;
    };
    fill(
      this.element,
      h("div", { class: "bar" }, this.#filter, count, exportButtons(capture, () => "flows", service.export)),
      notes.length > 0 && h("ul", { class: "notes" }, ...notes.map((note) => h("li", {}, ...prose(note)))),
      h("div", { class: "table" }, grid.element, nothing),
      splitter(detail.element),
      detail.element,
    );
    await arrange();
  }
}
