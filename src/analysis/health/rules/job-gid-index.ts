// A job's environment names a GID index that is empty, link-local or RoCE v1 on a port that it uses.
import { RdmamonError } from "../../../base/errors.ts";
import type { Reading, Source, SysfsFiles } from "../../../sources/source.ts";
import type { TrackedPort } from "../../counters/tracker.ts";
import { type Gid, gidsIn } from "../../info/gids.ts";
import { isActive } from "../../sampling/changes.ts";
import { type Finding, placeOf } from "../../verdict/finding.ts";
import { type Job, Jobs } from "../facts/jobs.ts";
import { firstFew, nameOfOwner } from "../phrases.ts";
import { defineRule, type Fact, type FactContext, type Observation } from "../rule.ts";
import { WorstFindings } from "../worst-findings.ts";

/** A port's table has up to 1,024 files. */
const TABLE_LIFETIME_MS = 10_000;
/** A table that is older than the job by more than this may lack an address that was added for it. */
const MAX_TABLE_LAG_MS = 2000;
const LINK_LOCAL = /^(fe[89ab][\da-f]:|(0000:){5}ffff:a9fe:)/i;
const NOT_CHECKED = {
  environment: "the GID index in some owners' environments: they are hidden or another user's, or were not recorded",
  table: "the GID index in some owners' environments: there is no GID table from their time",
};

function faultOf(gid: Gid | undefined): string | undefined {
  if (!gid) return "empty";
  const faults = [LINK_LOCAL.test(gid.gid) && "link-local", gid.type === "RoCE v1" && "RoCE v1"].filter(Boolean);
  return faults.join(" and ") || undefined;
}

function describeGid({ index, address, gid, type }: Gid): string {
  return `${index} (${[address ?? gid, type].filter(Boolean).join(", ")})`;
}

/** Libraries open every device, so where a job has QPs, only their ports count. InfiniBand needs no routable GID. */
function rocePortsOf({ pid, usages }: Job, ports: readonly TrackedPort[]): TrackedPort[] {
  const candidates = usages.map(({ device, rows, processes }) => {
    const qps = rows.qp?.filter(({ res_pid = 0 }) => (processes.get(res_pid)?.tgid ?? res_pid) === pid) ?? [];
    return { device, numbers: new Set(qps.flatMap(({ port_index }) => port_index ?? [])) };
  });
  const hasQps = candidates.some(({ numbers }) => numbers.size > 0);
  return candidates.flatMap(({ device, numbers }) => {
    if ((device.attributes.dev_protocol ?? "roce") !== "roce") return [];
    const own = ports.filter((port) => port.device === device.name && port.linkLayer === "Ethernet");
    return own.filter((port) => hasQps ? numbers.has(port.port!) : isActive(port));
  });
}

function judgeSetting(job: Job, variable: string, port: TrackedPort, gids: readonly Gid[]): Finding | undefined {
  const index = Number(job.environment![variable]);
  const chosen = gids.find((gid) => gid.index === index);
  const fault = faultOf(chosen);
  if (!fault) return undefined;
  const routable = gids.filter((gid) => !faultOf(gid));
  return {
    // Where the port has nothing better, the fabric may be one Ethernet segment, in which such a GID works.
    severity: !chosen || routable.length > 0 ? "warning" : "note",
    kind: "job_gid_index",
    ...placeOf(port),
    summary: `${nameOfOwner(job.owner)} has ${variable}=${index}, and that GID is ${fault}.`,
    evidence: [
      ...chosen ? [`It is GID ${describeGid(chosen)}`] : [],
      routable.length > 0
        ? `Routable RoCE v2 GIDs: ${firstFew(routable.map(describeGid))}`
        : "The port has no routable RoCE v2 GID",
    ],
    advice: `${chosen ? "Such a GID crosses no router" : "With an empty GID, ibv_modify_qp fails at RTR"}. ` +
      (routable.length > 0
        ? `Unset ${variable}, so that the library chooses for each port, or set it to a routable index.`
        : "Give the port's interface an IP address, then see `rdmamon info` for its index."),
  };
}

class JobGidChoices implements Fact {
  readonly worst = new WorstFindings();
  readonly #jobs: Jobs;
  readonly #tables = new Map<string, { reading: Reading<SysfsFiles> | undefined; readAt: number }>();
  /** By pid, the clock of the first dump that showed it after the window began. */
  #firstSeen = new Map<number, number>();
  readonly #unjudged = new Set<number>();

  constructor({ fact }: FactContext) {
    this.#jobs = fact(Jobs);
  }

  get lacksTable(): boolean {
    return this.#unjudged.size > 0;
  }

  observe(observation: Observation): Promise<void> | undefined {
    return this.#jobs.isNew ? this.#judgeJobs(observation) : undefined;
  }

  finish(observation: Observation): Promise<void> {
    this.#tables.clear();
    return this.#judgeJobs(observation);
  }

  async #judgeJobs({ source, ports, isFirst }: Observation): Promise<void> {
    const firstSeen = new Map<number, number>();
    for (const job of this.#jobs.current) {
      // A negative number or `auto` leaves the choice to the library.
      const variables = Object.keys(job.environment ?? {}).filter((name) => /^\d+$/.test(job.environment![name]));
      if (variables.length === 0) continue;
      const since = this.#firstSeen.get(job.pid) ?? (isFirst ? -Infinity : job.usages[0].clock);
      firstSeen.set(job.pid, since);
      this.#unjudged.delete(job.pid);
      for (const port of rocePortsOf(job, ports)) await this.#judgePort(source, job, variables, port, since);
    }
    this.#firstSeen = firstSeen;
  }

  async #judgePort(source: Source, job: Job, variables: string[], port: TrackedPort, since: number): Promise<void> {
    const table = await this.#tableOf(source, port.device, since - MAX_TABLE_LAG_MS);
    const gids = table ? gidsIn(table.value, port.port!, port.linkLayer) : [];
    // An active port has at least its default GID, so a table without any could not be read.
    if (gids.length === 0) return void (isActive(port) && this.#unjudged.add(job.pid));
    for (const variable of variables) {
      const finding = judgeSetting(job, variable, port, gids);
      if (finding) this.worst.add(`${port.id} ${variable}=${job.environment![variable]}`, finding, -job.pid, job.time);
    }
  }

  /** Undefined if there is none that was read at `earliest` or later. */
  async #tableOf(source: Source, device: string, earliest: number): Promise<Reading<SysfsFiles> | undefined> {
    const { clock } = source.now();
    let cached = this.#tables.get(device);
    if (!cached || cached.readAt < Math.max(earliest, clock - TABLE_LIFETIME_MS)) {
      const reading = await source.sysfs(device, "gids").catch((error) => {
        if (!(error instanceof RdmamonError)) throw error;
        return undefined;
      });
      cached = { reading, readAt: clock };
      this.#tables.set(device, cached);
    }
    return cached.reading && cached.reading.clock >= earliest ? cached.reading : undefined;
  }
}

export const jobGidIndex = defineRule({
  kinds: { job_gid_index: { explains: ["gave_up", "timeout", "qp_error"] } },
  facts: { choices: JobGidChoices, jobs: Jobs },
  judge: ({ choices, jobs }) => ({
    findings: choices.worst.findings,
    notChecked: [
      ...jobs.lacks("environment") ? [NOT_CHECKED.environment] : [],
      ...choices.lacksTable ? [NOT_CHECKED.table] : [],
    ],
  }),
});
