// Runs the CLI from a checkout, for `deno run rdmamon` and `npm start`: installs and builds if need be.
import { existsSync } from "node:fs";
import { inRoot } from "./files.ts";
import { buildWhatChanged } from "./steps.ts";

if (!existsSync(inRoot("node_modules/assemblyscript"))) {
  console.error("Installing the build tools…");
  const { success, stderr } = new Deno.Command(Deno.execPath(), { args: ["install", "--quiet"], cwd: inRoot(".") })
    .outputSync();
  if (!success) {
    console.error(`${new TextDecoder().decode(stderr)}rdmamon: \`deno install\` failed, so nothing can be built.`);
    Deno.exit(1);
  }
}
await buildWhatChanged();
// A task starts in the checkout, but paths are meant from where it was typed.
Deno.chdir(Deno.env.get("INIT_CWD") ?? ".");
await import("../cli/main.ts");
