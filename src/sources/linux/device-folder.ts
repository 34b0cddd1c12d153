// Listing the folders of one device under class/infiniband.
import { codeOf, list } from "./files.ts";
import type { Listed } from "./listing.ts";

/** Lists a device's folders, and keeps the failures, so that a folder that cannot be read is not taken for empty. */
export class FolderWalk {
  readonly #folder: string;
  readonly #failures = new Map<string, string>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** The paths in a subfolder, or none if it does not exist. Listing costs less than failing to open one file. */
  pathsIn(subfolder: string): string[] {
    try {
      return list(`${this.#folder}/${subfolder}`).map((name) => `${subfolder}/${name}`);
    } catch (error) {
      const code = codeOf(error);
      if (code !== "ENOENT") this.#failures.set(subfolder, code);
      return [];
    }
  }

  /** Such as `ports/1`. Every device has a port, so finding none is a failure of `ports`. */
  ports(): string[] {
    const ports = this.pathsIn("ports").filter((path) => /^ports\/\d+$/.test(path));
    if (ports.length === 0 && !this.#failures.has("ports")) this.#failures.set("ports", "ENOENT");
    return ports;
  }

  finish(paths: readonly string[]): Listed {
    return { paths, failures: this.#failures };
  }
}
