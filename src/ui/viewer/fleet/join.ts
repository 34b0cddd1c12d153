// Joins the files of one host into one capture, which every view can then read like any other.
import { hasCode, RdmamonError } from "../../../base/errors.ts";
import { readCapture } from "../../../capture/read.ts";
import { unwrap } from "../../../capture/unwrap.ts";
import { CaptureDecoder } from "../../../protocol/core/capture-decoder.ts";
import { Format, IndexFlag } from "../../../protocol/schema/abi.ts";
import { asPart } from "../../../sources/replay/entry-reader.ts";
import { probePart } from "../../../sources/replay/parts.ts";
import { readBlob } from "../worker/turns.ts";

export interface NamedFile {
  name: string;
  file: Blob;
}

export interface JoinedFiles {
  file: Blob;
  /** A sentence on each file that is cut short or damaged. */
  damage: string[];
}

const PCAP_HEADER_SIZE = 24;
const SECTION_HEADER = 0x0a0d0d0a, BYTE_ORDER_MAGIC = 0x1a2b3c4d, MIN_BLOCK_SIZE = 12;
const PCAPNG = "pcapng";
/** Decompressed bytes go to the browser in parts of this size, since it can keep them on disk. */
const PART_SIZE = 16 * 1024 * 1024;

/** The file decompressed, and cut before any damage, which would otherwise hide the files after it. */
async function soundPart({ name, file }: NamedFile): Promise<{ plain: Blob; damage?: string }> {
  const parts: Blob[] = [];
  let chunks: Uint8Array<ArrayBuffer>[] = [], size = 0;
  const flush = (): void => {
    parts.push(new Blob(chunks));
    chunks = [];
    size = 0;
  };
  const decoder = new CaptureDecoder(Format.Index, IndexFlag.WithoutTables);
  async function* keeping(): AsyncGenerator<Uint8Array> {
    for await (const chunk of unwrap(readBlob(file))) {
      chunks.push(chunk.slice());
      if ((size += chunk.length) >= PART_SIZE) flush();
      yield chunk;
    }
  }
  try {
    for await (const _ of readCapture(keeping(), decoder, () => undefined));
    flush();
    return { plain: new Blob(parts) };
  } catch (error) {
    if (!hasCode(error, "truncated", "damaged", "too_large")) throw error;
    flush();
    return { plain: new Blob(parts).slice(0, error.offset), damage: `${name}: ${error.message}` };
  }
}

/** What files must share to be joined. A pcapng describes its own packets, and a pcap has one header for all. */
async function formatOf(plain: Blob): Promise<string> {
  const header = new Uint8Array(await plain.slice(0, PCAP_HEADER_SIZE).arrayBuffer());
  return new DataView(header.buffer).getUint32(0) === SECTION_HEADER ? PCAPNG : header.join();
}

/** Where each section of a sound pcapng begins. */
async function sectionStarts(plain: Blob): Promise<number[]> {
  const starts: number[] = [];
  let isLittleEndian = true;
  for (let at = 0; at < plain.size;) {
    const base = at, view = new DataView(await plain.slice(base, base + PART_SIZE).arrayBuffer());
    if (view.byteLength < MIN_BLOCK_SIZE) break;
    while (at - base + MIN_BLOCK_SIZE <= view.byteLength) {
      if (view.getUint32(at - base) === SECTION_HEADER) {
        starts.push(at);
        isLittleEndian = view.getUint32(at - base + 8, true) === BYTE_ORDER_MAGIC;
      }
      at += Math.max(MIN_BLOCK_SIZE, view.getUint32(at - base + 4, isLittleEndian));
    }
  }
  return starts;
}

/** Of a pcapng in which several hosts' recordings were joined, those of one. */
export async function sectionsOfHost(plain: Blob, host: string): Promise<Blob> {
  const starts = await sectionStarts(plain), own: Blob[] = [];
  for (const [i, start] of starts.entries()) {
    const section = plain.slice(start, starts[i + 1]);
    if ((await probePart(asPart(section))).host === host) own.push(section);
  }
  return new Blob(own);
}

/** `files` are in order of time. The result is not compressed. */
export async function joinFiles(
  files: readonly NamedFile[],
  onProgress: (share: number) => void,
): Promise<JoinedFiles> {
  const parts: Blob[] = [], damage: string[] = [];
  let first: { name: string; format: string } | undefined;
  for (const [done, each] of files.entries()) {
    onProgress(done / files.length);
    const part = await soundPart(each);
    if (part.damage) damage.push(part.damage);
    if (part.plain.size < PCAP_HEADER_SIZE) continue;
    const format = await formatOf(part.plain);
    if (first && format !== first.format) {
      throw new RdmamonError(
        "invalid",
        `${first.name} and ${each.name} differ in format or link type, so they cannot be read as one. ` +
          "Open one at a time, or join them with `mergecap`.",
      );
    }
    parts.push(first && format !== PCAPNG ? part.plain.slice(PCAP_HEADER_SIZE) : part.plain);
    first ??= { name: each.name, format };
  }
  return { file: new Blob(parts), damage };
}
