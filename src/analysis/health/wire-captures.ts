// Finds the captures of the wire among the files that `check` is given, and judges them.
import { hasCode, RdmamonError } from "../../base/errors.ts";
import { type CaptureInput, type Chunks, toChunks } from "../../capture/chunks.ts";
import { isOwnCapture } from "../../capture/own-capture.ts";
import { rereadable } from "../../capture/rereadable.ts";
import { NETLINK_RDMA } from "../../protocol/schema/netlink.ts";
import { type CapturePart, inFile } from "../../sources/replay/entry-reader.ts";
import { openCapture } from "../../sources/replay/replay.ts";
import { type FlowAnalysis, readFlows, type ReadOptions } from "../flows/analysis.ts";
import { parseTimeOption } from "../flows/report.ts";
import { withDamage } from "../verdict/damage.ts";
import { checkHealth, type HealthOptions, INTERRUPTED } from "./check.ts";
import type { HealthReport } from "./report.ts";
import { DEFAULT_THRESHOLDS } from "./rules.ts";
import type { Threshold } from "./thresholds.ts";
import { judgeWire, type WireResult, withWireResults } from "./wire.ts";

export interface WireOptions {
  /** The window: from `since` to `at`, or else for so many seconds. */
  since?: string | Date;
  at?: string | Date;
  seconds?: number;
  thresholds?: readonly Threshold[];
  /** The user asked about a host, so files that show none must fail rather than pass. */
  needsHost?: boolean;
  signal?: AbortSignal;
}

/** Adds to the report on a host what the wire shows, and any damage: that of the host's own capture, or the wire's. */
export type CompleteReport = (host: HealthReport, damage?: RdmamonError) => HealthReport;

/** Judges the host. It gets a stream anew, if that is what was read, and passes its report through `complete`. */
export type HostCheck<Result> = (complete: CompleteReport, stream?: Chunks) => Promise<Result>;

function timesOf({ since: start, at, seconds }: WireOptions): Pick<ReadOptions, "since" | "until"> {
  const since = parseTimeOption(start, "--since");
  if (at !== undefined || !Number.isFinite(seconds)) return { since, until: parseTimeOption(at, "--at") };
  const { nanoseconds = 0n, isOffset = true } = since ?? {};
  return { since, until: { nanoseconds: nanoseconds + BigInt(Math.round(seconds! * 1e9)), isOffset } };
}

function showsHost({ totals }: FlowAnalysis): boolean {
  return totals.notes > 0 || totals.families.some(({ id }) => id === NETLINK_RDMA);
}

export class WireCaptures {
  /** Where a capture of the wire is cut short or damaged. What came before has been judged. */
  damage: RdmamonError | undefined;
  readonly #options: WireOptions;
  readonly #results: WireResult[] = [];
  #hasHost = false;
  #stream: Chunks | undefined;

  private constructor(options: WireOptions) {
    this.#options = options;
  }

  static async read(parts: readonly CapturePart[], options: WireOptions = {}): Promise<WireCaptures> {
    const wire = new WireCaptures(options);
    for (const part of parts) {
      if (!part.isStream) await wire.#readFile(part, parts.length > 1);
      else if (parts.length === 1) await wire.#readStream(part);
      else wire.#hasHost = true;
    }
    return wire;
  }

  /** One verdict: on the host and the wire together, or through `wireAlone` where the files show no host. */
  async judge<Result>(checkHost: HostCheck<Result>, wireAlone: (report: HealthReport) => Result): Promise<Result> {
    const { thresholds = DEFAULT_THRESHOLDS, needsHost } = this.#options;
    if (this.#results.length === 0) return await checkHost(withDamage, this.#stream);
    const complete = (host?: HealthReport, damage?: RdmamonError): HealthReport =>
      withDamage(withWireResults(host, this.#results, thresholds), damage ?? this.damage);
    try {
      if (this.#hasHost || needsHost) return await checkHost(complete, this.#stream);
    } catch (error) {
      if (needsHost || !hasCode(error, "not_recorded")) throw error;
    }
    return wireAlone(complete());
  }

  async #read(input: CaptureInput, name: string | undefined, shouldStop?: ReadOptions["shouldStop"]): Promise<void> {
    const { signal } = this.#options;
    const analysis = await readFlows(input, {
      ...timesOf(this.#options),
      shouldStop: (progress) => signal?.aborted || !!shouldStop?.(progress),
    });
    const result = judgeWire(analysis, name);
    this.#hasHost ||= !result || showsHost(analysis);
    if (!result) return;
    if (signal?.aborted && !this.#hasHost) result.findings.push(INTERRUPTED);
    this.#results.push(result);
    this.damage ??= analysis.damage && name ? inFile(name, analysis.damage) : analysis.damage;
  }

  async #readFile(part: CapturePart, isOneOfSeveral: boolean): Promise<void> {
    try {
      // A recording holds no traffic, and a week of them must not be read to learn that.
      if (await isOwnCapture(part.read())) this.#hasHost = true;
      else await this.#read(part.read(), isOneOfSeveral ? part.name : undefined);
    } catch (error) {
      // The replay meets the same error, and knows whether the file may be skipped.
      if (!hasCode(error, "not_a_capture", "truncated", "damaged", "too_large")) throw error;
      this.#hasHost = true;
    }
  }

  /** A stream can be read only once, and a host's may never end. It is kept until it shows which kind it is. */
  async #readStream(part: CapturePart): Promise<void> {
    const stream = rereadable(toChunks(part.read()));
    if (await isOwnCapture(stream.first())) {
      this.#hasHost = true;
    } else {
      await this.#read(stream.first(), undefined, ({ hasTraffic, hasHost }) => hasHost && !hasTraffic);
    }
    this.#stream = stream.again();
    if (this.#stream || !(this.#hasHost || this.#options.needsHost)) return;
    throw new RdmamonError(
      "too_large",
      "A stream of over 64 MiB cannot be judged both as a host and as the wire. Save it to a file, and name that.",
    );
  }
}

/** What `check --from` says of one file, which `read` gives from its start, at most twice. */
export async function checkCapture(
  read: () => CaptureInput,
  options?: Pick<HealthOptions, "onSample">,
): Promise<HealthReport> {
  const wire = await WireCaptures.read([{ name: "the capture", read, isStream: false }]);
  return await wire.judge(
    async (complete) => {
      const replay = await openCapture(read(), { position: "start" });
      return complete(await checkHealth(replay, options), replay.damage);
    },
    (report) => report,
  );
}
