import { explainMissing } from "./host-command.ts";

export interface Share {
  host: string;
  guest: string;
  writable?: boolean;
}

export interface Machine {
  image: string;
  initramfs: string;
  memoryMiB: number;
  cpus: number;
  shares: Share[];
  consoleLog: string;
}

/** The lines of /harness/mounts: tag, options and mount point. */
export function mountTable(shares: Share[]): string {
  const options = (share: Share) => share.writable ? "rw" : "ro,cache=loose";
  return shares.map((share, index) => `share${index} ${options(share)} ${share.guest}\n`).join("");
}

/**
 * Starts a guest that has no network device.
 * It is always emulated: build machines often lack KVM, or have a nested one that fails in mid-boot.
 */
export function startQemu(machine: Machine): Deno.ChildProcess {
  const escaped = (path: string) => path.replaceAll(",", ",,");
  const args = [
    ...["-nodefaults", "-no-user-config", "-no-reboot", "-display", "none", "-nic", "none"],
    // Enough for WASM's SIMD. Newer instructions are slower to emulate.
    ...["-accel", "tcg", "-cpu", "Nehalem", "-smp", `${machine.cpus}`, "-m", `${machine.memoryMiB}`],
    ...["-kernel", machine.image, "-initrd", machine.initramfs],
    ...["-append", "console=ttyS0 quiet panic=-1 mitigations=off no_timer_check cryptomgr.notests"],
    ...["-chardev", `file,id=console,path=${escaped(machine.consoleLog)}`, "-serial", "chardev:console"],
    ...machine.shares.flatMap((share, index) => [
      "-virtfs",
      `local,path=${escaped(share.host)},mount_tag=share${index},security_model=none,multidevs=remap` +
      (share.writable ? "" : ",readonly=on"),
    ]),
  ];
  const program = "qemu-system-x86_64";
  try {
    // setpriv makes QEMU end with this process, however that ends.
    return new Deno.Command("setpriv", {
      args: ["--pdeathsig", "KILL", program, ...args],
      stdin: "null",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
  } catch (error) {
    throw explainMissing("setpriv", error);
  }
}
