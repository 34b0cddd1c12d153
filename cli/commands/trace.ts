import { plural } from "../../src/base/text/plural.ts";
import { trace } from "../../src/sources/linux/trace.ts";
import { type Invocation, usageError } from "../command.ts";
import { remark } from "../io.ts";
import { withCaptureTarget } from "../runtime/capture-file.ts";

export async function run({ io, options, args, rest = [] }: Invocation): Promise<number> {
  const pid = options.integer("pid", 1, 2 ** 31 - 1);
  if (args.length !== 1 || (pid === undefined) === (rest.length === 0)) {
    throw usageError("`trace` takes a FILE, and either --pid PID or -- COMMAND. See `rdmamon trace --help`.");
  }
  const traced = pid === undefined ? { command: rest } : { pid };
  const { datagrams, code } = await withCaptureTarget(
    io,
    args[0],
    options.has("overwrite"),
    (target) => trace(traced, target, io.interruption()),
  );
  if (datagrams === 0) remark(io, "The program exchanged no RDMA netlink message.");
  else if (io.stderr.isTerminal()) remark(io, `Captured ${plural(datagrams, "datagram")}.`);
  return code;
}
