import { accessSync, constants, statSync } from "node:fs";
import process from "node:process";
import { inheritedIgnoredSignals } from "./own-signals.ts";

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function canRun(program: string): boolean {
  if (program.includes("/")) return isExecutable(program);
  return (process.env.PATH ?? "").split(":").some((folder) => isExecutable(`${folder || "."}/${program}`));
}

/**
 * The arguments that run `command` with the signals ignored that this process was started to ignore, as by nohup.
 * Spawning resets them all, so a shell ignores them again and then becomes the command.
 */
export function keepingIgnoredSignals(command: readonly string[]): readonly string[] {
  const names = inheritedIgnoredSignals().map((signal) => signal.slice("SIG".length));
  // dash would drop the functions that bash exports, such as `module`. With --posix, bash reads no start-up file.
  const shell = [["/bin/bash", "--posix"], ["/bin/sh"]].find(([path]) => isExecutable(path));
  // A command that cannot run is left alone, so that the caller gets the reason and not the shell's exit code.
  if (names.length === 0 || !shell || !canRun(command[0])) return command;
  return [...shell, "-c", `trap '' ${names.join(" ")}; exec "$@"`, "rdmamon", ...command];
}
