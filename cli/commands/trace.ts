import { straceToPcapng } from "../../src/capture/strace.ts";
import { RdmamonError } from "../../src/base/errors.ts";
import { plural } from "../../src/base/text/plural.ts";
import { type Invocation, usageError } from "../command.ts";
import { remark } from "../io.ts";
import { createCaptureFile } from "../runtime/capture-file.ts";
import { checkStrace, startStrace } from "../runtime/strace.ts";

export async function run({ io, options, args, rest = [] }: Invocation): Promise<number> {
  const pid = options.integer("pid", 1, 2 ** 31 - 1), [path] = args;
  if (args.length !== 1 || (pid === undefined) === (rest.length === 0)) {
    throw usageError("`trace` takes a FILE, and either --pid PID or -- COMMAND. See `rdmamon trace --help`.");
  }
  checkStrace();
  const file = createCaptureFile(io, path, options.has("overwrite")), stop = io.interruption();
  let datagrams = 0, code: number;
  const counted = (count: number): number => datagrams = count;
  try {
    const strace = startStrace(pid === undefined ? ["--", ...rest] : ["-p", `${pid}`], path === "-", stop);
    try {
      for await (const blocks of straceToPcapng(strace.log, { counted })) file.write(blocks);
    } finally {
      code = await strace.finish();
    }
  } finally {
    file.close();
  }
  if (pid !== undefined && code !== 0 && !stop.aborted) {
    throw new RdmamonError(
      "unavailable",
      `Cannot trace process ${pid}. Check that it is running and has no other tracer; attaching needs CAP_SYS_PTRACE.`,
    );
  }
  if (datagrams === 0) remark(io, "The program exchanged no RDMA netlink message.");
  else if (io.stderr.isTerminal()) remark(io, `Captured ${plural(datagrams, "datagram")}.`);
  return pid === undefined ? code : 0;
}
