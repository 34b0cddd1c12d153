// The programs that a guest gets besides the host's /usr.
import { join } from "node:path";
import { cached } from "./cache.ts";
import { openArchive } from "./debian.ts";
import { hostCommand, messageOf } from "./host-command.ts";

/** Folders to copy into the guest's /harness. Each has a `bin/`. */
export function guestTools(): Promise<string[]> {
  return tools ??= Promise.all([referenceRdma(), holdProgram()]).then((folders) => folders.flat());
}
let tools: Promise<string[]> | undefined;

const RDMA_PACKAGES = ["iproute2", "libc6", "libmnl0", "libcap2"];
const RDMA_LIBRARIES = ["ld-linux-x86-64.so.2", "libc.so.6", "libmnl.so.0", "libcap.so.2"];
const RDMA_LAUNCHER = `#!/harness/bin/busybox sh
exec /harness/sid/ld-linux-x86-64.so.2 --library-path /harness/sid /harness/sid/rdma "$@"
`;

/** Sid's `rdma`, with its own C library: bookworm's has no `monitor` and prints an empty `comm`. */
async function referenceRdma(): Promise<string[]> {
  const recipe = JSON.stringify([RDMA_PACKAGES, RDMA_LIBRARIES, RDMA_LAUNCHER]);
  try {
    return [await cached("iproute2-sid", recipe, unpackRdma)];
  } catch (error) {
    console.error(`Using this host's older rdma as the reference, since sid's cannot be had: ${messageOf(error)}`);
    return [];
  }
}

async function unpackRdma(folder: string, scratch: string): Promise<void> {
  console.error("Downloading iproute2 from sid");
  const root = join(scratch, "root");
  await (await openArchive(["sid"], join(scratch, "apt"))).unpack(RDMA_PACKAGES, root);
  await Deno.mkdir(join(folder, "sid"));
  await Deno.copyFile(join(root, "usr/bin/rdma"), join(folder, "sid/rdma"));
  for (const library of RDMA_LIBRARIES) {
    await Deno.copyFile(join(root, "usr/lib/x86_64-linux-gnu", library), join(folder, "sid", library));
  }
  await Deno.mkdir(join(folder, "bin"));
  await Deno.writeTextFile(join(folder, "bin/rdma"), RDMA_LAUNCHER, { mode: 0o755 });
}

async function holdProgram(): Promise<string> {
  const source = join(import.meta.dirname!, "../support/hold.c");
  return cached("hold", await Deno.readTextFile(source), async (folder) => {
    await Deno.mkdir(join(folder, "bin"));
    await hostCommand(["cc", "-O2", "-Wall", "-o", join(folder, "bin/hold"), source, "-libverbs", "-lrdmacm"]);
  });
}
