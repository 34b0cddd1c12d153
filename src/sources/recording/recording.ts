import type { Source } from "../source.ts";
import type { RecordingWriter } from "./writer.ts";

/** A source that saves whatever is read from it, and the file behind it. */
export interface Recording {
  source: Source;
  writer: RecordingWriter;
  /** Which devices to read. */
  wants(name: string, index: number | undefined): boolean;
  /** Returns whether it started a new file, which then needs a full sample to stand alone. */
  rotateIfFull(): Promise<boolean>;
  /** Waits until a pipe's reader has caught up, or `stop` aborts. */
  drain(stop: AbortSignal): Promise<void>;
  close(stop: AbortSignal): Promise<void>;
}
