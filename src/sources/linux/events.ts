// Listens to the kernel's device events, and makes up for those that it drops.
import { decodeNetlink } from "../../protocol/core/netlink.ts";
import { hasCode } from "../../base/errors.ts";
import type { RecordingWriter } from "../recording/writer.ts";
import type { DeviceEvent, Source } from "../source.ts";
import { Topology } from "../topology.ts";
import { NetlinkSocket } from "./socket.ts";

const NOTIFY_GROUP = 4;
/** For a consumer that never takes its events. It then misses some, and is told so like any other. */
const MAX_QUEUED_EVENTS = 65_536;
/** A storm must not starve signals and timers. */
const MAX_DATAGRAMS_AT_ONCE = 4096;

async function readTopology(source: Source): Promise<Topology> {
  const topology = new Topology();
  for (const device of await source.devices()) {
    topology.apply({ event_type: "REGISTER", dev_index: device.index, dev_name: device.name });
    for (const port of device.ports) {
      try {
        const { value } = await source.port(device, port);
        if (value.ndev_index !== undefined) topology.apply({ ...value, event_type: "NETDEV_ATTACH" });
      } catch (error) {
        if (!hasCode(error, "not_found", "kernel", "timeout")) throw error;
      }
    }
  }
  return topology;
}

/** Collects events in the background, so that each has the time at which it came. */
export class EventListener {
  readonly #source: Source;
  readonly #recording: RecordingWriter | undefined;
  readonly #socket = new NetlinkSocket();
  #known = new Topology();
  #queue: DeviceEvent[] = [];
  #listening: Promise<void> = Promise.resolve();
  #draining: Promise<void> | undefined;
  #failure: { error: unknown } | undefined;
  #isClosed = false;
  readonly #waiters = new Set<() => void>();

  private constructor(source: Source, recording: RecordingWriter | undefined) {
    this.#source = source;
    this.#recording = recording;
  }

  static async start(source: Source, recording: RecordingWriter | undefined): Promise<EventListener> {
    const listener = new EventListener(source, recording);
    try {
      listener.#socket.join(NOTIFY_GROUP);
      listener.#known = await readTopology(source);
    } catch (error) {
      listener.#socket.close();
      throw error;
    }
    listener.#listening = listener.#listen();
    return listener;
  }

  async #listen(): Promise<void> {
    try {
      while (!this.#isClosed) {
        await this.#drain();
        await this.#socket.waitForData();
      }
    } catch (error) {
      this.#failure = { error };
    }
    this.#wakeWaiters();
  }

  #drain(): Promise<void> {
    return this.#draining ??= this.#readWaiting().finally(() => this.#draining = undefined);
  }

  async #readWaiting(): Promise<void> {
    let hasOverflowed = false;
    // The kernel reports the loss first, then gives the events from before it, and sends no more until they are read.
    for (
      let count = 0, received;
      (hasOverflowed || count++ < MAX_DATAGRAMS_AT_ONCE) && (received = this.#socket.receiveNow());
    ) {
      if (received === "overflow") hasOverflowed = true;
      else this.#addDatagram(received);
    }
    if (!hasOverflowed) return;
    this.#addOwn("overflow", {});
    for (const change of this.#known.changesTo(await readTopology(this.#source))) this.#addOwn("inferred", change);
  }

  #addDatagram(bytes: Uint8Array): void {
    const stamp = this.#source.now();
    this.#recording?.kernelEvent({ stamp, bytes });
    for (const message of decodeNetlink(bytes)) {
      if (message.protocol === "nldev") this.#add({ ...stamp, kind: "kernel", attributes: message.attributes });
    }
  }

  #addOwn(kind: "overflow" | "inferred", attributes: DeviceEvent["attributes"]): void {
    const stamp = this.#source.now();
    this.#recording?.note(stamp, { event: { kind, attributes } });
    this.#add({ ...stamp, kind, attributes });
  }

  #add(event: DeviceEvent): void {
    this.#known.apply(event.attributes);
    if (this.#queue.length >= MAX_QUEUED_EVENTS) {
      this.#queue.splice(0, MAX_QUEUED_EVENTS / 2, { ...this.#queue[0], kind: "overflow", attributes: {} });
    }
    this.#queue.push(event);
    this.#wakeWaiters();
  }

  #wakeWaiters(): void {
    for (const wake of this.#waiters) wake();
  }

  async take(): Promise<DeviceEvent[]> {
    if (!this.#isClosed && !this.#failure) await this.#drain();
    if (this.#failure && this.#queue.length === 0) throw this.#failure.error;
    return this.#queue.splice(0);
  }

  /** Returns when there is something to take, or false once `signal` has aborted or the listener is closed. */
  async wait(signal: AbortSignal | undefined): Promise<boolean> {
    const hasEnded = (): boolean => this.#isClosed || signal?.aborted === true;
    if (this.#queue.length > 0 || this.#failure || hasEnded()) return !hasEnded();
    let wake = (): void => {};
    await new Promise<void>((resolve) => {
      this.#waiters.add(wake = () => resolve());
      signal?.addEventListener("abort", wake);
    });
    this.#waiters.delete(wake);
    signal?.removeEventListener("abort", wake);
    return !hasEnded();
  }

  async close(): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#socket.wake();
    await Promise.allSettled([this.#listening, this.#draining]);
    this.#socket.close();
  }
}
