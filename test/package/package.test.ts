import { buildSync } from "esbuild";
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { runInGuest } from "../kernel/vm/guest.ts";
import { launchChromium } from "../support/chromium.ts";
import { cli } from "../support/cli.ts";
import { fixture, fixturePath } from "../support/fixtures.ts";
import { codeBlocks } from "../support/markdown.ts";
import { attempt, packed, projectWith, ROOT, scratchFolder, succeed } from "../support/package.ts";

const test = suite("the npm package");
const CAPTURE = fixturePath("containers/qp.pcapng.zst");
const FIXTURE_TYPES = [".gz", ".zst", ".pcap", ".pcapng", ".strace"];

let installed;
const project = () => installed ??= projectWith("from-tarball", packed());
const inPackage = (path) => join(project(), "node_modules/rdmamon", path);

function bundle(options) {
  const loader = Object.fromEntries(FIXTURE_TYPES.map((type) => [type, "binary"]));
  const settings = { bundle: true, format: "esm", target: "es2022", write: false, loader, absWorkingDir: project() };
  return buildSync({ ...settings, ...options }).outputFiles[0].text;
}

function portableSuite() {
  const path = join(project(), "suite.js");
  if (!existsSync(path)) {
    writeFileSync(
      path,
      bundle({ entryPoints: [join(ROOT, "test/package/portable-suite.js")], external: ["rdmamon", "rdmamon/*"] }),
    );
  }
  return path;
}

function assertAllPassed(output) {
  const results = Object.entries(JSON.parse(output));
  assert.ok(results.length > 0);
  assert.equal(results.filter(([, result]) => result !== "ok"), []);
}

async function assertCommandWorks(folder) {
  assert.is(
    succeed(folder, "npx", ["rdmamon", "decode", "-j", CAPTURE]),
    (await cli(["decode", "-j", CAPTURE])).stdout,
  );
  assert.match(succeed(folder, "npx", ["rdmamon", "demo"]), /\$ rdmamon .*check/);
  const installedNames = readdirSync(join(folder, "node_modules")).filter((name) => !name.startsWith("."));
  assert.equal(installedNames.sort(), [
    "@exodus",
    "fast-string-truncated-width",
    "fast-string-width",
    "fzstd",
    "leven",
    "pako",
    "rdmamon",
  ]);
}

test("the command works from the tarball, with no compiler and no Deno installed", () => assertCommandWorks(project()));

test("the command works from a git URL", () => assertCommandWorks(projectWith("from-git", `git+file://${ROOT}`)));

test("under Node.js a live command says how to run it with Deno, and that works from any folder", () => {
  const { status, stderr } = attempt(project(), "npx", ["rdmamon", "link"]);
  const [, words] = /`deno (run .*) …`/.exec(stderr) ?? [];
  assert.equal([status, words !== undefined, /\n +at /.test(stderr)], [1, true, false], stderr);
  const args = [...words.split(" "), "decode", CAPTURE];
  assert.match(succeed(scratchFolder("elsewhere"), Deno.execPath(), args), "RES_QP_GET");
});

test("under Node.js the offline commands print what they print under Deno", async () => {
  const from = ["--from", inPackage("dist/samples/incident.pcapng.gz")];
  const commands = [["res", "show", "qp"], ["info"], ["counters"], ["ps"], ["check"], ["top"], ["export", "--once"]];
  for (
    const args of [...commands.map((command) => [...command, ...from]), [
      "info",
      "--sysfs",
      fixturePath("sysfs/rxe-linux-7.3"),
    ]]
  ) {
    const { status, stdout } = attempt(project(), "node", [inPackage("dist/cli/main.js"), ...args]),
      expected = await cli(args);
    const steady = (text) => text.replace(/^.*duration_seconds.*$/gm, "");
    assert.equal([status, steady(stdout)], [expected.code, steady(expected.stdout)], args[0]);
    assert.ok(stdout.length > 0, args[0]);
  }
});

test("the installed command runs under Deno", () => {
  assert.match(succeed(project(), Deno.execPath(), ["run", "-A", "npm:rdmamon", "decode", CAPTURE]), "RES_QP_GET");
});

test("ships the viewer, the bare core and the man page", () => {
  for (const path of ["dist/viewer.html", "dist/rdmamon.wasm", "dist/rdmamon.1", "LICENSE"]) {
    assert.ok(existsSync(inPackage(path)), path);
  }
});

test("the suite passes in Node.js", () => assertAllPassed(succeed(project(), "node", [portableSuite()])));

test("the suite passes in Deno, without permissions", () => {
  assertAllPassed(succeed(project(), Deno.execPath(), ["run", "--no-prompt", portableSuite()]));
});

test("the suite passes in Bun", () => {
  const bunProject = projectWith("bun", "--ignore-scripts", "bun@1");
  const binaries = join(bunProject, "node_modules/@oven");
  const [platform] = readdirSync(binaries).sort();
  assertAllPassed(succeed(project(), join(binaries, platform, "bin/bun"), [portableSuite()]));
});

test("the suite passes in Chromium", async () => {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage(), printed = page.waitForEvent("console");
    await page.addScriptTag({ type: "module", content: bundle({ entryPoints: [portableSuite()] }) });
    assertAllPassed((await printed).text());
  } finally {
    await browser.close();
  }
});

test("the manual's page decodes a chosen file", async () => {
  const [bundling] = codeBlocks("docs/embedding.md", "sh").filter(({ code }) => code.includes("esbuild"));
  succeed(project(), "sh", ["-ec", bundling.code.replace("npx --yes ", join(ROOT, "node_modules/esbuild/bin/"))]);
  writeFileSync(join(project(), "page.html"), codeBlocks("docs/embedding.md", "html")[0].code);
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    await page.goto(`file://${project()}/page.html`);
    await page.setInputFiles("input", inPackage("dist/samples/incident.pcapng.gz"));
    assert.is(await page.locator("pre:not(:empty)").textContent(), "RENAME storage0\n");
  } finally {
    await browser.close();
  }
});

test("the decoder alone is at most 80 KB gzipped in a browser bundle", () => {
  const stdin = { contents: 'export { decodeCapture } from "rdmamon";', resolveDir: project() };
  const size = gzipSync(bundle({ stdin, minify: true }), { level: 9 }).length;
  console.log(`The decoder's bundle, with both decompressors, is ${size} bytes gzipped.`);
  assert.ok(size <= 80_000);
});

test("the types narrow a message by its protocol", () => {
  writeFileSync(
    join(project(), "typed.ts"),
    `
    import { decodeCapture, readState } from "rdmamon";
    import { analyzeFlows } from "rdmamon/flows";
    import { check, readCounters } from "rdmamon/health";
    import { connect, thisHost } from "rdmamon/live";
    (await check(thisHost())).status satisfies "ok" | "unknown" | "warning" | "critical";
    for (const flow of (await analyzeFlows([])).flows) flow.source_qp satisfies number | null;
    (await readCounters([])).ports[0].counters[0].growth satisfies bigint | null | undefined;
    for await (const message of decodeCapture(new Uint8Array())) {
      if (message.protocol === "nldev") message.attributes.node_guid satisfies bigint | undefined;
      else if (message.protocol === "mad") message.tid satisfies string;
      // @ts-expect-error: only nldev has attributes
      else message.attributes;
    }
    // @ts-expect-error: a name is no number
    (await (await readState([])).devices())[0].name satisfies number;
    for await (const event of connect().events()) event.attributes.dev_name satisfies string | undefined;
  `,
  );
  const compiler = join(projectWith("typescript", "typescript@5"), "node_modules/typescript/bin/tsc");
  succeed(project(), "node", [
    compiler,
    "--noEmit",
    "--strict",
    "--module",
    "nodenext",
    "--target",
    "es2022",
    "typed.ts",
  ]);
});

const EXAMPLES = ["README.md", "docs/embedding.md", "docs/health-api.md", "docs/flows.md"].flatMap((page) =>
  codeBlocks(page, "js")
);
const isLive = ({ code }) => code.includes("rdmamon/live");

test("the manual's examples print what it says", () => {
  for (const name of ["incident.pcapng.gz", "fabric.pcapng.gz", "dead-peer.pcap.gz"]) {
    cpSync(inPackage(`dist/samples/${name}`), join(project(), name));
  }
  const examples = EXAMPLES.filter((example) => !isLive(example));
  assert.ok(examples.length >= 7);
  for (const { code, output } of examples) {
    writeFileSync(join(project(), "example.js"), code);
    assert.is(succeed(project(), "node", ["example.js"], { env: { ...Deno.env.toObject(), NO_COLOR: "1" } }), output);
  }
});

test("on a real kernel, the installed command and the live examples run under Deno", async () => {
  writeFileSync(join(project(), "live.js"), EXAMPLES.find(isLive).code);
  cpSync(inPackage("examples/health-page.js"), join(project(), "health-page.js"));
  const script = `set -e; cd /exchange
    ip link add dummy0 type dummy; ip link set dummy0 up
    deno run -A npm:rdmamon link add rxe0 type rxe netdev dummy0
    deno run -A live.js > /tmp/printed &
    # It listens for some seconds, from a moment that cannot be seen from here.
    until [ -s /tmp/printed ]; do kill -0 $!; sleep 0.2; done
    while kill -0 $! 2> /dev/null; do rdma dev set rxe0 name other; rdma dev set other name rxe0; sleep 0.5; done
    wait $!; cat /tmp/printed
    deno run -A health-page.js 8080 > /dev/null 2>&1 &
    until exec 3<> /dev/tcp/127.0.0.1/8080; do kill -0 $!; sleep 0.2; done 2> /dev/null
    printf 'GET / HTTP/1.0\\r\\n\\r\\n' >&3; cat <&3; kill $!`;
  const lines = [];
  const code = await runInGuest(script, {
    exchange: project(),
    timeoutSeconds: 240,
    onLine: (line) => lines.push(line),
  });
  assert.equal([code, lines[0], lines.includes("RENAME other")], [0, "rxe0 1 QPs", true], lines.join("\n"));
  assert.match(lines.join("\n"), /^RDMA \w+: 1 of 1 ports active$[^]*^rxe0: ib_core holds 1 QPs$/m);
});

test("the bare core imports nothing, and decodes from C as the ABI page says", async () => {
  assert.equal(WebAssembly.Module.imports(new WebAssembly.Module(readFileSync(inPackage("dist/rdmamon.wasm")))), []);
  assert.ok(Deno.env.get("WABT"), "Set WABT to where wabt is installed; docs/testing.md says how.");
  const folder = scratchFolder("c");
  for (const name of ["dist", "examples"]) symlinkSync(inPackage(name), join(folder, name));
  const output = succeed(folder, "sh", ["-ec", codeBlocks("docs/abi.md", "sh")[0].code]);
  assert.is(output, (await cli(["decode", "-j", inPackage("dist/samples/incident.pcapng.gz")])).stdout);
  for (
    const input of [gunzipSync(fixture("recordings/qp-20010.pcap.gz")), fixture("mad/roce-pma.pcap").subarray(0, 5000)]
  ) {
    // Deno's spawnSync writes all of `input` before it reads any output, and would wait for ever.
    writeFileSync(join(folder, "input"), input);
    const { status, stdout } = attempt(folder, "sh", ["-c", "./decode < input"]),
      expected = await cli(["decode", "-j", "-"], { stdin: input });
    assert.ok(status === expected.code && stdout === expected.stdout);
  }
});

test.run();
