// The ways in which a capture reaches the page.
import { RdmamonError } from "../../../base/errors.ts";
import { formatCount } from "../../../base/units.ts";
import type { ChosenFile } from "../fleet/service.ts";
import { h } from "../widgets/dom.ts";

/** The build puts samples/incident.pcapng.gz and samples/fabric.pcapng.gz here. */
declare const SAMPLE_BASE64: string, SWEEP_BASE64: string;

const MAX_FILES = 20_000;
/** As deep as `compare` looks. */
const MAX_FOLDER_DEPTH = 4;

function bundled(name: string, base64: string): ChosenFile {
  return { name, file: new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]) };
}

export const sampleFile = (): ChosenFile => bundled("incident.pcapng.gz", SAMPLE_BASE64);
export const sampleSweep = (): ChosenFile => bundled("fabric.pcapng.gz", SWEEP_BASE64);

function checkCount(count: number): void {
  if (count <= MAX_FILES) return;
  throw new RdmamonError(
    "too_large",
    `The viewer opens at most ${formatCount(MAX_FILES)} files at once. Choose fewer.`,
  );
}

export function filePicker(open: (files: Promise<ChosenFile[]>) => void): HTMLInputElement {
  const input = h("input", {
    type: "file",
    multiple: true,
    hidden: true,
    onchange: () => {
      if (input.files?.length) open(filesOf([...input.files]));
      // Or the same file could not be chosen again.
      input.value = "";
    },
  });
  return input;
}

/** Adds the files in a folder and below it, but for hidden ones. */
async function addFolder(folder: FileSystemDirectoryHandle, path: string[], files: ChosenFile[]): Promise<void> {
  for await (const entry of folder.values()) {
    if (entry.name.startsWith(".")) continue;
    const own = [...path, entry.name];
    if (entry instanceof FileSystemFileHandle) {
      checkCount(files.push({ name: own.join("/"), file: await entry.getFile(), isFromFolder: true }));
    } else if (path.length < MAX_FOLDER_DEPTH) await addFolder(entry as FileSystemDirectoryHandle, own, files);
  }
}

async function filesOf(items: (File | Promise<FileSystemDirectoryHandle>)[]): Promise<ChosenFile[]> {
  const files: ChosenFile[] = [];
  for await (const item of items) {
    if (item instanceof File) checkCount(files.push({ name: item.name, file: item }));
    else await addFolder(item, [item.name], files);
  }
  if (files.length === 0) throw new RdmamonError("not_a_capture", "The folder holds no files.");
  return files.sort((a, b) => a.name < b.name ? -1 : Number(a.name > b.name));
}

/** Only Chromium has these handles. The older way to list a folder fails there on a page from file://. */
function folderOf(
  item: DataTransferItem & { getAsFileSystemHandle?(): Promise<FileSystemDirectoryHandle> },
): Promise<FileSystemDirectoryHandle> | undefined {
  return item.webkitGetAsEntry()?.isDirectory ? item.getAsFileSystemHandle?.() : undefined;
}

export function acceptDrops(open: (files: Promise<ChosenFile[]>) => void): void {
  const { classList } = document.body;
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    classList.add("dropping");
  });
  addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || classList.remove("dropping"));
  addEventListener("drop", (event) => {
    classList.remove("dropping");
    const items = [...event.dataTransfer?.items ?? []].flatMap((item) => folderOf(item) ?? item.getAsFile() ?? []);
    if (items.length === 0) return;
    event.preventDefault();
    open(filesOf(items));
  });
}

/** The name of the capture that `rdmamon view` serves beside this page, if there is one. */
export function servedName(): string | undefined {
  const name = document.querySelector<HTMLMetaElement>("meta[name=capture]")?.content;
  return name && decodeURIComponent(name);
}

export async function fetchServed(signal: AbortSignal, onProgress: (share: number) => void): Promise<Blob> {
  try {
    const response = await fetch("capture", { signal });
    if (!response.ok) throw new Error(response.statusText);
    const size = Number(response.headers.get("Content-Length"));
    let received = 0;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller): void {
        onProgress((received += chunk.length) / size);
        controller.enqueue(chunk);
      },
    });
    return await new Response(response.body!.pipeThrough(counter)).blob();
  } catch (cause) {
    const message = "The capture could not be fetched. If `rdmamon view` has stopped, start it again.";
    throw new RdmamonError("io", message, { cause });
  }
}
