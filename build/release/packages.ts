// Packs a release's tree as an archive, a .deb and an .rpm. All use gzip, which every distribution can read.
import { chmodSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SUMMARY } from "../../cli/commands/table.ts";
import { VERSION } from "../../cli/version.ts";
import { run } from "../files.ts";
import type { Architecture } from "./deno-binary.ts";

export interface Release {
  architecture: Architecture;
  glibc: string;
  /** A scratch folder whose `root/usr` is the tree. */
  stage: string;
  /** Where the files go. */
  output: string;
}

const DESCRIPTION = "It checks, records and explains a node's RDMA devices. It holds its own copy of Deno.";

export function packArchive({ architecture, stage, output }: Release): void {
  const name = `rdmamon-${VERSION}-linux-${architecture.name}`;
  const options = ["--owner=0", "--group=0", "--sort=name", `--transform=s,^usr,${name},`];
  run("tar", ["-czf", join(output, `${name}.tar.gz`), ...options, "usr"], join(stage, "root"));
}

/** It has no install scripts, so the systemd units stay disabled. */
export function packDeb({ architecture, glibc, stage, output }: Release): void {
  const root = join(stage, "root");
  const control = join(root, "DEBIAN");
  mkdirSync(control);
  for (const folder of [root, control]) chmodSync(folder, 0o755);
  const fields = {
    "Package": "rdmamon",
    "Version": VERSION,
    "Architecture": architecture.deb,
    "Maintainer": "The rdmamon maintainers",
    "Installed-Size": parseInt(run("du", ["-sk", "usr"], root)),
    "Depends": `libc6 (>= ${glibc}), libgcc-s1 | libgcc1`,
    "Suggests": "libibumad3, strace",
    "Section": "net",
    "Priority": "optional",
    "Description": `${SUMMARY}\n ${DESCRIPTION}`,
  };
  writeFileSync(join(control, "control"), Object.entries(fields).map(([key, value]) => `${key}: ${value}\n`).join(""));
  run("dpkg-deb", ["--root-owner-group", "-Zgzip", "-z6", "--build", root, output], stage);
  rmSync(control, { recursive: true });
}

/** The package owns its own folders, but only its files in the folders that it shares with others. */
function rpmFileList(root: string): string[] {
  const own = ["/usr/lib/rdmamon", "/usr/share/rdmamon", "/usr/share/doc/rdmamon"];
  const files = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name).slice(root.length));
  return [...own, ...files.filter((file) => !own.some((folder) => file.startsWith(`${folder}/`)))];
}

export function packRpm({ architecture, glibc, stage, output }: Release): void {
  const root = join(stage, "root");
  const spec = `Name: rdmamon
Version: ${VERSION}
Release: 1
Summary: ${SUMMARY}
License: MIT
AutoReqProv: no
Requires: /bin/sh, glibc >= ${glibc}, libgcc_s.so.1()(64bit)
Suggests: libibumad, strace

%description
${DESCRIPTION}

%install
cp -al '${root}/usr' %{buildroot}

%files
%defattr(-,root,root)
${rpmFileList(root).join("\n")}
`;
  writeFileSync(join(stage, "rdmamon.spec"), spec);
  const macros = {
    _topdir: join(stage, "rpm"),
    _rpmdir: output,
    _rpmfilename: "%%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm",
    _buildhost: "localhost",
    _binary_payload: "w6.gzdio",
    // Deno goes in as its makers built it, not stripped and without links to debug information.
    __os_install_post: "%{nil}",
    _build_id_links: "none",
  };
  const definitions = Object.entries(macros).flatMap(([name, value]) => ["--define", `${name} ${value}`]);
  run("rpmbuild", ["-bb", "--quiet", "--target", `${architecture.rpm}-linux`, ...definitions, "rdmamon.spec"], stage);
}
