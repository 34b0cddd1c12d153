// Cuts a recording into a smaller one that stands alone: the state at its start, and then all that happened.
import { RdmamonError } from "../../base/errors.ts";
import type { CaptureTime } from "../../base/time.ts";
import { RecordingWriter, type Sink } from "../../sources/recording/writer.ts";
import { findDeviceNames } from "../../sources/replay/name-search.ts";
import type { Playhead } from "../../sources/replay/playhead.ts";
import { type CaptureParts, createPlayhead, type ReplayOptions } from "../../sources/replay/replay.ts";
import type { HostInfo } from "../../sources/source.ts";
import { type RedactionReport, Redactor } from "../redact/redactor.ts";
import { chooseDevices, ItemDeviceFilter } from "./device-filter.ts";
import { ItemWriter } from "./item-writer.ts";
import { type Item, type ItemSink, itemsOf } from "../../sources/replay/items.ts";
import { snapshotOf } from "./snapshot.ts";

export interface ExtractOptions extends Pick<ReplayOptions, "since" | "at" | "host"> {
  /** Names, in which `*` stands for anything, or indexes. The default is all. */
  devices?: readonly string[];
  redact?: boolean;
}

export interface ExtractReport {
  /** The stretch that it covers, in milliseconds since 1970. */
  start: number;
  end: number;
  samples: number;
  /** MADs and the netlink of other subsystems, which no extract holds. */
  leftOutMessages: number;
  redaction?: RedactionReport;
  /** Set if the input is damaged. The extract then holds what could be read. */
  damage?: RdmamonError;
}

/** Plays to `since`, and returns the items of a first sample that holds the state there. */
async function playToSnapshot(head: Playhead, since: CaptureTime): Promise<Item[]> {
  const events = await head.playToStart(since);
  return [
    { type: "host", stamp: head.now, host: head.host.host ?? {} },
    ...events.map((event): Item => ({ type: "event", stamp: event, event })),
    ...snapshotOf(head),
  ];
}

/** Plays all that is left into `emit`, and returns the number of samples. */
async function copySamples(head: Playhead, emit: ItemSink, writer: ItemWriter): Promise<number> {
  let samples = 0;
  head.onEntry = (entry) => itemsOf(head, entry).forEach(emit);
  while (await head.playSample()) {
    writer.endSample(head.now, head.sampleStart);
    samples++;
  }
  return samples;
}

export async function extract(parts: CaptureParts, sink: Sink, options: ExtractOptions = {}): Promise<ExtractReport> {
  const { since, at, host, devices = [], redact } = options;
  const { head, plan, start } = createPlayhead(parts, { since, at, host, position: "start", checksWholeFile: true });
  try {
    await head.checkEnd();
    const first = await head.peek();
    if (!first || first.type === "perf") throw head.reader.damage ?? nothingToExtract();

    // Only what a recorder wrote is sure to repeat itself in the way that the writer can shorten.
    const writer = new RecordingWriter(sink, head.reader.isRecording);
    const itemWriter = new ItemWriter(writer);
    const redactor = redact ? new Redactor() : undefined;
    let firstHost: HostInfo | undefined;
    let emit: ItemSink = (item) => {
      // Where the input names its host only later, that name would make the extract one of two hosts.
      if (item.type === "host") {
        item = { ...item, host: { ...item.host, hostname: (firstHost ??= item.host).hostname } };
      }
      const kept = redactor ? redactor.redact(item) : item;
      if (kept) itemWriter.add(kept);
    };
    if (devices.length > 0) {
      const chosen = chooseDevices(await findDeviceNames(head.reader, plan, host, devices), devices);
      const filter = new ItemDeviceFilter(head, chosen, emit);
      emit = (item) => filter.add(item);
    }

    let beginning = head.origin ?? first.stamp;
    if (start) {
      for (const item of await playToSnapshot(head, start)) emit(item);
      beginning = head.now;
      itemWriter.endSample(beginning, beginning.clock);
    } else if (first.type !== "note" || !first.note.host) {
      emit({ type: "host", stamp: beginning, host: {} });
    }
    const samples = await copySamples(head, emit, itemWriter) + (start ? 1 : 0);
    writer.flush();
    const { damage, foreignMessages: leftOutMessages } = head.reader;
    return {
      start: beginning.time,
      end: head.now.time,
      samples,
      leftOutMessages,
      redaction: redactor?.report(),
      damage,
    };
  } finally {
    await head.reader.close();
  }
}

function nothingToExtract(): RdmamonError {
  const message =
    "The capture holds no recording and no RDMA netlink. A capture of the wire, or of MADs, cannot be redacted. " +
    "To cut one, use editcap.";
  return new RdmamonError("not_recorded", message);
}
