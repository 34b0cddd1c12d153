import { readTextNow } from "./files.ts";

/** Whether a shell made this process's group, and so can continue it. False where /proc does not tell. */
export function isShellJob(): boolean {
  const stat = readTextNow("/proc/self/stat");
  if (stat === undefined) return false;
  const [_state, _parent, group, session] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return group !== session;
}
