// The ways in which a capture reaches the page.
import { RdmamonError } from "../../../base/errors.ts";
import { h } from "../widgets/dom.ts";

/** The build puts samples/incident.pcapng.gz here. */
declare const SAMPLE_BASE64: string;

export function sampleFile(): File {
  return new File([Uint8Array.from(atob(SAMPLE_BASE64), (byte) => byte.charCodeAt(0))], "incident.pcapng.gz");
}

export function filePicker(open: (file: File) => void): HTMLInputElement {
  const input = h("input", {
    type: "file",
    hidden: true,
    onchange: () => {
      if (input.files?.[0]) open(input.files[0]);
      // Or the same file could not be chosen again.
      input.value = "";
    },
  });
  return input;
}

export function acceptDrops(open: (file: File) => void): void {
  const { classList } = document.body;
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    classList.add("dropping");
  });
  addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || classList.remove("dropping"));
  addEventListener("drop", (event) => {
    classList.remove("dropping");
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    open(file);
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
