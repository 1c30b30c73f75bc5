#!/usr/bin/env bash
# use.sh PREFIX DUMPS.tar.gz: what a new user does with an installed shardsim, in the current folder.
set -euo pipefail
trap 'echo "use.sh: line $LINENO failed: $BASH_COMMAND" >&2' ERR
prefix=$1 dumps=$2
export PATH=$prefix/bin:$PATH PKG_CONFIG_PATH=$prefix/share/pkgconfig
[[ $(command -v shardsim) == "$prefix/bin/shardsim" ]]

shardsim examples rack-loss
shardsim run rack-loss.yaml -o loss
shardsim report loss --format png
grep -q '<svg' loss/report.html
compgen -G 'loss/charts/*.png' >/dev/null

shardsim import "$dumps" -o cluster.yaml 2>import.log
shardsim check cluster.yaml

# Without -r, read undoes pkg-config's backslashes.
# shellcheck disable=SC2162
read -a flags < <(pkg-config --cflags shardsim)
cc -O2 -shared -fPIC "${flags[@]}" "$prefix/share/doc/shardsim/examples/load_balancer.c" -o load_balancer.so
shardsim examples uneven-load
shardsim sweep uneven-load.yaml --vary policy=stock,load_balancer.so --no-report

# The manual's example, and then an import that needs a module, which the library must find by itself.
# shellcheck disable=SC2162
read -a flags < <(pkg-config --cflags --libs shardsim)
library=$(dirname -- "$(find "$prefix" -name libshardsim.so.0)")
# shellcheck disable=SC2016
sed -n '/^```c file=recover.c/,/^```$/{/^```/!p}' "$prefix/share/doc/shardsim/docs/library.md" >recover.c
cc recover.c "${flags[@]}" -o recover
LD_LIBRARY_PATH=$library ./recover rack-loss.yaml | grep 'seed 3'
cc -x c - "${flags[@]}" -o import <<'END'
#include <shardsim/shardsim.h>
int main(int argc, char **argv)
{
    ShardsimRequest *request = shardsim_request_new("import", NULL);
    shardsim_request_add_operand(request, argv[argc - 1]);
    return !shardsim_execute(request, NULL);
}
END
LD_LIBRARY_PATH=$library ./import "$dumps"

[[ -e $prefix/lib/shardsim/shardsim-mpi.so ]]
mpirun -n 2 shardsim sweep rack-loss.yaml --seeds 2 --no-report </dev/null

shardsim schema | cmp - "$prefix/share/shardsim/scenario.schema.json"

# completes WORD... EXPECTED: the choices for the last word, which bash has split as it would.
completes() {
    local expected=${*: -1}
    COMP_WORDS=(shardsim "${@:1:$#-1}") COMP_CWORD=$(($# - 1)) COMPREPLY=()
    _shardsim shardsim "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    [[ " ${COMPREPLY[*]} " == *" $expected "* ]] || {
        echo "\"${COMP_WORDS[*]}\" completes to \"${COMPREPLY[*]}\", without \"$expected\"" >&2
        exit 1
    }
}
# shellcheck source=packaging/completion.bash
source "$prefix/share/bash-completion/completions/shardsim"
compopt() { :; } # it works only at a prompt
completes help sw sweep
completes examples rack-loss- rack-loss-unaware
completes export loss --table mo moves
completes report --format = p 'png pdf'
completes run --set indices.recovery.max_b indices.recovery.max_bytes_per_sec=

# Every command and flag of the help is in the man page, and completes.
mandoc -T lint -W warning "$prefix"/share/man/man1/shardsim.1*
page=$(mandoc -T ascii "$prefix"/share/man/man1/shardsim.1* | sed 's/.\x08//g')
commands=$(shardsim --help | grep -oP '^  \K\w+')
for command in $commands; do
    completes "${command:0:2}" "$command"
    section=$(sed -nE "/^   shardsim $command( |$)/,/^ {0,3}[^ ]/p" <<<"$page")
    [[ $section ]]
    for flag in $(shardsim "$command" --help | grep -oP '^  (-\w, )?\K--(?!help)[\w-]+'); do
        completes "$command" -- "$flag"
        grep -qw -e "$flag" <<<"$section"
    done
done
