// The worker behind several files at once. It compares hosts as `compare` does, and joins a host's files as `--from` does.
import { compareCaptures, type HostFiles } from "../../../analysis/compare/captures.ts";
import type { FleetReport } from "../../../analysis/compare/report.ts";
import { RdmamonError } from "../../../base/errors.ts";
import { UNNAMED_HOST } from "../../../sources/replay/hosts.ts";
import {
  groupByHost,
  isRotation,
  isStrayFile,
  planParts,
  type ProbedPart,
  probePart,
} from "../../../sources/replay/parts.ts";
import { explain } from "../rpc.ts";
import { readBlob, throttled } from "../worker/turns.ts";
import { type JoinedFiles, joinFiles, type NamedFile, sectionsOfHost } from "./join.ts";

export interface ChosenFile extends NamedFile {
  /** A folder can also hold files that are no captures. */
  isFromFolder?: boolean;
}

/** What the starts of the files show. */
export interface Survey {
  /** How many hosts they begin with. Files that name none count as one. */
  hosts: number;
  isRotation: boolean;
  /** A sentence on each file that cannot be read. */
  unreadable: string[];
}

export interface HostCapture extends JoinedFiles {
  /** The files that it was made from, in the order in which they are read. */
  names: string[];
}

export interface Work {
  what: string;
  progress: number;
}

export class FleetService {
  readonly #notify: (work: Work) => void;
  /** By the function that reads each, which a probed part keeps. Names can repeat. */
  readonly #files = new Map<ProbedPart["read"], NamedFile>();
  readonly #parts: ProbedPart[] = [];
  readonly #unreadable: { name: string; error: RdmamonError }[] = [];
  readonly #hosts = new Map<string, HostFiles>();

  constructor(notify: (work: Work) => void) {
    this.#notify = throttled(notify);
  }

  async survey(files: readonly ChosenFile[]): Promise<Survey> {
    for (const [done, file] of files.entries()) {
      this.#notify({ what: "Sorting", progress: done / files.length });
      await this.#probe(file);
    }
    const unreadable = this.#unreadable.map(({ error }) => error.message);
    if (this.#parts.length === 0) {
      throw new RdmamonError("not_a_capture", `None of the files can be read as a capture. ${unreadable[0] ?? ""}`);
    }
    const timed = this.#parts.filter(({ start }) => start !== undefined);
    const groups = groupByHost(timed);
    return { hosts: groups.size, isRotation: isRotation(timed) || groups.has(UNNAMED_HOST), unreadable };
  }

  compare(): Promise<FleetReport> {
    return compareCaptures(this.#parts, {
      unreadable: this.#unreadable,
      onProgress: (done, total) => this.#notify({ what: "Comparing", progress: done / total }),
      onHost: (files) => this.#hosts.set(files.label, files),
    });
  }

  /** The files of a host of the comparison, or without `label` all of them. */
  async join(label?: string): Promise<HostCapture> {
    const { parts, host } = label === undefined
      ? { parts: planParts(this.#parts, undefined, "start").parts, host: undefined }
      : this.#hosts.get(label)!;
    const files = parts.map(({ read }) => this.#files.get(read)!);
    const joined = files.length === 1 && host === undefined
      ? { file: files[0].file, damage: [] }
      : await joinFiles(files, (progress) => this.#notify({ what: "Joining", progress }));
    const file = host === undefined ? joined.file : await sectionsOfHost(joined.file, host);
    return { file, damage: joined.damage, names: files.map(({ name }) => name) };
  }

  async #probe({ name, file, isFromFolder }: ChosenFile): Promise<void> {
    const read: ProbedPart["read"] = () => readBlob(file);
    this.#files.set(read, { name, file });
    try {
      this.#parts.push(await probePart({ name, read, isStream: false }));
    } catch (cause) {
      const error = cause instanceof RdmamonError ? cause : new RdmamonError("io", `${name}: ${explain(cause)}`);
      if (!isFromFolder || !isStrayFile(name, error)) this.#unreadable.push({ name, error });
    }
  }
}
