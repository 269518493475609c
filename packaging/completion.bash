# shellcheck shell=bash
# Bash completion for ukebako. It asks the executable for its help, so it is never out of date.

# The commands that a help text lists.
_ukebako_commands() {
  sed -nE '/^(Options|Positionals|Example):/,/^$/d; s/^  ([a-z][a-z-]*)  .*/\1/p'
}

_ukebako() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local command=("${COMP_WORDS[0]}") help word words
  help=$("${command[@]}" --help 2>/dev/null) || return
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if _ukebako_commands <<<"$help" | grep -qxF -- "$word"; then
      command+=("$word")
      help=$("${command[@]}" --help)
    fi
  done

  if [[ $previous == --provider ]]; then
    words=$("${command[0]}" providers | sed -nE 's/^([a-z][a-z-]*)  .*/\1/p')
  elif [[ $previous == --* && $help == *"  $previous "[A-Za-z]* ]]; then
    words= # the option's value, for which the shell offers files
  elif [[ $current == -* ]]; then
    words=$(sed -nE 's/^  (-.,)?(--[a-z-]+).*/\2/p' <<<"$help")
  else
    words=$(_ukebako_commands <<<"$help")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _ukebako ukebako
