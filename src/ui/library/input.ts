// Opens a capture or this host for one call of `rdmamon/health`.
import { hasCode, RdmamonError } from "../../base/errors.ts";
import type { CaptureInput } from "../../capture/chunks.ts";
import { type HostInput, isHostInput, openHostInput, type SourceWithRemarks } from "../../sources/host-input.ts";
import { openCapture } from "../../sources/replay/replay.ts";
import type { Source } from "../../sources/source.ts";
import type { WindowOptions } from "./options.ts";

export type HealthInput = CaptureInput | HostInput;

/** What every result has. */
export interface Caveats {
  /** What the commands say on standard error: what the input lacks, and how old an answer is. */
  remarks: string[];
  /** Set if the capture is cut short or damaged. The result then tells of what came before. */
  damage: RdmamonError | undefined;
}

async function open(
  input: HealthInput,
  { at, since, host }: WindowOptions,
  position: "start" | "end",
): Promise<SourceWithRemarks> {
  if (!isHostInput(input)) return await openCapture(input, { at, since, host, position, checksWholeFile: true });
  const [misplaced] = Object.entries({ at, since, host }).find(([, value]) => value !== undefined) ?? [];
  if (misplaced) throw new RdmamonError("invalid", `The option "${misplaced}" is for a capture, not for this host.`);
  return openHostInput(input);
}

/** Runs `use` on the input and closes it. With `position` "end" a capture stands at `at`, otherwise at `since`. */
export async function withInput<Result>(
  input: HealthInput,
  options: WindowOptions,
  position: "start" | "end",
  use: (source: Source) => Promise<Result>,
): Promise<Result & Caveats> {
  const source = await open(input, options, position);
  try {
    const result = await use(source);
    return { ...result, remarks: source.remarks(), damage: source.damage };
  } catch (error) {
    // What is missing may lie beyond the damage.
    throw hasCode(error, "not_recorded", "not_found") ? source.damage ?? error : error;
  } finally {
    await source.close();
  }
}
