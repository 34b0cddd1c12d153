// Runs the release's bundle, a file of CommonJS chunks. build/release/bundle.ts gives its form and the reason.
const bundle = Deno.readFileSync(new URL("rdmamon.bundle", import.meta.url));
const utf8 = new TextDecoder();
const indexSize = bundle.indexOf(10) + 1;
const ranges = JSON.parse(utf8.decode(bundle.subarray(0, indexSize)));
const chunks = bundle.subarray(indexSize);
const assets = new URL("../../share/rdmamon/", import.meta.url).href;
const modules = new Map();

function require(name) {
  // deno-lint-ignore no-process-global -- Importing node:process would slow down every start.
  if (name.startsWith("node:")) return process.getBuiltinModule(name);
  if (!modules.has(name)) {
    modules.set(name, { exports: {} });
    const source = utf8.decode(chunks.subarray(...ranges[name]));
    new Function("module", "require", "ASSETS", source)(modules.get(name), require, assets);
  }
  return modules.get(name).exports;
}

// bin/rdmamon set these for Deno's start alone. A command that rdmamon runs gets the caller's own.
for (const name of ["DENO_DIR", "DENO_NO_UPDATE_CHECK"]) {
  const original = Deno.env.get(`RDMAMON_CALLER_${name}`);
  Deno.env.delete(`RDMAMON_CALLER_${name}`);
  if (original) Deno.env.set(name, original);
  else Deno.env.delete(name);
}

require("./main.js");
