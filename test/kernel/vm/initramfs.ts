import { join } from "node:path";
import { hostCommand } from "./host-command.ts";

export interface InitramfsParts {
  /** Folders whose contents go into /harness. */
  folders: string[];
  /** Further files in /harness, by name. */
  files: Record<string, string>;
}

const MODPROBE = `#!/harness/bin/busybox sh
exec /usr/sbin/modprobe --dirname /harness "$@"
`;

/** Packs the guest's root in `scratch` and returns the archive's path. */
export async function buildInitramfs(scratch: string, { folders, files }: InitramfsParts): Promise<string> {
  const root = join(scratch, "root");
  const harness = join(root, "harness");
  await Deno.mkdir(join(harness, "bin"), { recursive: true });
  await hostCommand(["cp", "-r", ...folders.map((folder) => `${folder}/.`), harness]);
  await Deno.copyFile(await staticBusybox(), join(harness, "bin/busybox"));
  await Deno.symlink(Deno.execPath(), join(harness, "bin/deno"));
  await Deno.writeTextFile(join(harness, "bin/modprobe"), MODPROBE);
  await Deno.copyFile(join(import.meta.dirname!, "init.sh"), join(root, "init"));
  for (const [name, text] of Object.entries(files)) await Deno.writeTextFile(join(harness, name), text);
  await hostCommand(["chmod", "-R", "755", root]);
  await hostCommand(["sh", "-c", "find . | cpio --quiet -o -H newc -R 0:0 >../initramfs"], { cwd: root });
  return join(scratch, "initramfs");
}

async function staticBusybox(): Promise<string> {
  const path = "/bin/busybox";
  const program = await Deno.readFile(path).catch(() => undefined);
  if (!program || new TextDecoder().decode(program.subarray(0, 4096)).includes("ld-linux")) {
    throw new Error(`${path} is missing or not static: install busybox-static`);
  }
  return path;
}
