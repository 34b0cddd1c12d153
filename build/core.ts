// Generates the tables from src/protocol/schema, compiles the core, and embeds it in a module.
import asc from "assemblyscript/asc";
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { COMPILED_LAYOUTS } from "../src/protocol/schema/compiled-layouts.ts";
import { inRoot, writeGenerated } from "./files.ts";
import { generateAbi } from "./generators/abi.ts";
import { generateLayouts } from "./generators/layouts.ts";
import { generateMad } from "./generators/mad.ts";
import { generateNetlink } from "./generators/netlink.ts";
import { generatePacket } from "./generators/packet.ts";

const WASM = "dist/rdmamon.wasm";

/** Each returns the text of the files that it makes, by path. */
const GENERATORS: readonly (() => Record<string, string>)[] = [
  generateAbi,
  generateNetlink,
  () => generateLayouts(COMPILED_LAYOUTS),
  generateMad,
  generatePacket,
];

export async function build(): Promise<void> {
  for (const [path, source] of GENERATORS.flatMap((generate) => Object.entries(generate()))) {
    writeGenerated(path, source);
  }
  const { error, stderr } = await asc.main([
    "assembly/index.ts",
    ...["--baseDir", inRoot("."), "--outFile", WASM],
    ...["--optimizeLevel", "3", "--shrinkLevel", "1", "--enable", "simd"],
    // No garbage collector and no imports: a host needs no glue.
    ...["--runtime", "stub", "--noAssert", "--use", "abort=", "--uncheckedBehavior", "always"],
  ]);
  if (error) throw new Error(`The core does not compile.\n${stderr}`);
  // Hexadecimal keeps the bytes aligned, so it gzips a sixth smaller than base64.
  const hex = Buffer.from(readFileSync(inRoot(WASM))).toString("hex");
  writeGenerated("src/protocol/generated/wasm.ts", `export const WASM_HEX: string = "${hex}";\n`);
}
