// The page's frame: opening a capture, progress, remarks and the keys.
import { plural } from "../../../base/text/plural.ts";
import { printable } from "../../../base/text/escape.ts";
import type { ChosenFile, HostCapture } from "../fleet/service.ts";
import { FileSet } from "../page/file-set.ts";
import { compareView } from "../views/compare/view.ts";
import { SEVERAL_HOSTS_ADVICE } from "../../../sources/replay/hosts.ts";
import { explain } from "../rpc.ts";
import { button, fill, h, prose } from "../widgets/dom.ts";
import { Capture } from "../page/capture.ts";
import { LARGE_FILE } from "../page/view.ts";
import { inPageTerms } from "../page-terms.ts";
import { helpDialog } from "./help.ts";
import { acceptDrops, fetchServed, filePicker, sampleFile, sampleSweep, servedName } from "./inputs.ts";
import { Workspace } from "./workspace.ts";

const MAX_FILE_NOTICES = 3;

interface SeveralFiles {
  files: FileSet;
  name: string;
  /** Absent where they are read as one. */
  comparison?: HTMLElement;
  isBusy?: boolean;
}

const picker = filePicker(openFiles), help = helpDialog();
const tabs = h("nav"), fileName = h("span", { class: "file-name" }), notices = h("div"), main = h("main");
const progressLabel = h("span"), progressBar = h("progress", { "aria-label": "Progress" });
const progress = h("span", { class: "progress", hidden: true }, progressLabel, progressBar, button("Cancel", cancel));
/** What there is to say about the choice of files. It stays while the capture's own notices change. */
const fileNotices = h("div");
const back = button("← Compare", showComparison, { hidden: true, title: "Key: c" });

let opened: { capture: Capture; workspace: Workspace } | undefined;
let several: SeveralFiles | undefined;
let fetching: AbortController | undefined;

function notice(text: string, isFailure: boolean, action?: HTMLElement | false): HTMLElement {
  return h(
    "p",
    { class: `notice ${isFailure ? "critical" : "warning"}`, role: isFailure ? "alert" : "status" },
    ...prose(text),
    action,
  );
}

function showProgress(work: Capture["work"]): void {
  progress.hidden = !work;
  main.ariaBusy = String(!!work);
  if (!work) return;
  progressLabel.textContent = `${work.what} ${Math.floor(work.progress * 100)}%`;
  progressBar.value = work.progress;
}

function closeCapture(): void {
  fetching?.abort();
  opened?.capture.close();
  opened = undefined;
  for (const element of [tabs, fileName, notices, fileNotices]) fill(element);
  showProgress(undefined);
  back.hidden = true;
  document.title = "rdmamon";
}

function close(): void {
  closeCapture();
  several?.files.close();
  several = undefined;
}

function showName(name: string): void {
  document.title = `${name} · rdmamon`;
  fill(fileName, name);
}

function fail(text: string): void {
  close();
  showWelcome();
  fill(notices, notice(text, true));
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
      h(
        "div",
        { class: "actions" },
        open,
        button("Open the sample", () => openFile(sampleFile())),
        button("Open a sample fabric", () => openFile(sampleSweep())),
      ),
      h(
        "p",
        { class: "quiet" },
        ...prose(
          "Make one with `rdmamon record FILE`. It reads pcap, pcapng and strace logs, plain, gzip or zstd. " +
            "Several hosts' files, or their folder, are compared. The files stay in this browser.",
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
  if (contents.failure && contents.totals.packets === 0) return fail(`${capture.name}: ${contents.failure}`);
  const cancelled = `Cancelled after ${plural(list.total, "message")}. Open the file again to read all of it.`;
  fill(
    notices,
    contents.failure && notice(`${contents.failure} Everything before that is shown.`, true),
    capture.isCancelled && !capture.history && notice(cancelled, false),
    ...contents.remarks.map((remark) => notice(remark, false)),
  );
}

function openCapture(name: string, file: Blob, damage?: string): void {
  closeCapture();
  const capture = new Capture(name, file), workspace = new Workspace(capture);
  opened = { capture, workspace };
  showName(name);
  fill(tabs, workspace.tabs);
  fill(main, ...workspace.panels);
  workspace.show(file.size > LARGE_FILE ? "messages" : "overview");
  capture.on("status", () => showStatus(capture));
  capture.on("history", () => offerComparison(capture));
  capture.read(damage);
}

/** One file can hold several hosts, if they were joined with `cat`. */
function offerComparison({ name, file, historyFailure }: Capture): void {
  if (!historyFailure?.endsWith(inPageTerms(SEVERAL_HOSTS_ADVICE))) return;
  const action = button("Compare them", () => openSeveral([{ name, file }], true), { class: "link" });
  fileNotices.append(notice("This holds the recordings of several hosts.", false, action));
}

function openFile({ name, file }: ChosenFile): void {
  close();
  openCapture(name, file);
}

/** Runs a step on the several files. If it fails, the page stays as it was and says why. */
async function withFiles(what: string, step: (open: SeveralFiles) => Promise<void>): Promise<void> {
  const open = several!;
  if (open.isBusy) return;
  open.isBusy = true;
  showProgress({ what, progress: 0 });
  try {
    await step(open);
  } catch (error) {
    if (!opened && !open.comparison) return fail(printable(explain(error)));
    showProgress(opened?.capture.work);
    fill(notices, notice(printable(explain(error)), true));
  } finally {
    open.isBusy = false;
  }
}

function openJoined({ names, file, damage }: HostCapture, unreadable: string[], action?: HTMLElement | false): void {
  openCapture(names[0], file, damage[0]);
  const isJoined = names.length > 1;
  if (isJoined) showName(`${names[0]} and ${names.length - 1} more`);
  const problems = [
    ...unreadable.map((why) => `${why} It is left out.`),
    ...damage.map((why) => `${why} The rest of that file is left out.`),
  ];
  const unsaid = problems.length - MAX_FILE_NOTICES;
  fill(
    fileNotices,
    isJoined &&
      notice(printable(`${names.length} files are read as one, from ${names[0]} to ${names.at(-1)}.`), false, action),
    ...problems.slice(0, MAX_FILE_NOTICES).map((text) => notice(printable(text), true)),
    unsaid > 0 && notice(`${plural(unsaid, "more file")} cannot be read in full.`, true),
  );
}

function openHost(host: string): Promise<void> {
  return withFiles("Joining", async ({ files }) => {
    openJoined(await files.service.join(host), []);
    back.hidden = false;
  });
}

function showComparison(): void {
  if (!several?.comparison) return;
  closeCapture();
  showName(several.name);
  const tab = button("Compare", () => {}, { role: "tab", id: "compare-tab", "aria-selected": "true" });
  fill(tabs, h("div", { role: "tablist" }, tab));
  fill(main, h("section", { role: "tabpanel", "aria-labelledby": tab.id }, several.comparison));
  several.comparison.focus({ preventScroll: true });
}

async function compare(open: SeveralFiles): Promise<void> {
  open.comparison = compareView(await open.files.service.compare(), openHost);
  showComparison();
}

function openSeveral(chosen: ChosenFile[], holdsSeveralHosts: boolean = false): Promise<void> {
  close();
  fill(main);
  several = { files: new FileSet(showProgress), name: plural(chosen.length, "file") };
  showName(several.name);
  return withFiles("Sorting", async (open) => {
    const { hosts, isRotation, unreadable } = await open.files.service.survey(chosen);
    if (hosts > 1 || holdsSeveralHosts) return compare(open);
    // Other files of one host may be from before and after a change.
    const instead = !isRotation &&
      button("Compare them instead", () => withFiles("Comparing", compare), { class: "link" });
    openJoined(await open.files.service.join(), unreadable, instead);
  });
}

async function openFiles(choice: Promise<ChosenFile[]>): Promise<void> {
  const chosen = await choice;
  return chosen.length === 1 ? openFile(chosen[0]) : openSeveral(chosen);
}

async function openServed(name: string): Promise<void> {
  const { signal } = fetching = new AbortController();
  fill(fileName, name);
  showProgress({ what: "Fetching", progress: 0 });
  try {
    openCapture(name, await fetchServed(signal, (progress) => showProgress({ what: "Fetching", progress })));
  } catch (error) {
    if (opened || several) return;
    const isCancelled = signal.aborted;
    close();
    showWelcome();
    if (!isCancelled) fill(notices, notice(explain(error), true));
  }
}

function cancel(): void {
  fetching?.abort();
  if (!several?.isBusy) return opened?.capture.cancel();
  close();
  showWelcome();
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
  else if (key === "c" && opened) showComparison();
  else if (key === "/" && !opened) {
    main.querySelector<HTMLElement>(".filter")?.focus();
    event.preventDefault();
  } else if (key === "?") help.showModal();
  else if (opened?.workspace.onKey(key)) event.preventDefault();
}

document.body.append(
  h(
    "header",
    {},
    h("strong", { class: "brand" }, "rdmamon"),
    back,
    tabs,
    fileName,
    progress,
    button("Open…", () => picker.click(), { title: "Key: o" }),
    button("?", () => help.showModal(), { "aria-label": "Keys and filters", title: "Keys and filters" }),
  ),
  fileNotices,
  notices,
  main,
  picker,
  help,
);
addEventListener("keydown", onKey);
addEventListener("unhandledrejection", ({ reason }) => fill(notices, notice(explain(reason), true)));
acceptDrops(openFiles);

const served = servedName();
if (served) openServed(served);
else showWelcome();
