import { hasCode } from "../../base/errors.ts";

/** The failure is in the recording, for a replay to report. Here it must not stop the other readings. */
export async function attempt<Value>(reading: Promise<Value>): Promise<Value | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (!hasCode(error, "kernel", "not_found", "timeout", "unavailable", "io", "too_large")) throw error;
  }
}
