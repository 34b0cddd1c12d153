import { runCli } from "./run.ts";
import { processIo } from "./runtime/process.ts";
import { runtime } from "./runtime/runtime.ts";

runtime.exit(await runCli(runtime.args, processIo));
