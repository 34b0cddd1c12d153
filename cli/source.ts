// Gives a command its Source: this host, or the files that --from names.
import { hasCode } from "../src/base/errors.ts";
import type { RecordingWriter } from "../src/sources/recording/writer.ts";
import type { Source } from "../src/sources/source.ts";
import { printable } from "../src/base/text/escape.ts";
import { type Invocation, type Options, usageError } from "./command.ts";
import { ReplayInterrupted } from "../src/sources/replay/interruption.ts";
import { type Io, remark } from "./io.ts";

/** With --write, `recorder` takes what a command exchanges beside its source. */
type Use<Result> = (source: Source, recorder?: RecordingWriter) => Promise<Result>;

/** The folder that --sysfs names, if it is given. */
export async function sysfsRoot(options: Options): Promise<string | undefined> {
  const root = options.value("sysfs");
  if (root === undefined || (await import("../src/sources/linux/files.ts")).exists(`${root}/class`)) return root;
  throw usageError(`--sysfs: there is no ${root}/class. Name the folder that holds class/infiniband, such as /sys.`);
}

async function useAndClose<Result>(
  io: Io,
  source: Source & { remarks(): string[] },
  use: Use<Result>,
): Promise<Result> {
  const sayRemarks = (): void => source.remarks().forEach((text) => remark(io, printable(text)));
  try {
    const result = await use(source);
    sayRemarks();
    return result;
  } catch (error) {
    if (hasCode(error, "not_found")) sayRemarks();
    throw error;
  } finally {
    await source.close();
  }
}

async function withReplay<Result>(
  { io, options }: Invocation,
  position: "start" | "end",
  use: Use<Result>,
): Promise<Result> {
  const other = ["write", "sysfs"].find((name) => options.has(name));
  if (other) throw usageError(`--${other} is for this host, and --from for a capture. Leave out one of them.`);
  const { openReplay } = await import("./replay.ts");
  const replay = await openReplay(io, options.values("from"), {
    at: options.value("at"),
    since: options.value("since"),
    host: options.value("host"),
    position,
  });
  const result = await useAndClose(io, replay, use).catch((error) => {
    // What is missing may lie beyond the damage.
    throw hasCode(error, "not_recorded", "not_found") ? replay.damage ?? error : error;
  });
  if (replay.damage) throw replay.damage;
  // A command can also stop a replay by itself, as `top` does for its key q.
  if (replay.wasInterrupted && io.interruption().aborted) throw new ReplayInterrupted();
  return result;
}

async function withHost<Result>({ io, options }: Invocation, use: Use<Result>): Promise<Result> {
  const other = ["at", "since", "host"].find((name) => options.has(name));
  if (other) throw usageError(`--${other} is for a capture. Add --from FILE.`);
  const sysfs = await sysfsRoot(options);
  const path = options.value("write");
  const { LiveHost } = await import("../src/sources/linux/host.ts");
  if (path === undefined) return useAndClose(io, new LiveHost({ sysfs }), use);
  const [{ RecordingWriter }, { createCaptureFile }] = await Promise.all([
    import("../src/sources/recording/writer.ts"),
    import("./runtime/capture-file.ts"),
  ]);
  const file = createCaptureFile(io, path, options.has("overwrite"));
  const { stdout } = io;
  // The capture has standard output to itself.
  if (path === "-") io.stdout = io.stderr;
  try {
    const recorder = new RecordingWriter((blocks, canWait) => file.write(blocks, canWait));
    return await useAndClose(io, new LiveHost({ sysfs }, recorder), (source) => use(source, recorder));
  } finally {
    io.stdout = stdout;
    file.close();
  }
}

/**
 * Runs `use` on the source that the options ask for, and closes it. With `position` "end" a capture stands at --at;
 * with "start" it stands at --since, and `advance` runs to --at. A damaged or interrupted replay fails after
 * the answer.
 */
export function withSource<Result>(
  invocation: Invocation,
  position: "start" | "end",
  use: Use<Result>,
): Promise<Result> {
  return invocation.options.has("from") ? withReplay(invocation, position, use) : withHost(invocation, use);
}
