// A process's locked-memory limit, and the few RDMA settings in its environment.
import type { JobSettings } from "../source.ts";
import { TIMED_OUT, within } from "./clock.ts";
import { readBytes, readTextNow } from "./files.ts";

/** An environment holds secrets, so nothing of it is kept but these, and only where the value is a short word. */
const GID_INDEX_SETTING = /^(NCCL_IB_GID_INDEX|NVSHMEM_IB_GID_INDEX|UCX_IB_GID_INDEX|MC_GID_INDEX)=\s*(-?\w{1,8})\s*$/;
const CAP_IPC_LOCK = 14n;
const INITIAL_USER_NAMESPACE = /^\s*0\s+0\s+4294967295\s*$/;
/** A limit above this is as good as none, and a recording keeps only numbers that are exact. */
const MAX_LIMIT_BYTES = 1e15;
const READ_TIMEOUT_MS = 1000;
const MAX_HUNG_READS = 2;

/** The kernel heeds the capability only in the initial user namespace, so not in a rootless container. */
function isExemptFromLimit(folder: string, status: string): boolean {
  const capabilities = BigInt(`0x${/^CapEff:\s*([\da-f]+)$/m.exec(status)?.[1] ?? 0}`);
  if ((capabilities >> CAP_IPC_LOCK & 1n) === 0n) return false;
  const uidMap = readTextNow(`${folder}/uid_map`);
  return uidMap === undefined || INITIAL_USER_NAMESPACE.test(uidMap);
}

function readMemlock(folder: string): JobSettings["memlock"] {
  const status = readTextNow(`${folder}/status`) ?? "";
  const pinnedKiB = /^VmPin:\s*(\d+) kB$/m.exec(status)?.[1];
  const softLimit = /^Max locked memory +(\d+|unlimited) /m.exec(readTextNow(`${folder}/limits`) ?? "")?.[1];
  if (pinnedKiB === undefined || softLimit === undefined) return undefined;
  const isLimited = Number(softLimit) < MAX_LIMIT_BYTES && !isExemptFromLimit(folder, status);
  return { limit: isLimited ? Number(softLimit) : null, pinned: Number(pinnedKiB) * 1024 };
}

export function gidIndexSettings(environ: Uint8Array): Record<string, string> {
  const settings: Record<string, string> = {};
  for (const entry of new TextDecoder().decode(environ).split("\0")) {
    const [, name, value] = GID_INDEX_SETTING.exec(entry) ?? [];
    // getenv takes the first of two.
    if (name !== undefined) settings[name] ??= value;
  }
  return settings;
}

export class JobSettingsReader {
  readonly #proc: string;
  readonly #hung = new Set<number>();

  constructor(proc: string = "/proc") {
    this.#proc = proc;
  }

  async read(pid: number): Promise<JobSettings> {
    return { memlock: readMemlock(`${this.#proc}/${pid}`), environment: await this.#readEnvironment(pid) };
  }

  /** Reading it needs the process's memory lock, which one that is stuck in a driver may hold for good. */
  async #readEnvironment(pid: number): Promise<JobSettings["environment"]> {
    if (this.#hung.has(pid) || this.#hung.size >= MAX_HUNG_READS) return undefined;
    // It fails for another user's process, which the rules then report as not checked.
    const reading = readBytes(`${this.#proc}/${pid}/environ`).then(gidIndexSettings, () => undefined);
    const settings = await within(READ_TIMEOUT_MS, reading);
    if (settings !== TIMED_OUT) return settings;
    this.#hung.add(pid);
    reading.then(() => this.#hung.delete(pid));
    return undefined;
  }
}
