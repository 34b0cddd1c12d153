// Turns the paths on a command line into the files of a capture.
import { hasCode, RdmamonError } from "../src/base/errors.ts";
import { printable } from "../src/base/text/escape.ts";
import type { CapturePart } from "../src/sources/replay/entry-reader.ts";
import { isStrayFile, type ProbedPart, probePart } from "../src/sources/replay/parts.ts";
import { type CaptureParts, openParts, type Replay, type ReplayOptions } from "../src/sources/replay/replay.ts";
import { openInput } from "./input.ts";
import { type Io, remark } from "./io.ts";
import { withProgress } from "./progress.ts";
import { fileError } from "./runtime/files.ts";
import { runtime } from "./runtime/runtime.ts";

interface NamedFile {
  path: string;
  /** A folder can also hold files that are no captures. */
  isFromFolder: boolean;
}

/** Enough for a folder of hosts, each with folders of its own, and an end to a loop of links. */
const MAX_FOLDER_DEPTH = 4;
/** The start of each is read before any answer. */
const MAX_FILES = 20_000;

export function kindOf(path: string): "file" | "folder" | "stream" {
  try {
    return path === "-" ? "stream" : runtime.kindOf(path);
  } catch (error) {
    throw fileError(`read ${path}`, error);
  }
}

/** The files in a folder and below it, but for hidden ones. */
async function filesIn(folder: string, depth: number = 1): Promise<string[]> {
  const { readdirSync, existsSync } = await import("node:fs");
  let names: string[];
  try {
    names = readdirSync(folder).filter((name) => !name.startsWith(".")).sort();
  } catch (error) {
    throw fileError(`list ${folder}`, error);
  }
  const files: string[][] = [];
  for (const name of names) {
    const path = `${folder.replace(/\/+$/, "")}/${name}`;
    const kind = existsSync(path) ? kindOf(path) : undefined;
    if (kind === "file") files.push([path]);
    else if (kind === "folder" && depth < MAX_FOLDER_DEPTH) files.push(await filesIn(path, depth + 1));
  }
  return files.flat();
}

/** Each file once, however often and by whatever path it is named. */
export async function expandFolders(paths: readonly string[]): Promise<NamedFile[]> {
  const { realpathSync } = await import("node:fs");
  const files = new Map<string, NamedFile>();
  for (const given of paths) {
    const kind = kindOf(given);
    for (const path of kind === "folder" ? await filesIn(given) : [given]) {
      files.set(kind === "stream" ? path : realpathSync(path), { path, isFromFolder: kind === "folder" });
    }
  }
  if (files.size <= MAX_FILES) return [...files.values()];
  throw new RdmamonError("too_large", `There are ${files.size} files, and the limit is ${MAX_FILES}. Name fewer.`);
}

export function partAt(io: Io, path: string, showsProgress: boolean): CapturePart {
  return {
    name: path === "-" ? "standard input" : path,
    isStream: kindOf(path) === "stream",
    read: () => showsProgress ? withProgress(io, path, openInput(io, path)) : openInput(io, path),
  };
}

export interface ProbeOptions {
  showsProgress?: boolean;
  /** Takes a file that cannot be read, instead of its error being thrown. */
  onUnreadable?: (path: string, error: RdmamonError) => void;
}

/** Reads the start of each file that `paths` name, as files or as folders. */
export async function probePaths(io: Io, paths: readonly string[], options: ProbeOptions = {}): Promise<ProbedPart[]> {
  const parts: ProbedPart[] = [];
  let hasReportedFailure = false;
  for (const { path, isFromFolder } of await expandFolders(paths)) {
    try {
      parts.push(await probePart(partAt(io, path, options.showsProgress ?? false)));
    } catch (error) {
      if (!(error instanceof RdmamonError)) throw error;
      const isOtherFile = isFromFolder && hasCode(error, "not_a_capture");
      // A host's file that is empty or spoilt must not drop out of a comparison unnoticed.
      if (options.onUnreadable && !(isFromFolder && isStrayFile(path, error))) {
        options.onUnreadable(path, error);
        hasReportedFailure = true;
      } else if (isOtherFile) {
        remark(io, printable(`Skipped ${error.message}`));
      } else throw error;
    }
  }
  if (parts.length > 0 || hasReportedFailure) return parts;
  throw new RdmamonError(
    "not_a_capture",
    `There is no capture that can be read in ${paths.join(", ")}. Check the path.`,
  );
}

/** A single file is read as it comes. Several must be probed first, to be put in order. */
export async function partsAt(io: Io, paths: readonly string[], showsProgress: boolean): Promise<CaptureParts> {
  const isOneFile = paths.length === 1 && kindOf(paths[0]) !== "folder";
  return isOneFile ? partAt(io, paths[0], showsProgress) : await probePaths(io, paths, { showsProgress });
}

/** Opens the files and folders at `paths` as one capture. The caller closes it. */
export async function openReplay(io: Io, paths: readonly string[], options: ReplayOptions): Promise<Replay> {
  // A command that steps through a capture prints as it goes, which a progress line would disturb.
  const parts = await partsAt(io, paths, options.position !== "start");
  return await openParts(parts, { ...options, checksWholeFile: true });
}
