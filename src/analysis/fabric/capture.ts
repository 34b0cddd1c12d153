// Reads sweeps from a capture: rdmamon's own, or the MADs of another tool that discovers by directed route.
import { RdmamonError } from "../../base/errors.ts";
import { type CaptureTime, timeOf, toMilliseconds } from "../../base/time.ts";
import type { CaptureInput } from "../../capture/chunks.ts";
import { readCapture } from "../../capture/read.ts";
import { CaptureDecoder } from "../../protocol/core/capture-decoder.ts";
import { readHeader } from "../../protocol/mad/gets.ts";
import type { MadMessage } from "../../protocol/messages.ts";
import { Format, IndexFlag } from "../../protocol/schema/abi.ts";
import { MAD_ENUMS, MAD_SIZE } from "../../protocol/schema/mad.ts";
import { isPurelyDirected, startsSweep, SweepBuilder } from "./builder.ts";
import type { Sweep } from "./model.ts";

const { Class, Method } = MAD_ENUMS;
const SWEEP_CLASSES = ["Subn", "SubnDirected", "PerfMgt"];

/** Tools also ask the local node who it is for other reasons than to sweep. */
function isRealSweep(sweep: Sweep | undefined): sweep is Sweep {
  return sweep !== undefined && (sweep.nodes.length > 1 || sweep.local.info !== undefined);
}

/** The sweeps in a capture, in its order. Damage to the file throws after the sweep that it cuts short. */
export async function* sweepsIn(input: CaptureInput): AsyncGenerator<Sweep, void, void> {
  const decoder = new CaptureDecoder(Format.Index, IndexFlag.WithBytes, { commands: SWEEP_CLASSES });
  let builder = new SweepBuilder();
  let damage: unknown;
  try {
    for await (const messages of readCapture(input, decoder, () => decoder.records<MadMessage>())) {
      for (const { protocol, bytes, error, source_lid, time } of messages) {
        if (protocol !== "mad" || error || bytes?.length !== MAD_SIZE) continue;
        const header = readHeader(bytes);
        if (header.class === Class.SubnDirected && !isPurelyDirected(bytes)) continue;
        if (header.method === Method.Get) builder.addRequest(bytes, header);
        if (header.method !== Method.GetResp) continue;
        if (startsSweep(header)) {
          const finished = builder.finish();
          builder = new SweepBuilder();
          if (isRealSweep(finished)) yield finished;
        }
        builder.addReply(bytes, header, source_lid ?? 0, time === null ? 0 : timeOf(time));
      }
    }
  } catch (error) {
    damage = error;
  }
  const last = builder.finish();
  if (isRealSweep(last)) yield last;
  if (damage) throw damage;
}

export interface SweepChoice {
  /** Leave out the sweeps that began before, or after, these times. An offset counts from the first sweep. */
  since?: CaptureTime;
  at?: CaptureTime;
  /** Seconds: end with the first sweep that began so long after the first. */
  window?: number;
}

export interface SavedSweeps {
  /** Absent if there is only one. */
  first?: Sweep;
  last: Sweep;
  /** Why the capture could not be read to its end. */
  damage?: RdmamonError;
}

/** A timer can fire a little early, so a sweep this close to the window's end closes it. */
const WINDOW_TOLERANCE = 0.95;

function millisecondsOf(time: CaptureTime | undefined, origin: number): number | undefined {
  return time && toMilliseconds(time.nanoseconds) + (time.isOffset ? origin : 0);
}

/** The first and the last sweep of those that `choice` leaves. The captures must be in order of time. */
export async function chooseSweeps(captures: Iterable<CaptureInput>, choice: SweepChoice = {}): Promise<SavedSweeps> {
  let origin: number | undefined;
  let first: Sweep | undefined;
  let last: Sweep | undefined;
  let damage: RdmamonError | undefined;

  function consider(sweep: Sweep): void {
    origin ??= sweep.start;
    const isTooEarly = sweep.start < (millisecondsOf(choice.since, origin) ?? -Infinity);
    const isTooLate = sweep.start > (millisecondsOf(choice.at, origin) ?? Infinity);
    const span = first && last ? (last.start - first.start) / 1000 : 0;
    if (isTooEarly || isTooLate || span >= (choice.window ?? Infinity) * WINDOW_TOLERANCE) return;
    if (!first || sweep.start < first.start) first = sweep;
    if (!last || sweep.start >= last.start) last = sweep;
  }

  for (const capture of captures) {
    try {
      for await (const sweep of sweepsIn(capture)) consider(sweep);
    } catch (error) {
      if (!last || !(error instanceof RdmamonError) || error.frame === undefined) throw error;
      damage ??= error;
    }
  }
  if (last) return { first: first === last ? undefined : first, last, damage };
  throw new RdmamonError(
    "not_recorded",
    origin === undefined
      ? "The capture holds no sweep of an InfiniBand fabric. `rdmamon fabric --write FILE` saves one."
      : "The capture holds no sweep within those times. Leave out --since and --at.",
  );
}
