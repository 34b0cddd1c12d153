/**
 * The live client: this host's RDMA devices over netlink. It needs Deno on Linux, with `--allow-all`.
 *
 * @module
 */
import { createHostInput, type HostInput } from "./sources/host-input.ts";
import type { DeviceEvent } from "./sources/source.ts";
import { type RdmaState, stateOf } from "./sources/state.ts";
import { LiveHost } from "./sources/linux/host.ts";

export type { DeviceEvent, HostInput };

export interface LiveClient extends RdmaState {
  /** Hot-plug events as they happen, until `signal` aborts or the loop is left. Needs Linux 6.12 or later. */
  events(options?: { signal?: AbortSignal }): AsyncIterable<DeviceEvent>;
  /** Closes the sockets. */
  close(): Promise<void>;
}

/**
 * Sockets are opened by the first call that needs one, which rejects with `unavailable` where there can be none.
 *
 * @example
 * ```ts
 * const client = connect();
 * for await (const { attributes } of client.events({ signal: AbortSignal.timeout(60_000) })) console.log(attributes);
 * await client.close();
 * ```
 */
export function connect(): LiveClient {
  const host = new LiveHost();
  return { ...stateOf(host), events: ({ signal } = {}) => host.events(signal), close: () => host.close() };
}

/**
 * This host, as an input for the functions of `rdmamon/health`. It holds nothing open between their calls.
 *
 * @example
 * ```ts
 * const { status } = await check(thisHost(), { seconds: 2 });
 * ```
 */
export function thisHost(): HostInput {
  return createHostInput(() => new LiveHost());
}
