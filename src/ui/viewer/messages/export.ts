import { readCapture } from "../../../capture/read.ts";
import { CaptureDecoder } from "../../../protocol/core/capture-decoder.ts";
import { hasCode } from "../../../base/errors.ts";
import { Format } from "../../../protocol/schema/abi.ts";
import { formatTime } from "../../../base/time.ts";
import { csvFile, jsonFile } from "../worker/files.ts";
import { readBlob } from "../worker/turns.ts";
import { contentsOf } from "./render.ts";
import type { MessageStore } from "./store.ts";

async function* jsonLines(file: Blob, indices: Float64Array): AsyncGenerator<string> {
  const decoder = new CaptureDecoder(Format.Json), utf8 = new TextDecoder();
  let index = 0, taken = 0;
  try {
    for await (const text of readCapture(readBlob(file), decoder, () => utf8.decode(decoder.output()))) {
      for (const line of text.split("\n").slice(0, -1)) {
        if (index++ !== indices[taken]) continue;
        taken++;
        yield line;
      }
      if (taken === indices.length) return;
    }
  } catch (error) {
    // The page has explained the damage already.
    if (!hasCode(error, "truncated", "damaged", "too_large")) throw error;
  }
}

/** An array of the very objects that `decode -j` prints. `indices` rise. */
export function exportJson(file: Blob, indices: Float64Array): Promise<Blob> {
  return jsonFile(jsonLines(file, indices));
}

export function exportCsv(store: MessageStore, indices: Float64Array): Promise<Blob> {
  const keys = ["frame", "time", "protocol", "command", "direction", "where", "bytes", "contents"];
  return csvFile(keys, indices, (index) => {
    const message = store.get(index), { frame, time, bytes, label: { protocol, command, direction, place } } = message;
    const when = Number.isNaN(time) ? undefined : formatTime(time);
    return [frame, when, protocol, command, direction, place, bytes.length, contentsOf(message)];
  });
}
