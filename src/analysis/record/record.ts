// The flight recorder's loop.
import type { Recording } from "../../sources/recording/recording.ts";
import { Survey } from "../../sources/recording/survey.ts";
import { sampleSteps } from "../sampling/steps.ts";

export interface RecordSchedule {
  /** Seconds between samples. */
  interval: number;
  /** Seconds between dumps of the resources, at the least. */
  resourceInterval: number;
  /** The largest share of the time that dumps may take, from 0 to 1. */
  resourceBudget: number;
  duration?: number;
  signal: AbortSignal;
}

/** Samples until the duration is over or the signal aborts, closes the recording, and returns the number of samples. */
export async function record(recording: Recording, schedule: RecordSchedule): Promise<number> {
  const { source, writer, wants } = recording;
  const { interval, resourceInterval, resourceBudget, signal } = schedule;
  const survey = new Survey(source, {
    resourceInterval,
    resourceBudget,
    wants,
    note: (note) => writer.note(source.now(), note),
  });
  let samples = 0;
  try {
    // A named pipe may have no reader yet, and the duration starts when it has.
    await recording.drain(signal);
    await source.watchEvents();
    for await (const _ of sampleSteps(source, schedule)) {
      if (await recording.rotateIfFull()) survey.restart();
      await survey.sample(interval);
      await recording.drain(signal);
      samples++;
    }
    await survey.finish();
  } finally {
    await recording.close(signal);
  }
  return samples;
}
