# shellcheck shell=bash
# Follows a runbook as an operator would, for check.sh: each command is run as it stands, and must show what the
# runbook says. It stops and starts nodes where it is told to.

# The commands of one block, and the sentences on their output that followed it.
shows_what_it_must() {
    local sentence text
    output=$(sh -c "$commands" 2>&1) || return 1
    for sentence in "${demands[@]}"; do
        while IFS= read -r text; do
            [[ $sentence == 'It must show'* && $output != *"$text"* ]] && return 1
            [[ $sentence == 'It must not'* && $output == *"$text"* ]] && return 1
        done < <(awk -F '`' '{ for (i = 2; i < NF; i += 2) print $i }' <<<"$sentence")
    done
    return 0
}

# A request that only reads is repeated until it shows what it must.
run_block() {
    local patience=180 output
    [[ $commands == *' -X '* ]] && patience=0
    if [[ $commands ]] && ! await $patience shows_what_it_must; then
        printf 'This did not show what the runbook says:\n%s%s\nIt showed: %s\n' "$commands" "${demands[*]}" "$output" >&2
        return 1
    fi
    commands='' demands=()
}

# Reads lines of a runbook.
follow_lines() {
    local line commands='' demands=() in_block=false
    while IFS= read -r line; do
        if $in_block; then
            [[ $line == '```' ]] && in_block=false || commands+=$line$'\n'
        elif [[ $line == 'It must '* ]]; then
            demands+=("$line")
        elif [[ $line ]]; then
            run_block
            [[ $line == '```sh' ]] && in_block=true
            [[ $line =~ ^(Stop|Start)\ (data-[0-9]+) ]] && "${BASH_REMATCH[1],}_node" "${BASH_REMATCH[2]}"
        fi
    done
    run_block
}

follow_steps() {
    follow_lines < <(awk '/^## What stays/ { exit } /^#/ { undoes = /^### To undo/ } !undoes' "$1")
}

# The last step first.
undo_steps() {
    follow_lines < <(awk '/^#/ { undoes = /^### To undo/; steps += undoes } undoes { text[steps] = text[steps] $0 "\n" }
                          END { while (steps > 0) printf "%s", text[steps--] }' "$1")
}
