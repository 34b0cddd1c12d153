import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** Outside the checkout, so that every clone on this machine shares the downloads. */
const cacheRoot = join(Deno.env.get("XDG_CACHE_HOME") || join(homedir(), ".cache"), "rdmamon", "kernel-tests");

/**
 * The cache folder called `name`, built on first use and again whenever `recipe` changes. It appears
 * whole or not at all, and concurrent runs wait for the one that builds it. `scratch` is thrown away.
 */
export async function cached(
  name: string,
  recipe: string,
  build: (folder: string, scratch: string) => Promise<void>,
): Promise<string> {
  const folder = join(cacheRoot, `${name}-${createHash("sha256").update(recipe).digest("hex").slice(0, 12)}`);
  if (existsSync(folder)) return folder;

  await Deno.mkdir(cacheRoot, { recursive: true });
  using lock = await Deno.open(`${folder}.lock`, { create: true, write: true });
  await lock.lock(true);
  if (existsSync(folder)) return folder;

  const partial = `${folder}.partial`;
  const [result, scratch] = [join(partial, "result"), join(partial, "scratch")];
  if (existsSync(partial)) await Deno.remove(partial, { recursive: true });
  try {
    await Deno.mkdir(result, { recursive: true });
    await Deno.mkdir(scratch);
    await build(result, scratch);
    await Deno.rename(result, folder);
  } finally {
    await Deno.remove(partial, { recursive: true });
  }
  return folder;
}
