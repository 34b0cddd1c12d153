// Compares the hosts in a set of files. It reads one host at a time, and keeps only its profile.
import { RdmamonError } from "../../base/errors.ts";
import { SeveralHostsError, UNNAMED_HOST } from "../../sources/replay/hosts.ts";
import { groupByHost, isRotation, type ProbedPart } from "../../sources/replay/parts.ts";
import { openParts, type ReplayOptions } from "../../sources/replay/replay.ts";
import { compareHosts } from "./compare.ts";
import { type HostProfile, type ProfileOptions, readHostProfile } from "./profile.ts";
import type { FleetReport, HostFinding } from "./report.ts";
import { sortedNames } from "./slots.ts";

export interface CompareOptions extends ProfileOptions, Pick<ReplayOptions, "since" | "at"> {
  /** The files that could not even be probed. Each becomes a finding. */
  unreadable?: readonly { name: string; error: RdmamonError }[];
  /** Is called before each host is read. The comparison waits for it, and stops if it throws. */
  onProgress?: (done: number, total: number) => void | Promise<void>;
  /** Is told the files of each host that could be read, under the name that the report gives it. */
  onHost?: (files: HostFiles) => void;
}

/** What is compared as one host. */
export interface HostFiles {
  label: string;
  parts: readonly ProbedPart[];
  /** Set where the files hold other hosts too. */
  host?: string;
}

/** A profile of each host is kept to the end. */
const MAX_HOSTS = 5000;
/** Such a file is read once for each of its hosts. */
const MAX_HOSTS_IN_ONE_FILE = 100;

function hostsIn(parts: readonly ProbedPart[]): HostFiles[] {
  const groups = groupByHost(parts);
  return sortedNames(groups.keys()).flatMap((host): HostFiles[] => {
    const files = groups.get(host)!;
    if (host === UNNAMED_HOST) return files.map((part) => ({ label: part.name, parts: [part] }));
    // With one name throughout, the files are a host before and after a change, or redacted ones of several.
    if (groups.size > 1 || isRotation(files)) return [{ label: host, parts: files }];
    return files.map((part) => ({ label: `${host} (${part.name})`, parts: [part] }));
  });
}

function unreadableFinding(host: string, summary: string, error: RdmamonError): HostFinding {
  const advice = "Get another copy of its file, or make one with `rdmamon check --write FILE` on that host.";
  return { severity: "unknown", kind: "unreadable", host, summary, evidence: [error.message], advice };
}

class FleetReader {
  readonly profiles: HostProfile[] = [];
  readonly failures: HostFinding[] = [];
  readonly #options: CompareOptions;
  readonly #labels = new Set<string>();

  constructor(options: CompareOptions) {
    this.#options = options;
  }

  async read(files: HostFiles): Promise<void> {
    try {
      await this.#profile(files);
    } catch (error) {
      if (error instanceof SeveralHostsError && !files.parts.some(({ isStream }) => isStream)) {
        if (error.hosts.length > MAX_HOSTS_IN_ONE_FILE) {
          throw new RdmamonError(
            "too_large",
            `${files.parts[0].name} holds over ${MAX_HOSTS_IN_ONE_FILE} hosts. Give each host a file of its own.`,
          );
        }
        for (const host of error.hosts) await this.read({ label: host, parts: files.parts, host });
      } else if (error instanceof RdmamonError) {
        this.failures.push(unreadableFinding(files.label, "It could not be compared.", error));
      } else throw error;
    }
  }

  async #profile({ label, parts, host }: HostFiles): Promise<void> {
    const { since, at } = this.#options;
    const files = parts.length === 1 ? parts[0] : parts;
    const replay = await openParts(files, { since, at, host, position: "start", checksWholeFile: true });
    try {
      // A host can be in a joined file and in one of its own.
      const name = this.#labels.has(label) ? `${label} (${parts[0].name})` : label;
      this.profiles.push(await readHostProfile(replay, name, this.#options));
      this.#labels.add(name);
      this.#options.onHost?.({ label: name, parts, host });
      if (replay.damage) this.failures.push(unreadableFinding(name, "Only a part of it could be read.", replay.damage));
    } finally {
      await replay.close();
    }
  }
}

/** `parts` come from `probePart`. A host that cannot be read is a finding; fewer than two hosts are an error. */
export async function compareCaptures(
  parts: readonly ProbedPart[],
  options: CompareOptions = {},
): Promise<FleetReport> {
  const reader = new FleetReader(options);
  for (const { name, error } of options.unreadable ?? []) {
    reader.failures.push(unreadableFinding(name, "It could not be read.", error));
  }
  const hosts = hostsIn(parts);
  if (hosts.length > MAX_HOSTS) {
    const message =
      `The files hold ${hosts.length} hosts, and the limit is ${MAX_HOSTS}. Compare one kind of node at a time.`;
    throw new RdmamonError("too_large", message);
  }
  for (const [done, files] of hosts.entries()) {
    await options.onProgress?.(done, hosts.length);
    await reader.read(files);
  }
  const { profiles, failures } = reader;
  if (profiles.length >= 2) return compareHosts(profiles, failures);
  const found = profiles.length === 0 ? "none" : `only ${profiles[0].host}`;
  const next = failures.length > 0
    ? `${failures[0].host}: ${failures[0].evidence[0]}`
    : "Name the files of more hosts.";
  throw new RdmamonError("invalid", `A comparison needs two hosts or more, and ${found} could be read. ${next}`);
}
