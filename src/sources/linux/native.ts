// Loads a C library through Deno's FFI.
import { RdmamonError } from "../../base/errors.ts";
import { quoteForShell } from "../../base/text/escape.ts";

export function unavailable(message: string, cause?: unknown): RdmamonError {
  return new RdmamonError("unavailable", message, { cause });
}

function howToRunWithDeno(): string {
  const script = (globalThis as { process?: { argv?: string[] } }).process?.argv?.[1];
  return `Run the same as \`deno run -A ${
    script ? quoteForShell(script) : "SCRIPT"
  } …\` (\`npm install -g deno\` installs it)`;
}

/** `purpose` is such as "send MADs", and `ifMissing` is the advice for a library that is not there. */
export function loadLibrary<Symbols extends Deno.ForeignLibraryInterface>(
  name: string,
  symbols: Symbols,
  { purpose, ifMissing }: { purpose: string; ifMissing: string },
): Deno.DynamicLibrary<Symbols>["symbols"] {
  const orReplay = "read a capture with --from FILE";
  if (!("Deno" in globalThis)) throw unavailable(`Only Deno can ${purpose}. ${howToRunWithDeno()}, or ${orReplay}.`);
  if (Deno.build.os !== "linux") throw unavailable(`Only Linux can ${purpose}. Here, ${orReplay}.`);
  try {
    return Deno.dlopen(name, symbols).symbols;
  } catch (error) {
    if ((error as Error).name === "NotCapable") throw unavailable(`Deno may not load ${name}. Run it with -A.`, error);
    throw unavailable(`Cannot load ${name}. ${ifMissing}`, error);
  }
}
