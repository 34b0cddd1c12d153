// Builds what a checkout needs, and with --package also what `npm pack` ships.
import { buildWhatChanged } from "./steps.ts";

await buildWhatChanged();
if (Deno.args.includes("--package")) (await import("./pack.ts")).build();
