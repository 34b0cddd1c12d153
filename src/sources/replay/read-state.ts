import type { CaptureInput } from "../../capture/chunks.ts";
import { RdmamonError } from "../../base/errors.ts";
import { openCapture } from "./replay.ts";
import { type RdmaState, stateOf } from "../state.ts";
import { withSysfsFallback } from "./sysfs-state.ts";

export interface CaptureState extends RdmaState {
  /** Set if the file is cut short or damaged before that time. The state is then the one just before the damage. */
  damage: RdmamonError | undefined;
}

/**
 * Reads a capture up to `at`: a `Date`, ISO 8601, an offset from its start such as `+12s`, or by default its end.
 * A capture of several hosts is refused unless `host` names one.
 *
 * @example
 * ```ts
 * const state = await readState(file, { at: "+12s" });
 * for (const device of await state.devices()) console.log(device.name, await state.resources("qp", device));
 * ```
 */
export async function readState(
  input: CaptureInput,
  options: { at?: string | Date; host?: string } = {},
): Promise<CaptureState> {
  if (typeof options !== "object" || options === null || options instanceof Date) {
    throw new RdmamonError("invalid", 'The options must be an object, such as { at: "+12s" }.');
  }
  const replay = await openCapture(input, { at: options.at, host: options.host, checksWholeFile: true });
  await replay.close();
  return { ...stateOf(await withSysfsFallback(replay)), damage: replay.damage };
}
