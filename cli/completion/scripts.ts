// The completion scripts. Each walks the same table of states over the words typed so far, as rdmamon resolves them:
// a keyword by its prefix, anything else as a placeholder.
import type { CommandSpec, OptionSpec } from "../command.ts";
import { BATCH, COMMANDS, GLOBAL_OPTIONS } from "../commands/table.ts";
import { stateTable } from "./states.ts";
import { usageGraph } from "./usage.ts";

const DEVICES = "/sys/class/infiniband";
const ALL_OPTIONS = [...BATCH.options, ...COMMANDS.flatMap(({ options }) => options)];

function spellings(options: readonly OptionSpec[]): string[] {
  return [...new Set(options.flatMap(({ name, short }) => short ? [`--${name}`, `-${short}`] : [`--${name}`]))];
}

const optionsOf = ({ options }: CommandSpec): string => spellings([...options, ...GLOBAL_OPTIONS]).join(" ");
const valueOptions = spellings(ALL_OPTIONS.filter(({ value }) => value));
const pathOptions = spellings(ALL_OPTIONS.filter(({ value }) => value === "FILE" || value === "DIR"));
const states = stateTable(usageGraph(COMMANDS)).map((line) => `'${line}'`);

/** For bash and zsh. It reads `typed`, and sets `offers` to keywords and placeholders. */
const WALK = `  local -a states=(
    ${states.join("\n    ")}
  )
  local state=1 command= option= offers= word moves move
  for word in "\${typed[@]}"; do
    if [[ $option ]]; then option=; continue; fi
    case $word in
      --) offers=@path; state=0; break ;;
      ${valueOptions.join("|")}) option=$word; continue ;;
      -?*) continue ;;
    esac
    moves=" \${states[@]:$((state - 1)):1}"
    case $moves in
      *" $word:"*) move=$word:\${moves#*" $word:"} ;;
      *" $word"*) move=$word\${moves#*" $word"} ;;
      *" @"*) move=\${moves#*" @"} ;;
      *) state=0; break ;;
    esac
    move=\${move%% *}
    state=\${move##*:}
    command=\${command:-\${move%:*}}
  done
  if [[ $option ]]; then
    case $option in
      ${pathOptions.join("|")}) offers=@path ;;
      --device) offers=@device ;;
    esac
  elif [[ $current == -* && ! $offers ]]; then
    case $command in
      ${COMMANDS.map((command) => `${command.name}) offers='${optionsOf(command)}' ;;`).join("\n      ")}
      *) offers='${optionsOf(BATCH)}' ;;
    esac
  elif ((state)); then
    offers=\${states[@]:$((state - 1)):1}
  fi`;

const BASH = `# Completion of rdmamon for bash. Made by \`rdmamon completions bash\`.
_rdmamon() {
  # Bash would split COMP_WORDS at each colon and equals sign.
  local line=\${COMP_LINE:0:COMP_POINT} current=\${COMP_WORDS[COMP_CWORD]} port
  local -a typed names=()
  read -ra typed <<< "\${line% *}"
  typed=("\${typed[@]:1}")
${WALK}
  COMPREPLY=()
  for move in $offers; do
    case $move in
      @path*) compopt -o filenames 2> /dev/null; mapfile -t COMPREPLY < <(compgen -f -- "$current") ;;
      @device* | @link*)
        for port in ${DEVICES}/*/ports/*; do
          [[ -e $port ]] || continue
          port=\${port#${DEVICES}/}
          [[ $move == @link* ]] && names+=("\${port%%/*}/\${port##*/}") || names+=("\${port%%/*}")
        done ;;
      @*) ;;
      *) names+=("\${move%:*}") ;;
    esac
  done
  for word in "\${names[@]}"; do
    [[ $word == "$current"* ]] && COMPREPLY+=("$(printf %q "$word")")
  done
  return 0
}
complete -F _rdmamon rdmamon
`;

const ZSH = `#compdef rdmamon
# Completion of rdmamon for zsh. Made by \`rdmamon completions zsh\`.
_rdmamon() {
  local current=\${words[CURRENT]} port
  local -a typed=("\${(@)words[2,CURRENT-1]}") names=()
${WALK}
  for move in \${=offers}; do
    case $move in
      @path*) _files ;;
      @device*) names+=(${DEVICES}/*(N:t)) ;;
      @link*) for port in ${DEVICES}/*/ports/*(N); do names+=("\${port:h:h:t}/\${port:t}"); done ;;
      @*) ;;
      *) names+=("\${move%:*}") ;;
    esac
  done
  compadd -a names
}
if [[ \${zsh_eval_context[-1]} == loadautofunc ]]; then _rdmamon "$@"; else compdef _rdmamon rdmamon; fi
`;

const FISH = `# Completion of rdmamon for fish. Made by \`rdmamon completions fish\`.
function __rdmamon_offers
    set -l states \\
        ${states.join(" \\\n        ")}
    set -l state 1
    set -l command
    set -l option
    for word in (commandline -opc)[2..]
        if set -q option[1]
            set option
        else if test "$word" = --
            echo @path
            return
        else if contains -- $word ${valueOptions.join(" ")}
            set option $word
        else if not string match -qr -- '^-.' $word
            set -l moves (string split ' ' -- $states[$state])
            set -l move (string match -- "$word:*" $moves) (string match -- "$word*" $moves) (string match -- '@*' $moves)
            set -q move[1]; or return
            set move (string split : -- $move[1])
            set -a command $move[1]
            set state $move[2]
        end
    end
    if set -q option[1]
        contains -- $option ${pathOptions.join(" ")}; and echo @path
        test $option = --device; and echo @device
    else if string match -q -- '-*' (commandline -ct)
        switch "$command[1]"
            ${
  COMMANDS.map((command) => `case ${command.name}; printf '%s\\n' ${optionsOf(command)}`).join("\n            ")
}
            case '*'; printf '%s\\n' ${optionsOf(BATCH)}
        end
    else
        string split -n ' ' -- $states[$state] | string replace -r ':.*' ''
    end
end

function __rdmamon
    set -l ports ${DEVICES}/*/ports/*
    for offer in (__rdmamon_offers)
        switch $offer
            case @path; __fish_complete_path (commandline -ct)
            case @device; printf '%s\\n' $ports | string replace -rf '.*/(.*)/ports/.*' '$1'
            case @link; printf '%s\\n' $ports | string replace -rf '.*/(.*)/ports/' '$1/'
            case @any
            case '*'; printf '%s\\n' $offer
        end
    end
end

complete -c rdmamon -f -a '(__rdmamon)'
`;

export const SCRIPTS: Readonly<Record<string, string>> = { bash: BASH, zsh: ZSH, fish: FISH };
