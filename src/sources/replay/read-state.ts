import type { CaptureInput } from "../../capture/chunks.ts";
import type { RdmamonError } from "../../base/errors.ts";
import { openCapture } from "./replay.ts";
import { type RdmaState, stateOf } from "../state.ts";

export interface CaptureState extends RdmaState {
  /** Set if the file is cut short or damaged before that moment. The state is then the one just before the damage. */
  damage: RdmamonError | undefined;
}

/**
 * Reads a capture up to a moment: ISO 8601, an offset from its start such as `+12s`, or by default its end.
 *
 * @example
 * ```ts
 * const state = await readState(file, { at: "+12s" });
 * for (const device of await state.devices()) console.log(device.name, await state.resources("qp", device));
 * ```
 */
export async function readState(input: CaptureInput, options: { at?: string } = {}): Promise<CaptureState> {
  const replay = await openCapture(input, { at: options.at });
  await replay.close();
  return { ...stateOf(replay), damage: replay.damage };
}
