// Downloads and unpacks Debian packages through a private apt state. Nothing is installed.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { hostCommand } from "./host-command.ts";

const KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg";

export interface Archive {
  /** The names of the packages that the newest version of `name` depends on directly. */
  dependencies(name: string): Promise<string[]>;
  unpack(names: string[], destination: string): Promise<void>;
}

/** Fetches the package lists of `suites` into `folder`, from the mirrors that this host uses. */
export async function openArchive(suites: string[], folder: string): Promise<Archive> {
  for (const part of ["lists/partial", "cache/archives/partial", "empty", "debs"]) {
    await Deno.mkdir(join(folder, part), { recursive: true });
  }
  await Deno.writeTextFile(join(folder, "sources.list"), await sourcesList(suites));
  const options = [
    `Dir::Etc::SourceList=${folder}/sources.list`,
    `Dir::Etc::SourceParts=${folder}/empty`,
    `Dir::Etc::Preferences=${folder}/preferences`,
    `Dir::Etc::PreferencesParts=${folder}/empty`,
    `Dir::State::Lists=${folder}/lists`,
    "Dir::State::status=/dev/null",
    `Dir::Cache=${folder}/cache`,
    "Acquire::Retries=3",
  ].flatMap((option) => ["-o", option]);
  await hostCommand(["apt-get", ...options, "update", "--error-on=any"]);

  const debs = join(folder, "debs");
  return {
    async dependencies(name) {
      const listing = await hostCommand(["apt-cache", ...options, "depends", name]);
      return [...listing.matchAll(/^ +Depends: ([^<\s]+)$/gm)].map((match) => match[1]);
    },
    async unpack(names, destination) {
      await hostCommand(["apt-get", ...options, "download", ...names], { cwd: debs });
      for (const deb of [...Deno.readDirSync(debs)]) {
        await hostCommand(["dpkg-deb", "--extract", join(debs, deb.name), destination]);
        await Deno.remove(join(debs, deb.name));
      }
    },
  };
}

async function sourcesList(suites: string[]): Promise<string> {
  if (!existsSync(KEYRING)) throw new Error(`${KEYRING} is missing: install debian-archive-keyring`);
  const lines = [];
  for (const suite of suites) {
    const isSecurity = suite.endsWith("-security");
    const mirror = await mirrorLabelled(isSecurity ? "Debian-Security" : "Debian");
    if (mirror) lines.push(`deb [arch=amd64 signed-by=${KEYRING}] ${mirror} ${suite} main\n`);
    else if (!isSecurity) throw new Error("apt knows no Debian mirror: run `apt-get update` on a Debian host");
  }
  return lines.join("");
}

async function mirrorLabelled(label: string): Promise<string> {
  const mirrors = await hostCommand(["apt-get", "indextargets", "--format", "$(REPO_URI)", `Label: ${label}`]);
  return mirrors.split("\n")[0];
}
