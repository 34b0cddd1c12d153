import type { CounterTarget } from "../model/history.ts";

export const VIEW_NAMES = ["overview", "counters", "resources", "messages", "flows", "fabric"] as const;
export type ViewName = (typeof VIEW_NAMES)[number];

/** A larger file opens on Messages, which fills while it is read; the other views need all of it. */
export const LARGE_FILE = 8 * 1024 * 1024;

export interface View {
  readonly element: HTMLElement;
  /**
   * A view that only some captures have gets its tab when this resolves. One that `leads` is what the capture is about,
   * and comes to the front unless the reader has already chosen.
   */
  readonly applies?: Promise<{ leads: boolean }>;
  /** It has come to the front. */
  onShow?(): void;
  /** A key that was pressed outside any text box. */
  onKey?(key: string): void;
}

/** How one view sends the reader to another. Times are milliseconds since 1970. */
export interface Links {
  messagesAt(time: number): void;
  messagesFrom(frame: number): void;
  messagesMatching(filter: string): void;
  resourcesAt(time: number, filter?: string): void;
  flowsMatching(filter: string): void;
  countersOf(target: CounterTarget): void;
}
