import { resourceGrammar } from "../../src/ui/rdma/commands/resource.ts";
import { type Invocation, usageError } from "../command.ts";
import { rdmaCommand } from "../rdma/execute.ts";

export async function run(invocation: Invocation): Promise<number | void> {
  const { options } = invocation;
  const forDiff = ["interval", "since"].find((name) => options.has(name));
  if (forDiff && !options.has("diff")) throw usageError(`--${forDiff} chooses a moment to compare with. Add --diff.`);
  // The layouts are loaded only here.
  if (options.has("fields") || options.has("diff")) return (await import("./resource-fields.ts")).run(invocation);
  if (options.has("driver")) throw usageError("--driver chooses the layout of a raw context. Add -r --fields.");
  return rdmaCommand("resource", resourceGrammar)(invocation);
}
