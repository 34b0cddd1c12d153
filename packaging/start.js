// Runs the release's bundle, a file of CommonJS chunks. build/release/bundle.ts gives its form and the reason.
// The file stays open, so a command that outlives an upgrade goes on loading the chunks of its own version.
const bundle = Deno.openSync(new URL("rdmamon.bundle", import.meta.url));

function readAt(start, size) {
  const bytes = new Uint8Array(size);
  bundle.seekSync(start, Deno.SeekMode.Start);
  for (let filled = 0; filled < size;) {
    const count = bundle.readSync(bytes.subarray(filled));
    if (count === null) throw new Error("rdmamon.bundle is cut short. Install rdmamon again.");
    filled += count;
  }
  return bytes;
}

const utf8 = new TextDecoder();
const indexSize = new DataView(readAt(0, 4).buffer).getUint32(0);
const index = JSON.parse(utf8.decode(readAt(4, indexSize)));
const modules = new Map();

function readPart(name) {
  const [start, size] = index[name];
  return readAt(4 + indexSize + start, size);
}

/** What a chunk can name beside `module`. The last two stand for esbuild's helpers of the same names. */
const scope = {
  require,
  readPart,
  ASSETS: new URL("../../share/rdmamon/", import.meta.url).href,
  __export(target, getters) {
    for (const name in getters) Object.defineProperty(target, name, { get: getters[name], enumerable: true });
  },
  __toCommonJS: (exports) => Object.defineProperty(exports, "__esModule", { value: true }),
};

function require(name) {
  // deno-lint-ignore no-process-global -- Importing node:process would slow down every start.
  if (name.startsWith("node:")) return process.getBuiltinModule(name);
  if (!modules.has(name)) {
    modules.set(name, { exports: {} });
    const source = utf8.decode(readPart(name));
    new Function("module", ...Object.keys(scope), source)(modules.get(name), ...Object.values(scope));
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
