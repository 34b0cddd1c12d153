// The completion scripts in their real shells, and the manual page in groff.
import * as assert from "uvu/assert";
import { manPage } from "../../../build/man.ts";
import { COMMANDS } from "../../../cli/commands/table.ts";
import { cli } from "../../support/cli.ts";
import { hostSuite, output, run } from "../support/mod.ts";

const test = hostSuite("shells and man");
let folder;

test.before(async () => {
  folder = Deno.makeTempDirSync();
  for (const port of ["ib0/ports/1", "ib0/ports/2"]) Deno.mkdirSync(`${folder}/devices/${port}`, { recursive: true });
  Deno.writeTextFileSync(`${folder}/incident.pcapng`, "");
  for (const shell of ["bash", "zsh", "fish"]) {
    const script = (await cli(["completions", shell])).stdout.replaceAll("/sys/class/infiniband", `${folder}/devices`);
    Deno.writeTextFileSync(`${folder}/${shell === "zsh" ? "_rdmamon" : shell}`, script);
  }
});
test.after(() => Deno.removeSync(folder, { recursive: true }));

const BASH = `source ./bash
  COMP_LINE=$1 COMP_POINT=\${#1}; read -ra COMP_WORDS <<< "$1."; COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
  COMP_WORDS[-1]=\${COMP_WORDS[-1]%.}; _rdmamon; echo "\${COMPREPLY[@]}"`;

/** Zsh completes only in its line editor, so this types into one, with a key that inserts every match. */
const ZSH = `zmodload zsh/zpty; zpty shell zsh -fi
  zpty -w shell 'fpath=($PWD $fpath); autoload compinit; compinit -u -D; rdmamon() { print -r -- "$@" . > offers }'
  zpty -w shell 'zle -C all complete-word _generic; bindkey "^T" all; zstyle ":completion:all:*" completer _all_matches _complete'
  zpty -w shell 'zstyle ":completion:all:*" insert true'
  zpty -w shell "$1"$'\\C-T'; zpty -w shell exit
  while zpty -r shell line; do :; done; cat offers`;

const SHELLS = {
  bash: (line) => output(["bash", "-c", BASH, "bash", line], { cwd: folder }).split(/\s/),
  zsh: (line) =>
    output(["zsh", "-fc", ZSH, "zsh", line], { cwd: folder }).split(/\s/).slice(line.split(" ").length - 2, -2),
  fish: (line) =>
    output(["fish", "-N", "-c", "source ./fish; complete -C $argv[1]", line], { cwd: folder }).split("\n")
      .map((offer) => offer.split("\t")[0]),
};

const OFFERS = {
  "rdmamon ": COMMANDS.map(({ name }) => name),
  "rdmamon -j sta": ["statistic"],
  "rdmamon r s c": ["cm_id", "cq", "ctx"],
  "rdmamon --from x res show qp link ": ["ib0/1", "ib0/2"],
  "rdmamon res show cq dev ib0 users 1-4 p": ["pid", "poll-ctx"],
  "rdmamon dev set ": ["ib0"],
  "rdmamon dev set ib0 adaptive-moderation ": ["off", "on"],
  "rdmamon s set netns ": ["exclusive", "shared"],
  "rdmamon monitor --ti": ["--timestamp"],
  "rdmamon link --from inc": ["incident.pcapng"],
  "rdmamon decode -j inc": ["incident.pcapng"],
};

for (const [shell, complete] of Object.entries(SHELLS)) {
  test(`${shell} completes`, () => {
    for (const [line, offers] of Object.entries(OFFERS)) {
      assert.equal([line, ...new Set(complete(line).filter(Boolean).sort())], [line, ...offers.toSorted()]);
    }
  });
}

test("groff sets the manual page without a warning", () => {
  const { code, stdout, stderr } = run(["groff", "-man", "-ww", "-Tutf8", "-P-cbou", "-rLL=200n"], {
    input: manPage(),
  });
  assert.equal([code, stderr], [0, ""]);
  for (const { examples } of COMMANDS) assert.match(stdout, `rdmamon ${examples[0].command}`);
});

test.run();
