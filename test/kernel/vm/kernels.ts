// Debian's kernels, cut down to the image and the modules that the tests use.
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { cached } from "./cache.ts";
import { type Archive, openArchive } from "./debian.ts";
import { hostCommand } from "./host-command.ts";

const SOURCES = {
  "6.1": { suites: ["bookworm", "bookworm-security"], metapackage: "linux-image-amd64" },
  "6.12": { suites: ["bookworm", "bookworm-security"], metapackage: "linux-image-6.12-amd64" },
  "newest": { suites: ["trixie-backports"], metapackage: "linux-image-amd64" },
};

/** Loaded at boot, where the kernel has them as modules. */
const BOOT_MODULES = [
  ...["virtio_pci", "9pnet_virtio", "9p"],
  ...["dummy", "veth", "tun", "sch_netem"],
  ...["crc32_generic", "rdma_rxe", "rdma_ucm", "ib_umad"],
];
/** There for a test to `modprobe`. */
const SPARE_MODULES = ["nlmon", "8021q", "bonding", "bridge"];

export type KernelName = keyof typeof SOURCES;
export const KERNEL_NAMES = Object.keys(SOURCES) as KernelName[];

export interface Kernel {
  name: KernelName;
  /** As `uname -r` prints it. */
  release: string;
  image: string;
  /** Holds `lib/modules/` and `boot-modules`, the files to load in order. */
  modules: string;
}

/** The kernel from the cache, downloaded first if need be. */
export async function fetchKernel(name: KernelName): Promise<Kernel> {
  const source = SOURCES[name];
  const recipe = JSON.stringify([source, BOOT_MODULES, SPARE_MODULES]);
  const folder = await cached(`linux-${name}`, recipe, async (folder, scratch) => {
    console.error(`Downloading kernel ${name} from ${source.suites[0]}`);
    const archive = await openArchive(source.suites, join(scratch, "apt"));
    const unpacked = join(scratch, "root");
    await archive.unpack(await kernelPackages(archive, source.metapackage), unpacked);
    await keepWhatBoots(unpacked, folder);
  });
  const modules = join(folder, "modules");
  return { name, release: releaseIn(modules), image: join(folder, "vmlinuz"), modules };
}

/** Newer kernels split the image package into a binary and its modules. */
async function kernelPackages(archive: Archive, metapackage: string): Promise<string[]> {
  const image = (await archive.dependencies(metapackage)).find((name) => /^linux-image-\d/.test(name));
  if (!image) throw new Error(`${metapackage} depends on no kernel image`);
  const parts = (await archive.dependencies(image)).filter((name) => /^linux-(binary|modules)-\d/.test(name));
  return [image, ...parts];
}

function releaseIn(root: string): string {
  return [...Deno.readDirSync(join(root, "lib/modules"))][0].name;
}

async function keepWhatBoots(unpacked: string, folder: string): Promise<void> {
  const root = existsSync(join(unpacked, "lib/modules")) ? unpacked : join(unpacked, "usr");
  const release = releaseIn(root);
  const images = [join(root, "lib/modules", release, "vmlinuz"), join(unpacked, "boot", `vmlinuz-${release}`)];
  await Deno.copyFile(images.find(existsSync) ?? images[1], join(folder, "vmlinuz"));

  await hostCommand(["depmod", "--basedir", root, release]);
  const bootFiles = moduleFiles(join(root, "lib/modules", release), BOOT_MODULES);
  const spareFiles = moduleFiles(join(root, "lib/modules", release), SPARE_MODULES);

  const modules = join(folder, "modules");
  const kept = (file: string) => join("lib/modules", release, basename(file, ".xz"));
  await Deno.mkdir(join(modules, "lib/modules", release), { recursive: true });
  for (const file of new Set([...bootFiles, ...spareFiles])) {
    // Decompressing here spares every emulated boot the work.
    if (file.endsWith(".xz")) await hostCommand(["xz", "--decompress", file]);
    await Deno.copyFile(file.replace(/\.xz$/, ""), join(modules, kept(file)));
  }
  await hostCommand(["depmod", "--basedir", modules, release]);
  await Deno.writeTextFile(join(modules, "boot-modules"), bootFiles.map((file) => `${kept(file)}\n`).join(""));
}

/** The files of those `names` that are modules, each after its dependencies. */
function moduleFiles(tree: string, names: string[]): string[] {
  const needs = new Map<string, string[]>();
  for (const line of Deno.readTextFileSync(join(tree, "modules.dep")).trim().split("\n")) {
    const files = line.split(/:? +|:$/).filter(Boolean);
    needs.set(basename(files[0]).replace(/\.ko.*/, "").replaceAll("-", "_"), files.reverse());
  }
  return [...new Set(names.flatMap((name) => needs.get(name) ?? []))].map((file) => join(tree, file));
}
