import { Buffer } from "node:buffer";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { cli } from "../../support/cli.ts";
import { fixturePath } from "../../support/fixtures.ts";

const FROM = ["--from", fixturePath("nldev/linux-7.3/rxe-025-res-show-qp.pcap")];
const batch = (stdin, ...options) => cli([...FROM, ...options, "-b", "-"], { stdin });
const alone = async (line) => (await cli([...FROM, ...line.split(" ")])).stdout;
const PLAIN = "dev show rxe1\nres show qp type gsi\n";

async function* byteByByte(text) {
  for (const byte of Buffer.from(text)) yield Uint8Array.of(byte);
}

test("a batch prints what its commands print", async () => {
  assert.is((await batch(PLAIN)).stdout, await alone("dev show rxe1") + await alone("res show qp type gsi"));
  assert.is(
    (await batch(PLAIN, "-j")).stdout,
    await alone("-j dev show rxe1") + await alone("-j res show qp type gsi"),
  );
});

const utf16 = Buffer.from(`\ufeff${PLAIN.replaceAll("\n", "\r\n")}`, "utf16le");
const SAVED = {
  "CRLF and a byte order mark": `\ufeff${PLAIN.replaceAll("\n", "\r\n")}`,
  "CR": PLAIN.replaceAll("\n", "\r"),
  "UTF-16": utf16,
  "big-endian UTF-16": Buffer.from(utf16).swap16(),
  "no last line break": PLAIN.trimEnd(),
  "comments and blank lines": `# it's a "test\n\n \t\ndev show rxe1 # the spare \\\n\tres  show qp type gsi#kernel\n\n`,
  "upper case": "DEV Show rxe1\nRES SHOW QP TYPE GSI\n",
  "quotes": `dev show "rxe1"\nres show qp type 'gsi'\n`,
  "continued lines": "dev show \\\r\n  rxe1\nres show qp\\ \n type \\\n gsi\n",
};

for (const [how, saved] of Object.entries(SAVED)) {
  test(`a batch saved with ${how}`, async () => {
    const expected = await batch(PLAIN);
    assert.equal(await batch(saved), expected);
    assert.equal(await batch(byteByByte(saved)), expected);
  });
}

test("a failure names its line and ends the batch, unless it is forced", async () => {
  const text = "dev show rxe0\r\n\r\ndev show nosuch\r\ndev show rxe1\r\n";
  const stopped = await batch(byteByByte(text)), forced = await batch(text, "-force");
  assert.equal([stopped.code, stopped.stdout], [1, await alone("dev show rxe0")]);
  assert.match(stopped.stderr, /standard input:3: There is no RDMA device "nosuch"/);
  assert.equal([forced.code, forced.stdout, forced.stderr], [1, await alone("dev"), stopped.stderr]);
});

const REFUSED = {
  "link delete rxe0": /:1: .*changes the system/,
  "dev -j": /:1: -j is an option/,
  "decode x": /:1: `decode` cannot run in a batch/,
  "monitor": /:1: .*on its own/,
  'dev show "rxe0': /:1: The quote " is not closed/,
  "dev show \\": /Line 1 .* backslash/,
  "\ndev\0": /Line 2 .* not text/,
  ["x".repeat(70_000)]: /not text/,
};

test("what cannot run in a batch is refused with its cause", async () => {
  for (const [text, message] of Object.entries(REFUSED)) {
    const { code, stdout, stderr } = await batch(`${text}\n`);
    assert.equal([code, stdout], [1, ""]);
    assert.match(stderr, message);
  }
  assert.match((await cli([...FROM, "-b", "no/such/file"])).stderr, /Cannot read no\/such\/file/);
  assert.match((await cli(["--from", "-", "-b", "-"])).stderr, /both the batch and the capture/);
});

test.run();
