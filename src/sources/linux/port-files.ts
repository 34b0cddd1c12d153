// A port's own files, such as `state`, `rate` and `lid`. On mlx5 each costs two to five firmware commands.
import type { SysfsFiles } from "../source.ts";
import type { DriverFiles } from "./driver-files.ts";

const REFRESH_MS = 60_000;

function isSame(a: SysfsFiles[string] | undefined, b: SysfsFiles[string] | undefined): boolean {
  return typeof a === "object" && typeof b === "object" ? a.error === b.error : a === b;
}

/** Reads two files each time, and the others only when one of those has changed, or once a minute. */
export class PortFiles {
  readonly #port: string;
  readonly #paths: readonly string[];
  #files: SysfsFiles = {};
  #refreshAt = -Infinity;

  /** `port` is such as `ports/1`, and `paths` are all of its files that are wanted. */
  constructor(port: string, paths: readonly string[]) {
    this.#port = port;
    this.#paths = paths;
  }

  /** An active link's physical state is known, and an inactive link's rate means nothing. */
  pathsToRead(now: number): readonly string[] {
    if (now >= this.#refreshAt) return this.#paths;
    const state = `${this.#port}/state`;
    const second = `${this.#port}/${String(this.#files[state]).includes("ACTIVE") ? "rate" : "phys_state"}`;
    return this.#paths.filter((path) => path === state || path === second);
  }

  /** Given `fresh`, in which `read` were just read, returns all of the port's files. */
  async complete(read: readonly string[], fresh: SysfsFiles, reader: DriverFiles, now: number): Promise<SysfsFiles> {
    const isUnchanged = read.every((path) => isSame(fresh[path], this.#files[path]));
    if (read !== this.#paths && isUnchanged) return this.#files;
    const rest = await reader.read(this.#paths.filter((path) => !read.includes(path)));
    this.#files = {};
    for (const path of this.#paths) {
      const value = rest[path] ?? fresh[path];
      if (value !== undefined) this.#files[path] = value;
    }
    // Asking again for a file that hangs costs nothing, and shows at once when it is back.
    const hangs = Object.values(this.#files).some((value) => typeof value === "object" && value.error === "ETIMEDOUT");
    this.#refreshAt = hangs ? now : now + REFRESH_MS;
    return this.#files;
  }
}
