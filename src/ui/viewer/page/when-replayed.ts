import type { History } from "../model/history.ts";
import { emptyState, fill } from "../widgets/dom.ts";
import type { Capture } from "./capture.ts";

/** Has `element` say why it is empty until the capture has been replayed, and then calls `build`. */
export function whenReplayed(capture: Capture, element: HTMLElement, build: (history: History) => void): void {
  fill(element, emptyState("Reading the capture…", "Messages can be read meanwhile."));
  capture.on("history", () => {
    if (capture.history) build(capture.history);
    else if (capture.isCancelled) fill(element, emptyState("Cancelled", "This view needs the whole capture."));
    else fill(element, emptyState("Nothing to show", capture.historyFailure));
  });
}
