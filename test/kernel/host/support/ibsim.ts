// A fabric in ibsim, with a socket name of its own, so that several can run at once.
import { isSwitch } from "../../../support/cabling.ts";
import { RDMAMON } from "../../support/commands.ts";
import { output, run, start } from "../../support/programs.ts";
import { waitFor } from "../../support/wait.ts";

const PROGRAMS = ["ibsim", "ibsim-run", "opensm", "ibnetdiscover", "iblinkinfo", "ibqueryerrors", "tshark"];
const PATH = `${Deno.env.get("PATH")}:/usr/sbin`;

/** The reason to skip a suite, if a program is missing. */
export function lacksSimulator() {
  const missing = PROGRAMS.find((program) => run(["sh", "-c", `command -v ${program}`], { env: { PATH } }).code !== 0);
  return missing !== undefined && `${missing} is not installed`;
}

function netFile({ cables, nodes }) {
  const lines = new Map(
    nodes.map(([name, ports]) => [name, [`${isSwitch(name) ? "Switch" : "Hca"}\t${ports} "${name}"`]]),
  );
  for (const [a, aPort, b, bPort, rate] of cables) {
    lines.get(a).push(`[${aPort}]\t"${b}"[${bPort}]\t# "${b}" lid 0 ${rate}`);
    lines.get(b).push(`[${bPort}]\t"${a}"[${aPort}]\t# "${a}" lid 0 ${rate}`);
  }
  return [...lines.values()].map((node) => `${node.join("\n")}\n\n`).join("");
}

export class Simulator {
  folder = Deno.makeTempDirSync();
  #simulator;
  #programs = [];
  #commands = 0;

  /** Programs attach to the first cable's host. No subnet manager has run yet. */
  static async start(cabling) {
    const simulator = new Simulator();
    await simulator.#start(cabling);
    return simulator;
  }

  async #start(cabling) {
    const { folder } = this;
    const env = {
      IBSIM_SOCKNAME: `rdmamon-${folder.split("/").at(-1)}`,
      SIM_HOST: cabling.cables[0][2],
      OSM_TMP_DIR: folder,
      OSM_CACHE_DIR: folder,
      PATH,
    };
    this.options = { cwd: folder, env };
    Deno.writeTextFileSync(`${folder}/net`, netFile(cabling));
    const { nodes } = cabling;
    const ports = nodes.reduce((sum, [, count]) => sum + count + 1, 0);
    const sizes = `-N ${nodes.length + 1} -S ${nodes.filter(([name]) => isSwitch(name)).length + 1} -P ${ports + 1}`;
    // Holding the pipe open for writing too keeps the console from ending. A full pipe for its log would stop it.
    const command = `mkfifo console && exec stdbuf -oL ibsim -s ${sizes} net <>console >log 2>&1`;
    this.#simulator = start(["sh", "-c", command], this.options);
    await this.#waitForLog("Network simulator ready");
  }

  get pid() {
    return this.#simulator.pid;
  }

  #waitForLog(text) {
    const log = () => run(["cat", `${this.folder}/log`]).stdout;
    return waitFor(() => `"${text}" from ibsim:\n${log().slice(-500)}`, () => log().includes(text));
  }

  /** Brings the fabric up with one sweep of OpenSM, which then exits. */
  configure() {
    output(["ibsim-run", "opensm", "-o", "-f", "opensm.log"], { ...this.options, timeoutSeconds: 900 });
  }

  /** Starts a program that stays attached, to `host` if that is given. */
  attach(argv, host = this.options.env.SIM_HOST) {
    const program = start(["ibsim-run", ...argv], { ...this.options, env: { ...this.options.env, SIM_HOST: host } });
    this.#programs.push(program);
    return program;
  }

  run(...argv) {
    return run(["ibsim-run", ...argv], this.options);
  }

  rdmamon(...args) {
    return this.run(...RDMAMON, ...args);
  }

  /** Gives the console commands, and waits until it has carried them out. */
  async tell(...commands) {
    // The console repeats the name of a node that it does not know.
    const marker = `marker-${++this.#commands}-done`;
    for (const command of [...commands, `Dump "${marker}"`]) {
      Deno.writeTextFileSync(`${this.folder}/console`, `${command}\n`);
    }
    await this.#waitForLog(marker);
  }

  async stop() {
    await Promise.all([...this.#programs, this.#simulator].map((program) => program.stop("SIGKILL")));
    Deno.removeSync(this.folder, { recursive: true });
  }
}
