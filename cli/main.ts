import { runCli } from "./run.ts";
import { commandLine, exit, processIo } from "./runtime/process.ts";

exit(await runCli(commandLine, processIo));
