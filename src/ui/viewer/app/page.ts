// The page's frame: opening a capture, progress, remarks and the keys.
import { plural } from "../../../base/text/plural.ts";
import { explain } from "../rpc.ts";
import { button, fill, h, prose } from "../widgets/dom.ts";
import { Capture } from "../page/capture.ts";
import { helpDialog } from "./help.ts";
import { acceptDrops, fetchServed, filePicker, sampleFile, servedName } from "./inputs.ts";
import { Workspace } from "./workspace.ts";

/** A larger file opens on Messages, which fills while it is read; the other views need all of it. */
const LARGE_FILE = 8 * 1024 * 1024;

const picker = filePicker(openFile), help = helpDialog();
const tabs = h("nav"), fileName = h("span", { class: "file-name" }), notices = h("div"), main = h("main");
const progressLabel = h("span"), progressBar = h("progress", { "aria-label": "Progress" });
const progress = h("span", { class: "progress", hidden: true }, progressLabel, progressBar, button("Cancel", cancel));

let opened: { capture: Capture; workspace: Workspace } | undefined;
let fetching: AbortController | undefined;

function notice(text: string, isFailure: boolean): HTMLElement {
  return h(
    "p",
    { class: `notice ${isFailure ? "critical" : "warning"}`, role: isFailure ? "alert" : "status" },
    ...prose(text),
  );
}

function showProgress(work: Capture["work"]): void {
  progress.hidden = !work;
  main.ariaBusy = String(!!work);
  if (!work) return;
  progressLabel.textContent = `${work.what} ${Math.floor(work.progress * 100)}%`;
  progressBar.value = work.progress;
}

function close(): void {
  fetching?.abort();
  opened?.capture.close();
  opened = undefined;
  for (const element of [tabs, fileName, notices]) fill(element);
  showProgress(undefined);
  document.title = "rdmamon";
}

function showWelcome(): void {
  const open = button("Open a capture…", () => picker.click(), { class: "primary" });
  fill(
    main,
    h(
      "div",
      { class: "welcome" },
      h("h1", {}, "Drop an RDMA capture here"),
      h("p", {}, "Findings, counters over time, resources at any moment, and every netlink message and MAD."),
      h("div", { class: "actions" }, open, button("Open the sample", () => openFile(sampleFile()))),
      h(
        "p",
        { class: "quiet" },
        ...prose(
          "Make one with `rdmamon record FILE`. It reads pcap, pcapng and strace logs, plain, gzip or zstd. " +
            "The file stays in this browser.",
        ),
      ),
    ),
  );
  open.focus();
}

function showStatus(capture: Capture): void {
  showProgress(capture.work);
  const { contents, work, list } = capture;
  if (!contents || (work && notices.hasChildNodes())) return;
  if (contents.failure && contents.totals.packets === 0) {
    close();
    showWelcome();
    return fill(notices, notice(`${capture.name}: ${contents.failure}`, true));
  }
  const cancelled = `Cancelled after ${plural(list.total, "message")}. Open the file again to read all of it.`;
  fill(
    notices,
    contents.failure && notice(`${contents.failure} Everything before that is shown.`, true),
    capture.isCancelled && !capture.history && notice(cancelled, false),
    ...contents.remarks.map((remark) => notice(remark, false)),
  );
}

function openCapture(name: string, file: Blob): void {
  close();
  const capture = new Capture(name, file), workspace = new Workspace(capture);
  opened = { capture, workspace };
  document.title = `${name} · rdmamon`;
  fill(fileName, name);
  fill(tabs, workspace.tabs);
  fill(main, ...workspace.panels);
  workspace.show(file.size > LARGE_FILE ? "messages" : "overview");
  capture.on("status", () => showStatus(capture));
  capture.read();
}

function openFile(file: File): void {
  openCapture(file.name, file);
}

async function openServed(name: string): Promise<void> {
  const { signal } = fetching = new AbortController();
  fill(fileName, name);
  showProgress({ what: "Fetching", progress: 0 });
  try {
    openCapture(name, await fetchServed(signal, (progress) => showProgress({ what: "Fetching", progress })));
  } catch (error) {
    if (opened) return;
    const isCancelled = signal.aborted;
    close();
    showWelcome();
    if (!isCancelled) fill(notices, notice(explain(error), true));
  }
}

function cancel(): void {
  fetching?.abort();
  opened?.capture.cancel();
}

function onKey(event: KeyboardEvent): void {
  const { key, target } = event;
  // AltGr, which many layouts need for brackets, counts as Ctrl and Alt together.
  if (event.metaKey || event.ctrlKey !== event.altKey || help.open) return;
  if (target instanceof HTMLInputElement && target.type !== "range" && target.type !== "checkbox") {
    if (target.type !== "search" || (key !== "Enter" && key !== "ArrowDown")) return;
    target.closest(".view")?.querySelector<HTMLElement>(".grid")?.focus();
  } else if (key === "Escape") cancel();
  else if (target instanceof HTMLSelectElement) return;
  else if (key === "o") picker.click();
  else if (key === "?") help.showModal();
  else if (opened?.workspace.onKey(key)) event.preventDefault();
}

document.body.append(
  h(
    "header",
    {},
    h("strong", { class: "brand" }, "rdmamon"),
    tabs,
    fileName,
    progress,
    button("Open…", () => picker.click(), { title: "Key: o" }),
    button("?", () => help.showModal(), { "aria-label": "Keys and filters", title: "Keys and filters" }),
  ),
  notices,
  main,
  picker,
  help,
);
addEventListener("keydown", onKey);
addEventListener("unhandledrejection", ({ reason }) => fill(notices, notice(explain(reason), true)));
acceptDrops(openFile);

const served = servedName();
if (served) openServed(served);
else showWelcome();
