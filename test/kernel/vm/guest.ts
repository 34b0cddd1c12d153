// Runs one shell script in a freshly booted guest.
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { hostCommand } from "./host-command.ts";
import { buildInitramfs } from "./initramfs.ts";
import { fetchKernel, type KernelName } from "./kernels.ts";
import { followFile, type LineHandler, relayLines } from "./lines.ts";
import { type Machine, mountTable, type Share, startQemu } from "./qemu.ts";
import { guestTools } from "./tools.ts";

export const checkout = Deno.realPathSync(join(import.meta.dirname!, "../../.."));

export const DEFAULT_TIMEOUT_SECONDS = 900;

export interface GuestOptions {
  /** Default: `newest`. */
  kernel?: KernelName;
  /** The host folder that the guest can write as /exchange. Default: `.cache/kernel/KERNEL`. */
  exchange?: string;
  /** Default: `DEFAULT_TIMEOUT_SECONDS`. */
  timeoutSeconds?: number;
  /** Default: 2048, of which 50,000 QPs take about 500. */
  memoryMiB?: number;
  /** Default: 1. */
  cpus?: number;
  /** TypeScript files to compile beforehand on the host, where it is quicker. The CLI always is. */
  precompile?: string[];
  /** Takes each line of the script's output. Default: this process's stream of the same name. */
  onLine?: LineHandler;
}

/**
 * Runs `script` with bash, as root, in the guest's read-only view of the checkout, and returns its exit code.
 * Throws if the guest does not boot, crashes or runs out of time.
 */
export async function runInGuest(script: string, options: GuestOptions = {}): Promise<number> {
  const [kernel, tools] = await Promise.all([fetchKernel(options.kernel ?? "newest"), guestTools()]);
  const exchange = resolve(options.exchange ?? join(checkout, ".cache/kernel", kernel.name));
  const scratch = await Deno.makeTempDir({ prefix: "rdmamon-guest-" });
  const removeScratch = () => Deno.removeSync(scratch, { recursive: true });
  addEventListener("unload", removeScratch);
  try {
    const control = join(scratch, "control");
    await Deno.mkdir(exchange, { recursive: true });
    await precompile(join(control, "deno"), options.precompile ?? []);
    const shares = [
      ...readOnlyShares(),
      { host: exchange, guest: "/exchange", writable: true },
      { host: control, guest: "/harness/control", writable: true },
    ];
    const job = `export RDMAMON_TEST_KERNEL=${kernel.name}; cd ${shellQuote(checkout)}; ${script}\n`;
    const files = { job, mounts: mountTable(shares) };
    const machine: Machine = {
      image: kernel.image,
      initramfs: await buildInitramfs(scratch, { folders: [kernel.modules, ...tools], files }),
      memoryMiB: options.memoryMiB ?? 2048,
      cpus: options.cpus ?? 1,
      shares,
      consoleLog: join(exchange, "console.log"),
    };
    return await runMachine(machine, control, options);
  } finally {
    removeEventListener("unload", removeScratch);
    removeScratch();
  }
}

export function shellQuote(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Each at its path on the host, so that symbolic links and Deno's cache keys hold in the guest. */
function readOnlyShares(): Share[] {
  const wanted = ["/usr", "/etc", checkout, join(checkout, "node_modules"), dirname(Deno.execPath())];
  const folders = [...new Set(wanted.filter(existsSync).map((folder) => Deno.realPathSync(folder)))];
  return folders
    .filter((folder) => !folders.some((other) => folder.startsWith(`${other}/`)))
    .map((folder) => ({ host: folder, guest: folder }));
}

async function precompile(denoDir: string, files: string[]): Promise<void> {
  await Deno.mkdir(denoDir, { recursive: true });
  const entries = [join(checkout, "cli/main.ts"), ...files].filter(existsSync);
  // A file that does not compile fails in the guest too, where it is reported as that file's failure.
  await hostCommand([Deno.execPath(), "cache", "--no-check", ...entries], { cwd: checkout, env: { DENO_DIR: denoDir } })
    .catch(() => {});
}

async function runMachine(machine: Machine, control: string, options: GuestOptions): Promise<number> {
  const { timeoutSeconds = DEFAULT_TIMEOUT_SECONDS, onLine = printLine } = options;
  const qemu = startQemu(machine);
  let ending = "stopped before its script ended";
  const timer = setTimeout(() => {
    ending = `was stopped after ${timeoutSeconds} s`;
    qemu.kill("SIGKILL");
  }, timeoutSeconds * 1000);
  // Files lose nothing, while a serial port drops what the host has not read by the time of the power-off.
  const follow = (stream: "stdout" | "stderr") =>
    followFile(join(control, stream), qemu.status, (line) => onLine(line, stream));
  await Promise.all([follow("stdout"), follow("stderr"), relayLines(qemu, onLine)]).finally(() => clearTimeout(timer));

  const status = await Deno.readTextFile(join(control, "status")).catch(() => "");
  const log = await Deno.readTextFile(machine.consoleLog).catch(() => "");
  const oops = log.match(/\b(BUG|Oops):.*/)?.[0];
  if (oops) onLine(`The kernel reported "${oops}": see ${machine.consoleLog}`, "stderr");
  if (status) return Number(status);
  const tail = log.trimEnd().split("\n").slice(-40).join("\n");
  throw new Error(`the guest ${ending}${tail && `. The end of ${machine.consoleLog}:\n${tail}`}`);
}

function printLine(line: string, stream: "stdout" | "stderr"): void {
  if (stream === "stdout") console.log(line);
  else console.error(line);
}
