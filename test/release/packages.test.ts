import { readdirSync } from "node:fs";
import { join } from "node:path";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { scratchFolder, succeed } from "../support/package.ts";
import { releaseFile, unpacked } from "./support.ts";

const test = suite("the release's packages");

function filesOfArchive() {
  const entries = readdirSync(unpacked(), { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return entries.map((entry) => join(entry.parentPath, entry.name).replace(unpacked(), "/usr")).sort();
}

/** Runs a script whose changes to the system's folders go into overlays that only it sees. */
function inThrowawaySystem(name, script, ...args) {
  const overlays = `
    for folder in /usr /etc /var; do
      mkdir -p "upper$folder" "work$folder"
      mount -t overlay overlay -o "lowerdir=$folder,upperdir=upper$folder,workdir=work$folder" "$folder"
    done`;
  const setUp = `set -e; mount -t tmpfs tmpfs "$PWD"; cd "$PWD"; ${overlays}`;
  return succeed(scratchFolder(name), "unshare", ["--mount", "--net", "sh", "-c", `${setUp}\n${script}`, "-", ...args]);
}

test("the .deb installs, runs, enables nothing and leaves nothing behind", () => {
  const output = inThrowawaySystem(
    "deb",
    `dpkg --install --no-triggers "$1" >/dev/null
    env -i /usr/bin/rdmamon link --from /usr/share/rdmamon/samples/incident.pcapng.gz | wc -l
    systemd-analyze verify --man=no /usr/lib/systemd/system/rdmamon-*.service
    systemctl is-enabled --root=/ rdmamon-export rdmamon-record || true
    dpkg --purge --no-triggers rdmamon >/dev/null
    find upper -type f -path '*rdmamon*'`,
    releaseFile("_amd64.deb"),
  );
  assert.is(output, "2\ndisabled\ndisabled\n");
});

test("each .deb names its architecture and glibc, and holds the archive's files", () => {
  for (const architecture of ["amd64", "arm64"]) {
    const deb = releaseFile(`_${architecture}.deb`);
    const fields = succeed("/", "dpkg-deb", ["--field", deb, "Architecture", "Depends"]);
    assert.match(fields, new RegExp(`^Architecture: ${architecture}\nDepends: libc6 \\(>= 2\\.\\d+\\)`));
    const files = succeed("/", "dpkg-deb", ["--contents", deb]).matchAll(/^-rw.r-.r-. root\/root .* \.(\/.*)$/gm);
    assert.equal([...files].map(([, path]) => path).sort(), filesOfArchive());
  }
});

test("each .rpm is sound, names its architecture and glibc, and holds the archive's files and no script", () => {
  const database = scratchFolder("rpmdb");
  for (const architecture of ["x86_64", "aarch64"]) {
    const rpm = (...args) => succeed("/", "rpm", ["--dbpath", database, ...args, releaseFile(`.${architecture}.rpm`)]);
    assert.match(rpm("--checksig"), /digests OK/);
    assert.is(rpm("-qp", "--queryformat", "%{NAME} %{ARCH}"), `rdmamon ${architecture}`);
    assert.match(rpm("-qp", "--requires"), /^glibc >= 2\.\d+$/m);
    assert.is(rpm("-qp", "--scripts"), "");
    const files = rpm("-qplv").matchAll(/^-rw.r-.r-. +\d+ root +root .* (\/.*)$/gm);
    assert.equal([...files].map(([, path]) => path).sort(), filesOfArchive());
  }
});

test("the .rpm installs and runs", () => {
  // Debian's rpm keeps its database in the home folder, which no overlay covers.
  const script = `rpm --install --nodeps --dbpath "$PWD/rpmdb" "$1"; env -i /usr/bin/rdmamon --version`;
  assert.match(inThrowawaySystem("rpm", script, releaseFile(".x86_64.rpm")), /^rdmamon \d/);
});

test.run();
