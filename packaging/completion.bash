# Bash completion for shardsim. Commands, flags and their values are read from the program's own help.
# shellcheck shell=bash

# Prints the first word of each indented line: the entries of a list.
_shardsim_list() {
    "$@" 2>/dev/null | awk '/^  [a-z]/ { print $1 }'
}

_shardsim() {
    local program=${1/#\~/$HOME} typed=$2 flag=$3 command=${COMP_WORDS[1]} help value words=
    # Bash splits --flag=value into three words.
    [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}

    if ((COMP_CWORD == 1)) && [[ $typed == -* ]]; then
        words='--help --version'
    elif ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        words=$(_shardsim_list "$program" --help)
    else
        help=$("$program" help "$command" 2>/dev/null)
        value=$(awk -v flag="$flag" '/^  -/ {
            long = $1 ~ /,$/ ? $2 : $1
            if (($1 == flag "," || index(long, flag "=") == 1) && sub(/^[^=]*=/, "", long)) print long
        }' <<<"$help")
        if [[ $value == KEY=* ]]; then
            compopt -o nospace
            words=$("$program" settings | awk '$2 == "=" { print $1 "=" }')
        elif [[ $value == *'|'* ]]; then
            words=${value//|/ }
        elif [[ $value == DIR ]]; then
            compopt -o dirnames
        elif [[ ! $value && $typed == -* ]]; then
            words=$(sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p' <<<"$help")
        elif [[ ! $value && $command == examples ]]; then
            words=$(_shardsim_list "$program" examples)
        else
            compopt -o default
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}

complete -F _shardsim shardsim
