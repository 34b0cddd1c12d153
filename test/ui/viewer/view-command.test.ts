import { Buffer } from "node:buffer";
import { appendFileSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { cli } from "../../support/cli.ts";
import { fixture, fixturePath } from "../../support/fixtures.ts";
import { withView } from "../../support/view.ts";

const test = suite("view");
const QPS = "containers/qp.pcapng";

function get(url, { path = url.pathname, ...options } = {}) {
  return new Promise((resolve, reject) => {
    request({ host: url.hostname, port: url.port, path, agent: false, ...options }, async (response) => {
      const bytes = new Uint8Array(Buffer.concat(await Array.fromAsync(response)));
      resolve({ status: response.statusCode, headers: response.headers, bytes, text: new TextDecoder().decode(bytes) });
    }).on("error", reject).end();
  });
}

const capture = (url, options) => get(new URL("capture", url), options);

test("serves the page and the capture on loopback, under a key that is new each time", async () => {
  const paths = [];
  for (const _ of [1, 2]) {
    await withView([fixturePath(QPS)], {}, async (url) => {
      assert.match(url.href, /^http:\/\/127\.0\.0\.1:\d+\/[\da-f]{32}\/$/);
      const page = await get(url), file = await capture(url);
      assert.match(page.text, /connect-src 'self'.*<meta name="capture" content="qp.pcapng">/s);
      assert.equal(file.bytes, fixture(QPS));
      assert.equal([file.headers["cache-control"], file.headers["cross-origin-resource-policy"]], [
        "no-store",
        "same-origin",
      ]);
      paths.push(url.pathname);
    });
  }
  assert.is.not(paths[0], paths[1]);
});

test("serves nothing without the key, and nothing else with it", () =>
  withView([fixturePath(QPS)], {}, async (url) => {
    const key = url.pathname;
    for (
      const path of ["/", "/capture", "//capture", `/${"0".repeat(32)}/capture`, `${key}qp.pcapng`, `${key}capture/..`]
    ) {
      assert.is((await get(url, { path })).status, 404, path);
    }
    assert.is((await capture(url, { method: "POST" })).status, 405);
  }));

test("takes only loopback in the Host header, on any port", () =>
  withView([fixturePath(QPS)], {}, async (url) => {
    const statuses = { "localhost:9000": 200, "[::1]:1": 200, "example.test": 403, "127.0.0.1.example.test": 403 };
    for (const [host, status] of Object.entries(statuses)) {
      assert.is((await capture(url, { headers: { host } })).status, status, host);
    }
  }));

test("without a file, serves a page that may not connect", () =>
  withView([], {}, async (url) => {
    assert.match((await get(url)).text, "connect-src 'none'");
    assert.is((await capture(url)).status, 404);
  }));

test("serves standard input as often as it is asked for", () =>
  withView(["-"], { stdin: fixture(QPS) }, async (url) => {
    for (const _ of [1, 2]) assert.equal((await capture(url)).bytes, fixture(QPS));
  }));

test("follows its file as that grows, but not another that takes its name", async () => {
  const folder = mkdtempSync(join(tmpdir(), "rdmamon-view-")), path = join(folder, `"><b>$&'.pcapng`);
  try {
    writeFileSync(path, fixture(QPS).subarray(0, 1000));
    await withView([path], {}, async (url) => {
      assert.match((await get(url)).text, `content="%22%3E%3Cb%3E%24%26'.pcapng">`);
      appendFileSync(path, fixture(QPS).subarray(1000));
      renameSync(path, join(folder, "old"));
      writeFileSync(path, "another file");
      assert.equal((await capture(url)).bytes, fixture(QPS));
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
});

test("refuses at once what it could not show", () =>
  withView([], {}, async (url) => {
    const refusals = [
      [["missing.pcap"], /no such file/],
      [[fixturePath("containers")], /is a folder/],
      [[fixturePath("containers/expected.txt")], /not a/],
      [["a", "b"], /at most one FILE/],
      [["--port", "65536"], /from 0 to 65535/],
      [["--port", url.port], /it is in use/],
    ];
    for (const [args, reason] of refusals) {
      const { code, stdout, stderr } = await cli(["view", ...args]);
      assert.equal([code, stdout], [1, ""]);
      assert.match(stderr, reason);
    }
  }));

test.run();
