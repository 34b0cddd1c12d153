// `top` on a real terminal.
import { dirname } from "node:path";
import * as assert from "uvu/assert";
import { fixture, fixturePath } from "../../support/fixtures.ts";
import { hostSuite, RDMAMON, sleep, waitFor } from "../support/mod.ts";
import { Pane } from "./support/tmux.ts";

const test = hostSuite("top in tmux");
const TIMELINE = fixturePath("recordings/timeline.pcap");
const TOP = `${RDMAMON.map((word) => `'${word}'`).join(" ")} top`;
let folder: string, pane: Pane, atRest: string;

function setFile(device: number, name: string, text: string) {
  const path = `${folder}/class/infiniband/mlx5_${device}/ports/1/${name}`;
  Deno.mkdirSync(dirname(path), { recursive: true });
  Deno.writeTextFileSync(`${folder}/new`, `${text}\n`);
  Deno.renameSync(`${folder}/new`, path);
}

test.before(() => {
  folder = Deno.makeTempDirSync({ prefix: "rdmamon-top-" });
  const files = {
    state: "4: ACTIVE",
    rate: "400 Gb/sec (4X NDR)",
    ...Object.fromEntries(["port_xmit_data", "port_rcv_data", "symbol_error"].map((name) => [`counters/${name}`, "0"])),
  };
  for (let device = 0; device < 128; device++) {
    for (const [name, text] of Object.entries(files)) setFile(device, name, text);
  }
});
test.after(() => Deno.removeSync(folder, { recursive: true }));
test.before.each(async () => {
  pane = new Pane(80, 24);
  await pane.see(/^\$/);
  atRest = pane.modes();
});
test.after.each(() => pane.close());

/** The shell that starts it does not put the terminal right afterwards, as the interactive one would. */
async function startTop(args: string, before = "") {
  Deno.writeTextFileSync(
    `${folder}/top.sh`,
    `${before} sh -c 'echo $$ > ${folder}/pid; exec "$@"' - ${TOP} ${args}\necho "exit $?"; read line\n`,
  );
  pane.type(`sh ${folder}/top.sh`);
  await pane.see(/q quit/);
  assert.is.not(pane.modes(), atRest);
  return Number(Deno.readTextFileSync(`${folder}/pid`));
}

async function assertRestored(code: number) {
  assert.not.match(await pane.see(new RegExp(`^exit ${code}$`, "m")), "q quit");
  assert.is(pane.modes(), atRest);
}

const linesOf = (screen: string) => screen.split("\n").slice(0, -1);

test("a capture plays at 80x24 with every pane, and stays at its end", async () => {
  await startTop(`--from '${TIMELINE}' --interval 0.02`);
  const screen = await pane.see(/END OF CAPTURE/);
  assert.match(screen, /^ PORT .* STATE .* TX .* RX .* TX\+RX/m);
  assert.match(screen, /^.rxe1\/1 +ACTIVE .*[▁-▇]{6}$/m);
  assert.match(screen, /^GROWING COUNTERS.*\nlink_downed/m);
  assert.match(screen, /^PROCESSES ON rxe/m);
  assert.match(screen, /^EVENTS\n09:25:0\d +rxe0/m);
  assert.match(linesOf(screen)[23], "q quit");
  assert.match(pane.screen({ withStyles: true }), "\x1b[32mACTIVE");
  pane.press("q");
  await assertRestored(0);
});

test("128 ports can be scrolled, sorted and filtered, and the screen resized", async () => {
  await startTop(`--sysfs ${folder} --interval 0.3`);
  await pane.see(/128 of 128 ports active[^]*^>mlx5_0\/1 .* 400 Gb\/s +0 b\/s +0.0%[^]* 1-\d+ of 128/m);
  pane.press("Down", "Down");
  await pane.see(/^>mlx5_2\/1[^]*PROCESSES ON mlx5_2\b/m);
  pane.press("End");
  await pane.see(/^>mlx5_127\/1[^]*-128 of 128/m);
  setFile(77, "counters/symbol_error", "9");
  await pane.see(/^symbol_error +mlx5_77\/1 .* \+9/m);
  pane.press("s", "s", "s", "Home");
  await pane.see(/PORT.*\n>mlx5_77\/1 [^]*sort: errors/);

  pane.resize(150, 50);
  await pane.see(/^(.*\n){49}q quit/);
  assert.ok(pane.screen().match(/^.mlx5_\d+\/1/gm)!.length > 30);
  pane.resize(40, 8);
  await pane.see(/^rdmamon top.*\n.*PORT.*\n>mlx5_77\/1.*\n(.*\n){4}q quit/);
  pane.resize(80, 24);

  pane.press("/", "_", "1", "2", "Enter");
  assert.is((await pane.see(/filter: _12/)).match(/^.mlx5_\d+\/1/gm)!.length, 9);
  pane.press("?");
  await pane.see(/HELP[^]*Unknown, which is not zero/);
  pane.press("x", "C-c");
  await assertRestored(0);
});

test("a pause holds the screen, and NO_COLOR leaves no style on it", async () => {
  await startTop(`--from '${TIMELINE}' --interval 0.1`, "NO_COLOR=1");
  pane.press("Space");
  const paused = await pane.see(/PAUSED/);
  await sleep(500);
  assert.is(pane.screen({ withStyles: true }), paused);
  pane.press("Space");
  await pane.see(/renamed from rxe0/);
});

test("keys work while the capture comes on standard input", async () => {
  await startTop("--from - --interval 0.1", `cat '${TIMELINE}' |`);
  pane.press("q");
  await assertRestored(0);
});

for (const signal of ["SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT"] as const) {
  test(`${signal} restores the terminal`, async () => {
    Deno.kill(await startTop(`--from '${TIMELINE}'`), signal);
    await assertRestored(0);
  });
}

test("an error restores the terminal, and is left on it", async () => {
  Deno.writeFileSync(`${folder}/cut.pcap`, fixture("recordings/timeline.pcap").subarray(0, 60_000));
  await startTop(`--from ${folder}/cut.pcap --interval 0.02`);
  await pane.see(/END OF CAPTURE/);
  pane.press("q");
  await assertRestored(1);
  assert.match(pane.screen(), /rdmamon: .*frame \d+/);
});

test("Ctrl-Z gives the terminal back and fg takes it again, under a wrapper that will not stop too", async () => {
  await startTop(`--from '${TIMELINE}'`, "trap : TSTP;");
  const taken = pane.modes();
  for (let turn = 0; turn < 2; turn++) {
    pane.press("C-z");
    await waitFor("the shell", () => /Stopped.*\n\$\n+$/.test(pane.screen()));
    assert.is(pane.modes(), atRest);
    pane.type("fg");
    await pane.see(/PORT[^]*q quit/);
    assert.is(pane.modes(), taken);
  }
  pane.press("q");
  await assertRestored(0);
});

test.run();
