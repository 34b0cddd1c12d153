import { closeSync, openSync } from "node:fs";
import { RdmamonError } from "../../base/errors.ts";
import { errorCode, fileError } from "./file-error.ts";

function openNamespace(name: string): number {
  const paths = name.includes("/") ? [name] : [`/run/netns/${name}`];
  if (/^\d+$/.test(name)) paths.push(`/proc/${name}/ns/net`);
  for (const path of paths) {
    try {
      return openSync(path, "r");
    } catch (error) {
      if (errorCode(error) !== "ENOENT") throw fileError(`open the network namespace ${path}`, error);
    }
  }
  throw new RdmamonError("not_found", `There is no network namespace or process "${name}". See \`ip netns list\`.`);
}

/** Lends the descriptor of a network namespace: one that `ip netns` made, a path, or that of a process. */
export async function withNamespace(name: string, use: (descriptor: number) => Promise<unknown>): Promise<void> {
  const descriptor = openNamespace(name);
  try {
    await use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
