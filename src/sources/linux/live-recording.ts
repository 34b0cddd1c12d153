// This host with a file behind it, for `record`.
import { hasCode, RdmamonError } from "../../base/errors.ts";
import type { Recording } from "../recording/recording.ts";
import { RecordingWriter } from "../recording/writer.ts";
import type { Source } from "../source.ts";
import type { CaptureFile } from "./capture-file.ts";
import { type CaptureTarget, isCompressed, openCaptureOutput } from "./capture-output.ts";
import { LiveHost } from "./host.ts";
import { RotatingFile } from "./rotation.ts";

export interface Rotation {
  /** A new file starts after the sample that reaches this size. */
  maxBytes: number;
  maxFiles: number;
}

export interface LiveRecordingOptions {
  target: CaptureTarget;
  rotation?: Rotation;
  sysfs?: string;
  /** Gives the devices to record. If it throws, no file is made or replaced. */
  chooseDevices(source: Source): Promise<Recording["wants"]>;
  remark(text: string): void;
}

/** Fails where there is nothing to record. */
async function checkHost(host: LiveHost, remark: (text: string) => void): Promise<void> {
  try {
    await host.devices();
    host.remarks().forEach(remark);
  } catch (error) {
    // The lack of netlink is the better explanation where sysfs is missing too.
    if (!hasCode(error, "unavailable") || (await host.sysfsDevices().catch(() => [])).length === 0) throw error;
    remark(`Recording only sysfs. ${error.message}`);
  }
}

function openRotatingFile(target: CaptureTarget, { maxFiles }: Rotation): RotatingFile {
  if ("path" in target) return new RotatingFile(target.path, target.overwrite, maxFiles);
  throw new RdmamonError("invalid", "--max-size starts new files, so it needs the name of a plain file.");
}

export async function openLiveRecording(options: LiveRecordingOptions): Promise<Recording> {
  const { target, rotation, sysfs } = options;
  const probe = new LiveHost({ sysfs });
  const wants = await checkHost(probe, options.remark).then(() => options.chooseDevices(probe))
    .finally(() => probe.close());
  const rotating = rotation && openRotatingFile(target, rotation);
  const file: CaptureFile = rotating ?? openCaptureOutput(target);
  const drain = async (stop: AbortSignal): Promise<void> => await file.drain?.(stop);
  const writesRises = "path" in target && isCompressed(target.path);
  const writer = new RecordingWriter((blocks, canWait) => file.write(blocks, canWait), true, writesRises);
  const source = new LiveHost({ sysfs }, writer);
  return {
    source,
    writer,
    wants,
    drain,
    async rotateIfFull(): Promise<boolean> {
      if (!rotating || rotating.size() < rotation!.maxBytes) return false;
      const host = await source.host();
      writer.flush();
      rotating.rotate();
      writer.start(source.now(), host);
      return true;
    },
    async close(stop): Promise<void> {
      try {
        await source.close();
        await drain(stop);
      } finally {
        file.close();
      }
    },
  };
}
