import type { ExportFormat } from "../table.ts";
import { button, h } from "../widgets/dom.ts";
import type { Capture } from "./capture.ts";

function download(name: string, contents: Blob): void {
  const href = URL.createObjectURL(contents);
  h("a", { href, download: name }).click();
  // Nothing tells when the browser has taken it.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Buttons that save a table as it is filtered and sorted, in a file named after the capture and `subject`.
 * `whenReady` waits for a table that is still being made, and gives false if it will not come.
 */
export function exportButtons(
  capture: Capture,
  subject: () => string,
  make: (format: ExportFormat) => Promise<Blob>,
  whenReady?: () => Promise<boolean>,
): HTMLElement {
  const stem = capture.name.replace(/(\.(pcapng|pcap|strace|gz|zst))+$/i, "");
  const buttons = (["json", "csv"] as const).map((format) => {
    const element = button(format.toUpperCase(), async () => {
      if (element.ariaBusy) return;
      element.ariaBusy = "true";
      try {
        if (whenReady && !await whenReady()) return;
        download(`${stem}-${subject()}.${format}`, await make(format));
      } finally {
        element.ariaBusy = null;
      }
    }, { "aria-label": `Export as ${format.toUpperCase()}` });
    return element;
  });
  return h("span", { class: "export" }, h("span", { class: "quiet minor" }, "Export"), ...buttons);
}
