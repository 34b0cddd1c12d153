// The messages between a `ReadWorker` and its thread.

/** A batch's paths and texts travel as one string each, which is much cheaper to copy than an array. */
export const BATCH_SEPARATOR = "\0";

/** In a batch, stands for a file that failed, was not tried, or is not plain ASCII. The caller reads it by itself. */
export const UNREAD = "\x01";

export type WorkerRequest = { id: number; folder: string; paths: string } | { id: number; path: string };

export type WorkerReply =
  | "ready"
  | { id: number; value: string | Uint8Array }
  | { id: number; error: { name: string; message: string; code?: string } };
