// Finds the process that is writing to a file.
import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import { namesIn } from "./files.ts";

/** A descriptor's link in /proc has this permission if the file is open for writing. */
const OWNER_MAY_WRITE = 0o200;

function writesTo(link: string, path: string): boolean {
  try {
    return readlinkSync(link) === path && (lstatSync(link).mode & OWNER_MAY_WRITE) !== 0;
  } catch {
    // The descriptor has been closed meanwhile.
    return false;
  }
}

/** Its PID. Another user's process is seen only by root. */
export function findWriter(path: string): string | undefined {
  const realPath = realpathSync(path);
  return namesIn("/proc").filter((name) => /^\d+$/.test(name)).find((pid) =>
    namesIn(`/proc/${pid}/fd`).some((descriptor) => writesTo(`/proc/${pid}/fd/${descriptor}`, realPath))
  );
}
