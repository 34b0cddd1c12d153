// The public face of a `Source`: the part of it that is kept for good.
import type { CaptureInput } from "./capture/chunks.ts";
import type { RdmamonError } from "./errors.ts";
import type { NldevAttributes } from "./generated/nldev.ts";
import { openCapture } from "./replay/replay.ts";
import { stateOf } from "./source/state-of.ts";
import type { Device, Reading, ResourceKind, ResourceQuery } from "./source/source.ts";

/**
 * The RDMA state of a host, live or from a capture. A method rejects with an `RdmamonError`: `kernel` for an error that
 * the kernel gave, `not_found` for a device that has gone, `not_recorded` for what a capture does not show.
 */
export interface RdmaState {
  /** The reply to `SYS_GET`. */
  system(): Promise<NldevAttributes>;
  /** In order of index. */
  devices(): Promise<Device[]>;
  /** The reply to `PORT_GET`: state, netdev, LID and so on. */
  port(device: Device, port: number): Promise<Reading<NldevAttributes>>;
  /** The driver's counters, by name. */
  counters(device: Device, port: number): Promise<Reading<Map<string, bigint>>>;
  /** Each row once: those without a port first, then by port, then as the kernel sent them. */
  resources(kind: ResourceKind, device: Device, query?: ResourceQuery): Promise<Reading<NldevAttributes[]>>;
  /** The name of a row's `res_pid`, where it is known. */
  processName(pid: number): Promise<string | undefined>;
}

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
