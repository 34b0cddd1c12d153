// What every command needs from the process, under Deno or Node.js.
import { denoRuntime } from "./deno.ts";

export interface Reader {
  /** Resolves to 0 at the end. A pipe can stay silent for long, so it must not block timers and signals. */
  read(buffer: Uint8Array): number | Promise<number>;
  close(): void;
}

export type Signal = "SIGINT" | "SIGTERM" | "SIGHUP";

/** Failures carry the system's `code`, such as "ENOENT". */
export interface Runtime {
  args: string[];
  env(name: string): string | undefined;
  exit(code: number): never;
  onSignal(signal: Signal, handler: () => void): void;
  isTerminal(descriptor: 1 | 2): boolean;
  /** Returns how much was written, which is 0 if a non-blocking descriptor is full. */
  write(descriptor: 1 | 2, bytes: Uint8Array): number;
  /** Follows links. A stream is what can be read only once, such as a pipe. */
  kindOf(path: string): "file" | "folder" | "stream";
  open(path: string): Reader;
  stdin(): Reader;
}

export const runtime: Runtime = "Deno" in globalThis ? denoRuntime() : (await import("./node.ts")).nodeRuntime;
